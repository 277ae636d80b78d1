import pytest

from tests.fakes.databases import database, url
from tests.fakes.github import FakeGitHub
from tests.fakes.gitlab import FakeGitLab

__all__ = ["database", "url"]


@pytest.fixture(params=[FakeGitHub, FakeGitLab])
def forge(request, tmp_path):
    return request.param(tmp_path / "forge")
