"""What `bbj-bot doctor` says about GitLab. It only reads."""

from datetime import UTC, date, datetime

from bot.forges.forge import Diagnosis, ForgeError
from bot.forges.gitlab.api import DEVELOPER, Api
from bot.forges.gitlab.payloads import AccessToken, Project
from bot.forges.gitlab.signatures import read_secrets

_EXPIRY_WARNING_DAYS = 30
_NAMED_PROJECTS = 3


async def diagnose_access(api: Api) -> list[Diagnosis]:
    try:
        account = await api.account()
    except ForgeError as error:
        return [Diagnosis("GitLab account", "failed", f"{error} Check GITLAB_URL and GITLAB_TOKEN.")]
    found = [Diagnosis("GitLab account", "ok", f"Signed in to {api.http.host_name} as {account.username}.")]
    for subject, examine in (("GitLab token", _token), ("GitLab projects", _projects)):
        try:
            found.append(await examine(api, subject))
        except ForgeError as error:
            found.append(Diagnosis(subject, "warning", f"Could not be examined. {error}"))
    return found


def diagnose_webhook_secret(setting: str | None) -> Diagnosis:
    subject = "GitLab webhook secret"
    try:
        secrets = read_secrets(setting or "")
    except ValueError as error:
        return Diagnosis(subject, "failed", str(error))
    if secrets.signing_keys:
        return Diagnosis(subject, "ok", f"Signing tokens set: {len(secrets.signing_keys)}.")
    if secrets.token:
        return Diagnosis(subject, "ok", "A secret token is set.")
    detail = "GITLAB_WEBHOOK_SECRET is not set, so the service refuses every webhook. `bbj-bot review` needs none."
    return Diagnosis(subject, "warning", detail)


async def _token(api: Api, subject: str) -> Diagnosis:
    token = await api.get(AccessToken, "/personal_access_tokens/self")
    if "api" not in token.scopes:
        detail = f"It has only {', '.join(token.scopes)}, so the bot cannot post. Create one with the `api` scope."
        return Diagnosis(subject, "failed", detail)
    if token.expires_at and _days_until(token.expires_at) <= _EXPIRY_WARNING_DAYS:
        return Diagnosis(subject, "warning", f"It expires on {token.expires_at}. Rotate it, and update GITLAB_TOKEN.")
    lifetime = f"expires on {token.expires_at}" if token.expires_at else "does not expire"
    return Diagnosis(subject, "ok", f"It has the `api` scope and {lifetime}.")


async def _projects(api: Api, subject: str) -> Diagnosis:
    page = await anext(api.pages(Project, "/projects", {"min_access_level": DEVELOPER, "simple": "true"}))
    if not page.items:
        return Diagnosis(subject, "failed", "The bot is a Developer in no project. Give it that role, or a higher one.")
    names = ", ".join(project.path_with_namespace for project in page.items[:_NAMED_PROJECTS])
    more = " and others" if len(page.items) > _NAMED_PROJECTS else ""
    return Diagnosis(subject, "ok", f"The bot is at least a Developer in {names}{more}.")


def _days_until(day: date) -> int:
    return (day - datetime.now(UTC).date()).days
