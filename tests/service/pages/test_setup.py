import html
import json
import re
from functools import partial

import pytest
from starlette.applications import Starlette
from starlette.testclient import TestClient

from bot.service.pages.app_form import AppForm
from bot.service.pages.setup import SetUp
from bot.settings.credentials import store_credentials
from bot.settings.environment import Environment
from tests.fakes.github import FakeGitHub

FIELDS = {"public_url": "https://bot.example", "name": "bbj-bot"}
GITLAB = {"GITLAB_TOKEN": "token", "GITLAB_WEBHOOK_SECRET": "secret"}


@pytest.fixture(scope="module")
def github(tmp_path_factory):
    with FakeGitHub(tmp_path_factory.mktemp("github")).served() as forge:
        yield forge


class Operator:
    def __init__(self, github, folder, adopt=None, **settings):
        self.github = github
        self.environment = Environment(github_api_url=github.api_url, bbj_bot_data_dir=folder, **settings)
        self.set_up = SetUp(self.environment, adopt or partial(store_credentials, self.environment))
        self.link = self.set_up.link("")
        self.browser = self.another_browser()

    def another_browser(self):
        return TestClient(Starlette(routes=self.set_up.routes()))

    def submit(self, headers=None, **fields):
        self.state = re.search(r'name="state" value="(.+?)"', self.browser.get(self.link).text)[1]
        return self.browser.post("/setup", data={**FIELDS, "state": self.state, **fields}, headers=headers)

    def return_link(self):
        self.github.manifests["code"] = manifest_in(self.submit())
        return f"/setup/created?code=code&state={self.state}"


def manifest_in(response):
    return json.loads(html.unescape(re.search(r'name="manifest" value="(.+?)"', response.text)[1]))


@pytest.fixture
def operator(github, tmp_path):
    return Operator(github, tmp_path)


def test_the_link_admits_one_browser(operator):
    for path in ("/setup", "/setup?token=", "/setup?token=wröng"):
        assert operator.browser.get(path).status_code == 403
    operator.another_browser().head(operator.link)
    assert [operator.browser.get(path).status_code for path in (operator.link, operator.link, "/setup")] == [200] * 3
    assert operator.another_browser().get(operator.link).status_code == 403


def test_no_step_works_in_another_browser_or_without_the_state(operator, tmp_path):
    return_link, other = operator.return_link(), operator.another_browser()
    assert other.post("/setup", data={**FIELDS, "state": operator.state}).status_code == 403
    assert other.get(return_link).status_code == 403
    assert operator.browser.post("/setup", data=FIELDS).status_code == 403
    assert operator.browser.get(return_link + "x").status_code == 403
    assert not (tmp_path / "credentials.json").exists()


def test_it_closes_once_any_process_has_credentials(operator):
    assert operator.browser.get(operator.link).status_code == 200
    store_credentials(operator.environment, GITLAB)
    assert operator.browser.get("/setup").status_code == 404
    assert SetUp(operator.environment, print).link("") is None


def test_the_app_is_private_and_returns_to_the_address_that_the_browser_uses(operator):
    response = operator.submit({"Origin": "https://proxy.example"}, name='"><b>', organization="@acme")
    manifest = manifest_in(response)
    assert (manifest["public"], manifest["name"]) == (False, '"><b>')
    assert manifest["redirect_url"] == "https://proxy.example/setup/created"
    assert "/organizations/acme/settings/apps/new?state=" in response.text
    assert "<b>" not in response.text


def test_a_code_that_github_refuses_can_be_followed_by_another(operator):
    return_link = operator.return_link()
    assert operator.browser.get(return_link.replace("code=code", "code=stale")).status_code == 502
    assert operator.browser.get(return_link).status_code == 200


def test_credentials_that_cannot_be_stored_are_shown_and_never_cached(github, tmp_path):
    def fail(variables):
        raise OSError(30, "Read-only file system")

    operator = Operator(github, tmp_path, fail)
    response = operator.browser.get(operator.return_link())
    assert "Read-only file system" in response.text
    assert github.pem in response.text
    assert response.headers["cache-control"] == "no-store"


def test_a_leftover_variable_that_overrides_the_new_secret_is_named(github, tmp_path):
    operator = Operator(github, tmp_path, github_webhook_secret="leftover")
    assert "Unset GITHUB_WEBHOOK_SECRET" in operator.browser.get(operator.return_link()).text


@pytest.mark.parametrize("typed", ["bot.example", " https://bot.example/ ", "https://bot.example/webhooks/github"])
def test_a_public_url_as_people_type_it(typed):
    form = AppForm.read(FIELDS | {"public_url": typed})
    assert (form.public_url, form.problems("https://github.example")) == ("https://bot.example", {})


@pytest.mark.parametrize(
    ("field", "typed"),
    [
        *(("public_url", url) for url in ("", "ftp://a", "a b", "a:port", "https://[", "u:p@a", "a/?b")),
        *(("public_url", url) for url in ("localhost:8000", "http://127.0.0.1:8000", "[::1]")),
        ("name", " "),
        ("organization", "acme/shop"),
    ],
)
def test_what_would_not_work_is_refused(field, typed):
    assert list(AppForm.read(FIELDS | {field: typed}).problems("https://github.example")) == [field]


def test_a_server_on_all_addresses_prints_a_link_that_opens(operator):
    assert operator.set_up.link("http://0.0.0.0:8000").startswith("http://127.0.0.1:8000/setup?token=")
