"""`/runs`: what the bot did lately."""

from collections import Counter

from pydantic import SecretStr
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from bot.service.access import guarded
from bot.service.pages.rendering import notice, page
from bot.store.database import Database, StoreUnavailable
from bot.store.runs import recent_runs


def runs_route(database: Database, api_token: SecretStr | None) -> Route:
    async def show(_: Request) -> Response:
        try:
            runs = await recent_runs(database)
        except StoreUnavailable:
            return notice(503, "The database is not available", "Run bbj-bot doctor on the server to find the cause.")
        outcomes = Counter(run.outcome for _, run in runs).most_common()
        return page("runs.html", runs=runs, outcomes=outcomes, tokens=sum(run.tokens for _, run in runs))

    return Route("/runs", guarded(api_token, show))
