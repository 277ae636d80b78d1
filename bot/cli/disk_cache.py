"""Keeps answers between runs, so that the model is not paid twice for one question."""

import os
import sqlite3
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from bot.cli.output import tell

_KEPT_SECONDS = 30 * 24 * 3600


def cache_file() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "bbj-bot" / "cache.sqlite"


class DiskCache:
    """A cache that cannot be used is reported once, and the run goes on without it."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._usable = True

    async def get(self, keys: Collection[str]) -> dict[str, str]:
        found: dict[str, str] = {}
        if self._usable and keys:
            with self._giving_up_on_failure(), self._database() as database:
                for key in keys:
                    found.update(database.execute("SELECT key, value FROM entries WHERE key = ?", (key,)))
        return found

    async def put(self, entries: Mapping[str, str]) -> None:
        if self._usable and entries:
            now = time.time()
            with self._giving_up_on_failure(), self._database() as database:
                database.execute("DELETE FROM entries WHERE stored_at < ?", (now - _KEPT_SECONDS,))
                database.executemany("REPLACE INTO entries VALUES (?, ?, ?)", ((*row, now) for row in entries.items()))

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._file)) as database, database:
            database.execute("CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value TEXT, stored_at REAL)")
            database.execute("CREATE INDEX IF NOT EXISTS by_age ON entries (stored_at)")
            yield database

    @contextmanager
    def _giving_up_on_failure(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            self._usable = False
            tell(f"bbj-bot: going on without the cache in {self._file}: {error}")
