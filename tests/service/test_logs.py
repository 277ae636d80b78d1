import json
import logging

import pytest
import structlog

from bot.service.logs import configure_logs
from bot.settings.environment import Environment

KEY = "-----BEGIN RSA PRIVATE KEY-----\nMIIEowIBAAKCAQEA\nc2VjcmV0IGtleQ==\n-----END RSA PRIVATE KEY-----"
ENVIRONMENT = {
    "github_app_private_key": KEY,
    "github_webhook_secret": 'quo"te\\and-é',
    "gitlab_webhook_secret": "first-of-two, second-of-two",
    "database_url": "postgres://bot:p%40ss-w0rd@127.0.0.1/bot",
}


@pytest.fixture
def configure(capsys, monkeypatch):
    """Gives a function that configures the logs, and returns another that reads them."""
    monkeypatch.setattr(logging.root, "handlers", [])
    level = logging.root.level

    def configure(**settings):
        configure_logs(Environment(**settings))
        return lambda: [json.loads(line) for line in capsys.readouterr().err.splitlines()]

    yield configure
    logging.root.setLevel(level)
    logging.captureWarnings(False)
    structlog.reset_defaults()


@pytest.mark.parametrize(
    "secret",
    [
        KEY,
        "c2VjcmV0IGtleQ==",
        'quo"te\\and-é',
        "second-of-two",
        "p%40ss-w0rd",
        "p@ss-w0rd",
        pytest.param(
            "ghs_12345_eyJhbGciOi.eyJpc3MiOi.c2lnbmF0dXJl", id="an installation token, which no setting holds"
        ),
        pytest.param("eyJhbGciOi.eyJpc3MiOi.c2lnbmF0dXJl", id="the App's JWT"),
    ],
)
def test_no_secret_is_logged_by_us_by_a_library_or_in_a_traceback(configure, secret):
    entries = configure(**ENVIRONMENT)
    structlog.get_logger().info("ours", value=f"<{secret}>", values=[secret], exc_info=ValueError(f"<{secret}>"))
    logging.getLogger("dbos").warning("theirs <%s>", secret)
    ours, theirs = entries()
    assert (ours["value"], ours["values"], ours["exception"]) == ("<[hidden]>", ["[hidden]"], "ValueError: <[hidden]>")
    assert theirs["event"] == "theirs <[hidden]>"


def test_every_entry_of_a_job_carries_its_delivery_on_one_line(configure):
    entries = configure()
    with structlog.contextvars.bound_contextvars(delivery="d-1"):
        structlog.get_logger().info("ours", path='a\n{"event": "forged"}\x1b[2J\udce9')
        logging.getLogger("httpx2").warning("theirs")
    assert [(entry["event"], entry["delivery"]) for entry in entries()] == [("ours", "d-1"), ("theirs", "d-1")]


def test_debugging_does_not_turn_on_the_request_logs_of_libraries(configure):
    entries = configure(bbj_bot_log_level="DEBUG")
    structlog.get_logger().debug("ours")
    logging.getLogger("anthropic._base_client").debug("the request, with its code")
    assert [entry["event"] for entry in entries()] == ["ours"]
