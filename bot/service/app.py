"""The routes of `bbj-bot serve`."""

from collections.abc import Callable

from starlette.applications import Starlette

from bot.service.chat import chat_route
from bot.service.probes import probe_routes
from bot.service.receiver import webhook_routes
from bot.service.state import Service


def create_app(service: Service, on_queued: Callable[[], None] = lambda: None) -> Starlette:
    token = service.environment.bbj_bot_api_token
    chat = chat_route(service.resources, token.get_secret_value() if token else None)
    return Starlette(routes=[*webhook_routes(service, on_queued), *probe_routes(service), chat])
