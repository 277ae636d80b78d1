"""Logs of the adapters, in a command whose standard output is its result."""

import logging
import sys

import structlog
from structlog.typing import EventDict

from bot.render.terminal import printable


def log_warnings() -> None:
    structlog.configure(
        processors=[_for_a_person],
        wrapper_class=structlog.make_filtering_bound_logger(logging.WARNING),
        logger_factory=lambda *_: structlog.PrintLogger(sys.stderr),
    )


def _for_a_person(_logger: object, level: str, entry: EventDict) -> str:
    what = ": ".join(str(entry.pop(key)) for key in ("event", "cause") if key in entry)
    details = ", ".join(f"{key}={value}" for key, value in entry.items())
    return printable(f"bbj-bot: {level}: {what}" + (f" ({details})" if details else ""))
