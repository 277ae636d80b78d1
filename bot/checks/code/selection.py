"""Which files the code check reads."""

from collections.abc import Collection

from bot.bbj.compiler import Kind
from bot.changes.blocks import Format, format_of
from bot.settings.repository import RepositoryConfig


def file_kind(path: str, config: RepositoryConfig, programs: Collection[str] = ()) -> Format | None:
    """How the check reads a file, or None if it leaves it alone."""
    format = format_of(path, config.code)
    if path in programs:
        return format if isinstance(format, Kind) else Kind.PROGRAM
    return format if format and config.covers(path) else None
