"""Pages without scripts or outside resources. Every value is escaped."""

import secrets

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.responses import HTMLResponse

from bot.render.terminal import printable

_TEMPLATES = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
_TEMPLATES.filters["printable"] = printable


def page(template: str, status: int = 200, **values: object) -> HTMLResponse:
    nonce = secrets.token_urlsafe()
    policy = f"default-src 'none'; style-src 'nonce-{nonce}'; img-src data:; base-uri 'none'; frame-ancestors 'none'"
    headers = {
        "Content-Security-Policy": policy,
        "Cache-Control": "no-store",
        "Referrer-Policy": "strict-origin",
        "X-Content-Type-Options": "nosniff",
    }
    return HTMLResponse(_TEMPLATES.get_template(template).render(nonce=nonce, **values), status, headers)


def notice(status: int, title: str, text: str, back: str | None = None) -> HTMLResponse:
    return page("notice.html", status, title=title, text=text, back=back)
