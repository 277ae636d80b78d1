"""Guards the routes that only the operator may see."""

import base64
import hmac
from collections.abc import Awaitable, Callable

from pydantic import SecretStr
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

Endpoint = Callable[[Request], Awaitable[Response]]


def guarded(token: SecretStr | None, endpoint: Endpoint) -> Endpoint:
    """Take the token as a bearer token, or from a browser as the password of any user. With no token, let no one in."""

    async def guard(request: Request) -> Response:
        if token is None:
            return PlainTextResponse("This route is closed until BBJ_BOT_API_TOKEN is set.\n", 403)
        if not hmac.compare_digest(_offered(request), token.get_secret_value().encode(errors="surrogateescape")):
            challenge = {"WWW-Authenticate": 'Basic realm="bbj-bot", charset="UTF-8"'}
            return PlainTextResponse("Give BBJ_BOT_API_TOKEN as a bearer token, or as the password.\n", 401, challenge)
        return await endpoint(request)

    return guard


def _offered(request: Request) -> bytes:
    scheme, _, credentials = request.headers.get("authorization", "").encode("latin-1").partition(b" ")
    if scheme.lower() == b"bearer":
        return credentials.strip()
    try:
        return base64.b64decode(credentials).partition(b":")[2] if scheme.lower() == b"basic" else b""
    except ValueError:
        return b""
