"""`/setup`: creates the GitHub App by the manifest flow, for the one browser that opened the printed link."""

import hmac
import json
import secrets
from collections.abc import Callable, Mapping

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from bot.forges.forge import ForgeError
from bot.forges.github.manifest import RegisteredApp, app_manifest, complete_registration, registration_url
from bot.service.access import Endpoint
from bot.service.hosts import missing_credentials
from bot.service.pages.app_form import AppForm, is_local
from bot.service.pages.rendering import notice, page
from bot.settings.credentials import BadSettings, credentials_path, with_stored_credentials
from bot.settings.environment import Environment

_ROUTE = "/setup"
_RETURN_ROUTE = "/setup/created"
_COOKIE = "bbj-bot-setup"


class SetUp:
    """Its secrets live in this process alone, so a restart gives a new link and ends the old one."""

    def __init__(self, environment: Environment, adopt: Callable[[Mapping[str, str]], None]) -> None:
        """`adopt` stores variables and begins to use them, or raises OSError or BadSettings."""
        self._environment = environment
        self._adopt = adopt
        self._token: str | None = secrets.token_urlsafe()
        self._session = secrets.token_urlsafe()
        self._state = secrets.token_urlsafe()  # proves that a form, or GitHub's redirect, began on our page
        self._form: AppForm | None = None
        self._is_finished = False

    def link(self, base_url: str) -> str | None:
        """None once it has been opened, or if there is nothing to set up."""
        # Browsers do not open the address that stands for all addresses.
        base_url = base_url.replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:")
        return f"{base_url}{_ROUTE}?token={self._token}" if self._token and self._is_open() else None

    def routes(self) -> list[Route]:
        return [
            Route(_ROUTE, self._enter),
            Route(_ROUTE, self._for_the_operator(self._confirm), methods=["POST"]),
            Route(_RETURN_ROUTE, self._for_the_operator(self._finish)),
        ]

    def _is_open(self) -> bool:
        try:
            # Read afresh, since another process may have stored credentials.
            missing = missing_credentials(with_stored_credentials(self._environment))
        except BadSettings:
            return False
        return not self._is_finished and all(missing.values())

    def _for_the_operator(self, endpoint: Endpoint) -> Endpoint:
        async def guard(request: Request) -> Response:
            if not self._is_open():
                return notice(404, "Set-up is closed", "This bot has been set up. To test it, run bbj-bot doctor.")
            if not _same(request.cookies.get(_COOKIE), self._session):
                text = "Open the link that bbj-bot printed as it started. It works once: restart the bot for a new one."
                return notice(403, "This page needs the set-up link", text)
            return await endpoint(request)

        return guard

    async def _enter(self, request: Request) -> Response:
        has_link = self._token and _same(request.query_params.get("token"), self._token)
        if not (has_link and request.method == "GET" and self._is_open()):
            return await self._for_the_operator(self._ask)(request)
        self._token = None
        response = await self._ask(request)
        # Lax, so that the cookie comes along when GitHub sends the browser back.
        response.set_cookie(_COOKIE, self._session, httponly=True, samesite="lax", secure=request.url.scheme == "https")
        return response

    async def _ask(self, request: Request) -> Response:
        # Behind a proxy the request may look like plain HTTP although the site is not.
        guess = "" if is_local(str(request.base_url)) else f"https://{request.url.netloc}"
        return self._form_page(self._form or AppForm(public_url=guess), {})

    def _form_page(self, form: AppForm, problems: Mapping[str, str]) -> Response:
        return page(
            "setup.html",
            400 if problems else 200,
            form=form,
            problems=problems,
            state=self._state,
            credentials_file=str(credentials_path(self._environment)),
        )

    async def _confirm(self, request: Request) -> Response:
        async with request.form(max_files=0) as fields:
            if not _same(fields.get("state"), self._state):
                return notice(403, "This form is out of date", "Fill it in again.", back=_ROUTE)
            form = AppForm.read(fields)
        api_url = self._environment.github_api_url
        if problems := form.problems(api_url):
            return self._form_page(form, problems)
        self._form = form
        manifest = app_manifest(
            form.name, form.public_url, _origin(request) + _RETURN_ROUTE, may_commit=form.may_commit
        )
        action = registration_url(api_url, form.organization, self._state)
        return page("confirm.html", form=form, manifest=manifest, manifest_json=json.dumps(manifest), action=action)

    async def _finish(self, request: Request) -> Response:
        code = request.query_params.get("code")
        if not (self._form and code and _same(request.query_params.get("state"), self._state)):
            return notice(403, "This answer belongs to another set-up", "Nothing was stored.", back=_ROUTE)
        try:
            app = await complete_registration(self._environment.github_api_url, code)
        except ForgeError as error:
            return notice(502, "The App's credentials could not be fetched", str(error), back=_ROUTE)
        self._is_finished = True
        return self._hand_over(app, store=self._form.store)

    def _hand_over(self, app: RegisteredApp, *, store: bool) -> Response:
        variables = {
            "GITHUB_APP_ID": str(app.id),
            "GITHUB_WEBHOOK_SECRET": app.webhook_secret.get_secret_value(),
            "GITHUB_APP_PRIVATE_KEY": app.pem.get_secret_value(),
        }
        failure = None
        if store:
            try:
                self._adopt(variables)
            except (OSError, BadSettings) as error:  # GitHub gives them only once, so they are shown instead
                failure = str(error)
        return page(
            "created.html",
            slug=app.slug,
            install_url=app.install_url,
            credentials_file=str(credentials_path(self._environment)),
            variables=variables if failure or not store else None,
            failure=failure,
            overridden=[name for name in variables if getattr(self._environment, name.lower()) is not None],
        )


def _same(offered: object, secret: str) -> bool:
    return isinstance(offered, str) and hmac.compare_digest(offered.encode(errors="replace"), secret.encode())


def _origin(request: Request) -> str:
    """As the browser sees it, which behind a proxy is not what the server sees."""
    origin = request.headers.get("origin", "")
    return origin if origin.startswith(("http://", "https://")) else str(request.base_url).rstrip("/")
