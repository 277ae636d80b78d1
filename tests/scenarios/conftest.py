import pytest

from tests.scenarios.world import FORGES, World


@pytest.fixture(params=FORGES)
async def world(request, tmp_path, anyio_backend):
    world = World(FORGES[request.param](tmp_path / "repo"))
    yield world
    await world.host.aclose()
    assert world.running_checks() == []
