"""Real processes that are killed, frozen, drained or cut off in the middle of a review."""

import signal
import threading
from contextlib import closing, contextmanager

import httpx2
import pytest

from tests.benchmarks.service_kills import SETTINGS, Trial
from tests.fakes.databases import outage
from tests.fakes.github import FakeGitHub
from tests.fakes.service import PATIENCE, Deployment, wait_for

BROKEN = {"order.bbj": 'print "hi\n'}


@pytest.fixture
def forge(tmp_path):
    with FakeGitHub(tmp_path / "forge").served() as forge:
        yield forge


@pytest.fixture
def service(forge, tmp_path, url):
    with closing(Deployment(forge, tmp_path, DATABASE_URL=url, **SETTINGS)) as service:
        yield service


@contextmanager
def review_in_hand(service):
    """Open a pull request, and hold its job where the check is running and the comments are about to be posted."""
    forge, reached, released = service.forge, threading.Event(), threading.Event()

    def hold(method, path):
        if forge.file_reads and method == "GET" and path.endswith("/pulls/1"):
            reached.set()
            released.wait(PATIENCE)

    forge.before_call = hold
    pull = forge.open(BROKEN)
    service.deliver()
    assert reached.wait(PATIENCE)
    try:
        assert said(forge, pull) == (["running"], 0)
        yield pull
    finally:
        released.set()


def said(forge, pull):
    return [shown.state for shown in forge.shown(forge.head(pull))], len(pull.discussions)


def is_refused(service):
    try:
        service.get("/healthz")
    except httpx2.TransportError:
        return True
    return False


def test_kills_at_random_moments_lose_nothing_and_repeat_nothing(forge, service):
    trial = Trial(forge, service, seed=1)
    for _ in range(3):
        trial.round()
    assert trial.faults() == {"lost": 0, "duplicates": 0, "running": 0}
    assert trial.kills_with_check_running


def test_a_worker_takes_over_from_a_frozen_one_which_then_posts_nothing(forge, service):
    frozen = service.serve()
    with review_in_hand(service) as pull:
        frozen.popen.send_signal(signal.SIGSTOP)
    try:
        heir = service.worker()
        wait_for(lambda: heir.logged("job ended"), "the takeover")
    finally:
        frozen.popen.send_signal(signal.SIGCONT)
    wait_for(lambda: frozen.logged("job handed back"), "the frozen job to be stopped")
    assert said(forge, pull) == (["failure"], 1)

    heir.kill()
    forge.apply_suggestion(pull, pull.discussions[0])
    service.settle()
    assert said(forge, pull) == (["success"], 1)


def test_sigterm_stops_listening_and_finishes_the_job_in_hand(forge, service):
    process = service.serve(BBJ_BOT_TAKEOVER_SECONDS=600, BBJ_BOT_DRAIN_SECONDS=PATIENCE)
    with review_in_hand(service) as pull:
        process.popen.terminate()
        wait_for(lambda: is_refused(service), "the port to close")
    assert process.popen.wait(PATIENCE) == 0
    assert said(forge, pull) == (["failure"], 1)


def test_the_next_process_gets_what_did_not_drain_in_time_and_asks_for_what_it_missed(forge, service):
    process = service.serve(BBJ_BOT_TAKEOVER_SECONDS=600, BBJ_BOT_DRAIN_SECONDS=0)
    with review_in_hand(service) as pull:
        assert process.stop() == 0
    missed = forge.open({"other.bbj": 'print "ho\n'})
    forge.lose_webhooks()
    service.serve()
    wait_for(lambda: forge.webhooks, "the redelivery")
    service.settle()
    assert said(forge, pull) == said(forge, missed) == (["failure"], 1)


def test_a_job_outlives_an_outage_of_the_database(forge, service, url):
    process = service.serve()
    with review_in_hand(service) as pull, outage(url):
        wait_for(lambda: process.logged("job handed back"), "the job to be stopped")
    service.settle()
    assert said(forge, pull) == (["failure"], 1)
