"""Logs on standard error: JSON lines, or columns on a terminal. Secrets are struck out, whoever logged them."""

import logging
import re
import sys
from urllib.parse import unquote

import structlog
from pydantic import SecretStr
from structlog.typing import EventDict, Processor

from bot.settings.environment import Environment

_HIDDEN = "[hidden]"
# Striking out something shorter would garble ordinary words, and so give it away.
_SHORTEST_SECRET = 8
_TOKEN_SHAPES = (
    r"\b(?:gh[pousr]_|github_pat_|glpat-|whsec_|sk-ant-)[\w.+/=-]{8,}",
    r"\beyJ[\w-]+\.[\w-]+\.[\w-]+",
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*",
)
_CHATTY_LIBRARIES = ("alembic", "anthropic", "asyncio", "dbos", "httpcore2", "httpx2", "markdown_it", "uvicorn")


class Redactor:
    def __init__(self, environment: Environment) -> None:
        values = [value.get_secret_value() for _, value in environment if isinstance(value, SecretStr)]
        passwords = [match[1] for value in values if (match := re.search(r"://[^:/]*:(.+)@", value))]
        parts = [part for value in values for part in re.split(r"[\s,]+", value)]
        secrets = {*values, *parts, *passwords, *map(unquote, passwords)}
        known = sorted((secret for secret in secrets if len(secret) >= _SHORTEST_SECRET), key=len, reverse=True)
        self._pattern = re.compile("|".join([*map(re.escape, known), *_TOKEN_SHAPES]))

    def hide(self, text: str) -> str:
        return self._pattern.sub(_HIDDEN, text)

    def __call__(self, _logger: object, _level: str, entry: EventDict) -> EventDict:
        return {name: self._clean(value) for name, value in entry.items()}

    def _clean(self, value: object) -> object:
        if value is None or isinstance(value, int | float):
            return value
        if isinstance(value, list | tuple):
            return [self._clean(item) for item in value]
        return self.hide(str(value))


def configure_logs(environment: Environment) -> None:
    """Call it again when the credentials change."""
    context: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.stdlib.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
    ]
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=context,
            processors=[
                structlog.stdlib.ProcessorFormatter.remove_processors_meta,
                structlog.processors.format_exc_info,
                Redactor(environment),
                _renderer(),
            ],
        )
    )
    logging.basicConfig(handlers=[handler], level=environment.bbj_bot_log_level.upper(), force=True)
    logging.captureWarnings(True)
    for library in _CHATTY_LIBRARIES:
        logging.getLogger(library).setLevel(max(logging.WARNING, logging.root.level))
    # DBOS adds a handler of its own to a logger that has none.
    logging.getLogger("dbos").handlers = [logging.NullHandler()]
    structlog.configure(
        processors=[structlog.stdlib.filter_by_level, *context, structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=structlog.stdlib.LoggerFactory(),
        wrapper_class=structlog.stdlib.BoundLogger,
    )


def _renderer() -> Processor:
    if not sys.stderr.isatty():
        return structlog.processors.JSONRenderer()
    # Values are shown by repr, so that text from a pull request cannot act as a terminal escape.
    return structlog.dev.ConsoleRenderer(repr_native_str=True, exception_formatter=structlog.dev.plain_traceback)
