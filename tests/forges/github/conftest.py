import pytest

from tests.fakes.github import FakeGitHub


@pytest.fixture
def github(tmp_path):
    fake = FakeGitHub(tmp_path / "repository")
    yield fake
    assert fake.schema_violations == []


@pytest.fixture
def connect(github):
    """The adapter for a pull request, as a process that has just started would have it."""
    return lambda pull, **credentials: github.host(**credentials).forge(github.repository, pull.number)
