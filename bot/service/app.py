"""The routes of `bbj-bot serve`."""

from collections.abc import Callable

from starlette.applications import Starlette

from bot.service.chat import chat_route
from bot.service.pages.runs import runs_route
from bot.service.pages.setup import SetUp
from bot.service.probes import probe_routes
from bot.service.receiver import webhook_routes
from bot.service.state import Service


def create_app(service: Service, set_up: SetUp, on_queued: Callable[[str], None]) -> Starlette:
    token = service.environment.bbj_bot_api_token
    return Starlette(
        routes=[
            *webhook_routes(service, on_queued),
            *probe_routes(service),
            *set_up.routes(),
            runs_route(service.database, token),
            chat_route(service.resources, token),
        ]
    )
