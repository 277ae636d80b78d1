"""The real service and the stand-in GitHub, as an operator meets them."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from playwright.sync_api import expect

from bot.settings.environment import Environment
from bot.store.database import Database, database_url
from bot.store.runs import Run, record_run
from tests.fakes.github import FakeGitHub
from tests.fakes.service import API_TOKEN, running_service

MARKUP = '<img src=x onerror="document.title=1">'


@pytest.fixture
def github(tmp_path):
    with FakeGitHub(tmp_path / "github").served() as forge:
        yield forge


@pytest.fixture
def service(github, tmp_path):
    """Without credentials. The browser knows it as localhost, so that GitHub is another site."""
    with running_service(None, tmp_path, GITHUB_API_URL=github.api_url) as service:
        service.forge = github
        service.link = re.search(r"http://\S+/setup\S+", service.receiver.output)[0].replace("127.0.0.1", "localhost")
        yield service


def create_the_app(page, look):
    page.get_by_label("Public URL").fill("bot.example")
    page.get_by_label("Organization").fill("acme")
    page.get_by_role("button", name="Continue").click()
    expect(page.get_by_text("https://bot.example/webhooks/github")).to_be_visible()
    look("confirm")
    page.get_by_role("button", name="Continue to GitHub").click()
    expect(page.get_by_role("link", name="Install the App")).to_have_attribute("href", re.compile("/installations/new"))


def record(folder, *runs):
    with closing(Database(database_url(Environment(bbj_bot_data_dir=folder / "data")))) as database:
        for run in runs:
            asyncio.run(database.run(lambda connection, run=run: record_run(connection, run)))


def test_from_the_printed_link_to_the_first_run(service, github, page, look, tmp_path):
    page.goto(service.link)
    look("setup")
    create_the_app(page, look)
    look("stored")
    assert "PRIVATE KEY" not in page.content()
    assert (tmp_path / "data/credentials.json").stat().st_mode & 0o777 == 0o600
    assert (github.app_permissions["contents"], github.webhook_url) == ("read", "https://bot.example/webhooks/github")
    assert page.goto(service.link).status == 404

    page.set_extra_http_headers({"Authorization": f"Bearer {API_TOKEN}"})
    page.goto(f"{service.url}/runs")
    expect(page.get_by_text("No runs yet.")).to_be_visible()
    look("no-runs")
    pull = github.open({"order.bbj": "total = * 3\n"})
    service.settle()
    page.reload()
    row = page.get_by_role("row").filter(has_text="failure")
    expect(row.get_by_role("link", name="acme/shop#1")).to_have_attribute("href", github.pull_url(pull))
    assert github.webhook_secret not in service.receiver.output


def test_a_host_without_a_disk_is_shown_the_credentials_once(service, github, page, look, tmp_path):
    page.goto(service.link)
    page.get_by_label("Show them once").check()
    page.get_by_label("Let the bot commit").check()
    page.get_by_label("Public URL").fill("ftp://bot.example")
    page.get_by_role("button", name="Continue").click()
    expect(page.get_by_role("alert")).to_contain_text("Give a web address")
    look("setup-problem")
    create_the_app(page, look)
    look("shown")
    for name in ("GITHUB_APP_ID", "GITHUB_APP_PRIVATE_KEY", "GITHUB_WEBHOOK_SECRET"):
        assert page.get_by_label(name).input_value() == github.environment()[name]
    assert github.app_permissions["contents"] == "write"
    assert not (tmp_path / "data/credentials.json").exists()
    assert page.reload().status == 404


def test_runs_need_the_token_and_show_text_as_text(service, page, look, tmp_path):
    assert service.client.get(f"{service.url}/runs").status_code == 401
    runs = [
        Run("gitlab", "acme/erp/ledger", 41, "d-1", "success", 0.42, "https://lab.example/1", "ab12cd34", tokens=12345),
        Run("github", MARKUP, 7, "d-2", "abandoned", 93.1, "javascript:alert(1)", error=f"{MARKUP}\n\u202e{'x' * 90}"),
        Run("github", "acme/shop", None, "d-3", "neutral", 1.5, findings=2),
    ]
    # Playwright's event loop is running in this thread.
    with ThreadPoolExecutor() as thread:
        thread.submit(record, tmp_path, *runs).result()
    page.goto(f"{service.url}/runs".replace("://", f"://operator:{API_TOKEN}@"))
    look("runs")
    expect(page.locator("tbody tr")).to_contain_text(["neutral", f"{MARKUP} \\u202e", "12,345"])
    expect(page.locator("main a")).to_have_text(["acme/erp/ledger!41"])
    expect(page.locator("img")).to_have_count(0)
