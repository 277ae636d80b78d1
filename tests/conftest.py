import os
import socket

import pytest
import respx.mocks
from hypothesis import HealthCheck, settings

settings.register_profile(
    "repeatable", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("repeatable")

OPERATOR_SETTINGS = (
    "GITHUB_",
    "GITLAB_",
    "ANTHROPIC_",
    "BBJ_BOT_",
    "BBJ_HOME",
    "BBJHOME",
    "DATABASE_URL",
    "PORT",
    "CI_",
)
LOOPBACK = {"127.0.0.1", "::1", "localhost", None}


class Httpcore2Mocker(respx.mocks.HTTPCoreMocker):
    """Stock respx patches httpcore only, and would let httpx2 reach the network."""

    name = "httpcore2"
    targets = tuple(target.replace("httpcore.", "httpcore2.") for target in respx.mocks.HTTPCoreMocker.targets)


respx.mocks.DEFAULT_MOCKER = Httpcore2Mocker.name


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session", autouse=True)
def isolated_from_the_machine():
    """Keep the developer's credentials out of the tests, and the tests off the network."""
    resolve = socket.getaddrinfo

    def resolve_loopback_only(host, *args, **kwargs):
        name = host.decode() if isinstance(host, bytes) else host
        assert name in LOOPBACK, f"a test tried to reach {name}"
        return resolve(host, *args, **kwargs)

    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(OPERATOR_SETTINGS)]:
            patch.delenv(name)
        patch.setattr(socket, "getaddrinfo", resolve_loopback_only)
        yield
