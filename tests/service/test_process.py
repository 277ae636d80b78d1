"""The real `bbj-bot serve` and `worker`, as an operator starts and stops them."""

import re
import socket
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from tests.fakes.forge import Fault, Webhook
from tests.fakes.github import FakeGitHub
from tests.fakes.gitlab import FakeGitLab
from tests.fakes.service import API_TOKEN, COMMAND, PATIENCE, Deployment, running_service, wait_for

ROOT = Path(__file__).parents[2]
BROKEN = {"order.bbj": 'print "hi\n'}


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_without_credentials_it_starts_says_what_is_missing_and_refuses_webhooks(tmp_path):
    with running_service(None, tmp_path) as service:
        assert [(entry["level"], entry["missing"]) for entry in service.receiver.logged("not set up")] == [
            ("warning", ["GITHUB_APP_ID", "GITHUB_APP_PRIVATE_KEY", "GITHUB_WEBHOOK_SECRET"]),
            ("warning", ["GITLAB_TOKEN", "GITLAB_WEBHOOK_SECRET"]),
        ]
        for forge in ("github", "gitlab"):
            assert service.post(Webhook(f"/webhooks/{forge}", {}, b"{}")).status_code == 503
        assert [service.get(route).status_code for route in ("/healthz", "/readyz", "/runs")] == [200] * 3
        assert service.client.post(f"{service.url}/chat/stream").status_code == 401
        link = re.search(r"^http://\S+/setup\?\S+$", service.receiver.output, re.MULTILINE)[0]
        assert service.client.get(link).status_code == 200

        children = psutil.Process(service.receiver.popen.pid).children()
        assert len(children) >= 2
        service.receiver.kill()
        wait_for(lambda: all(map(has_ended, children)), "the parsers to end with their parent")


def test_a_bbj_home_without_a_compiler_is_warned_of(tmp_path):
    with running_service(None, tmp_path, BBJ_HOME=tmp_path) as service:
        [entry] = service.receiver.logged("BBJ_HOME has no")
    assert (entry["level"], entry["folder"]) == ("warning", str(tmp_path))


def test_both_forges_are_reviewed_and_it_shows_in_metrics_and_logs(tmp_path, url):
    with (
        FakeGitHub(tmp_path / "github").served() as github,
        FakeGitLab(tmp_path / "gitlab").served() as gitlab,
        running_service(
            github, tmp_path, DATABASE_URL=url, BBJ_BOT_LOG_LEVEL="debug", **gitlab.environment()
        ) as service,
    ):
        for forge in (github, gitlab):
            service.forge, pull = forge, forge.open(BROKEN)
            delivery = forge.parse(forge.webhooks[0]).id
            forge.faults.append(Fault("GET", "/compare/|/diffs$", 429, headers={"Retry-After": "0"}))
            service.settle()
            forge.apply_suggestion(pull, pull.discussions[0])
            service.settle()
            assert forge.shown(forge.head(pull))[-1].state == "success"

            for outcome in ("failure", "success"):
                assert service.metric("bbj_bot_jobs_total", forge=forge.name, outcome=outcome) == 1
            assert service.metric("bbj_bot_deliveries_total", forge=forge.name, outcome="queued") >= 2
            assert service.metric("bbj_bot_rate_limits_total", forge=forge.name) == 1
            events = {entry["event"] for entry in service.receiver.logged("") if entry.get("delivery") == delivery}
            assert events >= {"webhook", "job started", "job ended"}
        assert service.metric("bbj_bot_fixes_offered_total") == 2
        assert service.metric("bbj_bot_job_seconds_sum") < service.metric("bbj_bot_turnaround_seconds_sum")

        documented = re.findall(r"^\| `(bbj_bot_\w+)`", (ROOT / "docs/operations.md").read_text(), re.MULTILINE)
        exposed = re.findall(r"^# TYPE (bbj_bot_\w+)(?<!_created) ", service.get("/metrics").text, re.MULTILINE)
        assert sorted(documented) == sorted(exposed)

        assert service.receiver.stop() == 0
        assert len(service.receiver.logged("")) == len(service.receiver.output.splitlines())
        secrets = [API_TOKEN, github.webhook_secret, *github.grants, gitlab.environment()["GITLAB_TOKEN"]]
        assert not [secret for secret in secrets if secret in service.receiver.output]


def test_the_procfile_starts_a_web_and_a_worker_process(tmp_path, url):
    with FakeGitHub(tmp_path / "forge").served() as forge, closing(Deployment(forge, tmp_path)) as service:
        (tmp_path / "Procfile").write_bytes((ROOT / "Procfile").read_bytes())
        honcho = service.launch(
            *("--app-root", tmp_path, "start", "--port", "0", "--no-prefix"),
            program=COMMAND.with_name("honcho"),
            PATH=f"{COMMAND.parent}:{service.environment['PATH']}",
            BBJ_BOT_HOST="127.0.0.1",
            DATABASE_URL=url,
        )
        try:
            wait_for(lambda: len(honcho.logged("started")) == 2 or honcho.popen.poll() is not None, "both processes")
            [honcho.url] = [entry["url"] for entry in honcho.logged("started") if entry["url"]]
            service.receiver, pull = honcho, forge.open(BROKEN)
            service.settle()
            assert [shown.state for shown in forge.shown(forge.head(pull))] == ["failure"]
        finally:
            honcho.stop()
        assert len(honcho.logged("draining")) == 2


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"BBJ_BOT_JOB_ATTEMPTS": "many"}, "bbj-bot: BBJ_BOT_JOB_ATTEMPTS: Input should be a valid integer"),
        ({"PORT": "{taken}"}, "bbj-bot: Cannot listen on 127.0.0.1, port {taken}: Address already in use. Choose"),
        ({"PORT": "0", "DATABASE_URL": "mysql://127.0.0.1/bot"}, "bbj-bot: The database cannot be used: DATABASE_URL"),
    ],
)
def test_what_keeps_it_from_starting_is_said_in_one_line(tmp_path, settings, message):
    with socket.create_server(("127.0.0.1", 0)) as other, closing(Deployment(None, tmp_path)) as service:
        taken = other.getsockname()[1]
        process = service.launch("serve", **{name: value.format(taken=taken) for name, value in settings.items()})
        assert process.popen.wait(PATIENCE) == 2
    [line] = process.output.splitlines()
    assert line.startswith(message.format(taken=taken))
