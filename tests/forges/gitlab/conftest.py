import pytest

from tests.fakes.gitlab import FakeGitLab


@pytest.fixture
def gitlab(tmp_path):
    return FakeGitLab(tmp_path / "gitlab")


@pytest.fixture
async def host(gitlab):
    host = gitlab.host()
    yield host
    await host.aclose()


@pytest.fixture
def forge_of(gitlab, host):
    """A new adapter at each call, knowing nothing, as after a crash."""
    return lambda pull: host.forge(gitlab.repository, pull.number)


@pytest.fixture
def change_of(forge_of):
    async def read(pull):
        forge = forge_of(pull)
        return await forge.change(await forge.pull_request())

    return read
