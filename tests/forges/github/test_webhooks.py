import hmac
import json
from dataclasses import replace

import pytest

from bot.forges.events import BadPayload, BadSignature
from bot.forges.github.webhooks import parse_webhook
from tests.fakes.forge import BOT
from tests.forges.github.samples import failure


@pytest.fixture
def pull(github):
    return github.open({"a.bbj": "x\n"})


def last_events(github):
    return github.parse(github.webhooks[-1]).events


def altered(github, change):
    """The last webhook, with its payload changed and signed again."""
    webhook = github.webhooks[-1]
    payload = json.loads(webhook.body)
    change(payload)
    return github.signed(webhook.headers["X-GitHub-Event"], json.dumps(payload).encode())


@pytest.mark.parametrize(
    ("act", "kind"),
    [
        pytest.param(lambda github, pull: None, "changed", id="opened"),
        pytest.param(lambda github, pull: github.push(pull, {"b": "1"}), "changed", id="pushed"),
        pytest.param(lambda github, pull: github.reopen(pull), "changed", id="reopened"),
        pytest.param(lambda github, pull: github.mark_ready(pull), "changed", id="ready for review"),
        pytest.param(lambda github, pull: github.retarget(pull, "main"), "changed", id="new base"),
        pytest.param(lambda github, pull: github.close(pull), "closed", id="closed"),
        pytest.param(lambda github, pull: github.edit_description(pull, "New"), "description_edited", id="description"),
    ],
)
def test_pull_request_events(github, pull, act, kind):
    act(github, pull)
    (event,) = last_events(github)
    assert (event.kind, event.repository, event.number, event.head) == (kind, github.repository, 1, github.head(pull))


@pytest.mark.parametrize(
    "act",
    [
        pytest.param(lambda github, pull: github.edit_title(pull), id="title edited"),
        pytest.param(lambda github, pull: github.comment(pull, "Looks good"), id="plain comment"),
        pytest.param(lambda github, pull: github.comment(pull, "/validate", BOT), id="own comment"),
        pytest.param(lambda github, pull: github.comment(pull, "/validate", "other-bot"), id="another bot"),
        pytest.param(
            lambda github, pull: github.edit_comment(pull, github.comment(pull, "Hi"), "/validate"), id="edited comment"
        ),
        pytest.param(lambda github, pull: github.report_ci(pull, "unit", "running"), id="check begun"),
        pytest.param(lambda github, pull: github.report_ci(pull, "bbj-bot", "passed"), id="own check"),
        pytest.param(lambda github, pull: github.add_status("a" * 40, "unit", "pending"), id="status pending"),
        pytest.param(lambda github, pull: github.add_status("a" * 40, "bbj-bot", "success"), id="own status"),
        pytest.param(lambda github, pull: github.emit("check_suite", "requested"), id="suite requested"),
        pytest.param(lambda github, pull: github.emit("pull_request", "invented"), id="unknown action"),
        pytest.param(lambda github, pull: github.emit("ping", None), id="ping"),
        pytest.param(lambda github, pull: github.send(github.signed("invented", b'{"action": 1}'), None), id="unknown"),
    ],
)
def test_has_no_use_for(github, pull, act):
    act(github, pull)
    assert last_events(github) == ()


def test_a_command_comes_with_its_author_and_time_and_may_hold_emoji(github, pull):
    note = github.comment(pull, "Thanks 🎉\r\n/validate fix")
    (event,) = last_events(github)
    assert (event.kind, event.number, event.comment.author.login) == ("comment", 1, "maintainer")
    assert (event.comment.id, event.comment.body, event.comment.created_at) == (note.id, note.body, note.created_at)


def test_a_command_on_an_issue_is_ignored(github, pull):
    github.comment(pull, "/validate")
    assert github.parse(altered(github, lambda payload: payload["issue"].pop("pull_request"))).events == ()


@pytest.mark.parametrize(("previous", "expected"), [("Old", "Old"), (None, "")])
def test_an_edit_brings_the_old_description(github, pull, previous, expected):
    github.announce("description_edited", pull, previous=previous)
    assert last_events(github)[0].previous_description == expected


def test_a_deleted_fork_is_no_obstacle(github):
    pull = github.open({"a": "1"}, fork=True)
    pull.fork_deleted = True
    github.reopen(pull)
    assert last_events(github)[0].number == 1


def test_finished_ci_is_named(github, pull):
    github.report_ci(pull, "unit", "failed")
    github.add_status(github.head(pull), "jenkins", "success")
    events = [event for webhook in github.webhooks[1:] for event in github.parse(webhook).events]
    assert [(event.kind, event.head, event.ci_name) for event in events] == [
        ("ci_finished", github.head(pull), "unit"),
        ("ci_finished", github.head(pull), "jenkins"),
    ]


def test_finished_ci_names_its_pull_request_only_where_that_is_certain(github, pull):
    def into_another_repository(payload):
        payload["check_run"]["pull_requests"][0]["base"]["repo"]["id"] += 1

    github.report_ci(pull, "unit", "passed")
    assert last_events(github)[0].number == 1
    assert github.parse(altered(github, into_another_repository)).events[0].number is None
    github.open({}, branch=pull.branch)
    github.report_ci(pull, "unit", "passed")
    assert last_events(github)[0].number is None


@pytest.mark.anyio
async def test_a_rerun_and_the_button_find_the_pull_request_of_a_fork(github, connect, pull):
    fork = github.open({"b": "1"}, fork=True)
    await connect(fork).check(github.head(fork)).finish(failure(offers_fix=True))

    github.rerun(fork)
    assert [(event.kind, event.number) for event in last_events(github)] == [("rerun", 2)]

    github.rerun(fork, suite=True)
    (event,) = last_events(github)
    assert await github.host().open_pull_requests_at(event.repository, event.head) == [2]

    github.press_fix_button(fork, "outsider")
    (event,) = last_events(github)
    assert (event.kind, event.number, event.head) == ("fix_button", 2, github.head(fork))
    assert (event.comment.id, event.comment.author.login) == (github.runs[0].id, "outsider")


@pytest.mark.parametrize("signature", [None, "", "sha256=" + "0" * 64, "sha256=é", "sha1"])
def test_refuses_a_wrong_or_missing_signature(github, pull, signature):
    webhook = github.webhooks[-1]
    sha1 = "sha1=" + hmac.new(github.webhook_secret.encode(), webhook.body, "sha1").hexdigest()
    headers = webhook.headers | {
        "X-Hub-Signature": sha1,
        "X-Hub-Signature-256": sha1 if signature == "sha1" else signature,
    }
    with pytest.raises(BadSignature):
        github.parse(replace(webhook, headers={name: value for name, value in headers.items() if value is not None}))


def test_refuses_everything_while_the_secret_is_empty(github):
    github.webhook_secret = ""
    webhook = github.signed("ping", b"{}")
    with pytest.raises(BadSignature):
        parse_webhook(webhook.headers, webhook.body, "")


@pytest.mark.parametrize(
    "body",
    [b"", b"{", b"[]", b"\xff", b"payload=%7B%7D", b'{"action": "opened", "installation": {"id": 1}}'],
)
def test_refuses_an_authentic_body_that_is_malformed(github, body):
    with pytest.raises(BadPayload):
        github.parse(github.signed("pull_request", body))


def test_refuses_a_webhook_without_an_id(github):
    webhook = github.signed("ping", b"{}")
    del webhook.headers["X-GitHub-Delivery"]
    with pytest.raises(BadPayload, match="X-GitHub-Delivery"):
        github.parse(webhook)
