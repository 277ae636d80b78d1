"""Verdicts and the model's answers, shared by all workers."""

from collections.abc import Collection, Mapping

import sqlalchemy as sa

from bot.store.database import Database, Now, upsert
from bot.store.tables import cache

_KEYS_PER_QUERY = 500  # well under either database's limit on parameters


class StoredCache:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def get(self, keys: Collection[str]) -> dict[str, str]:
        wanted = list(keys)
        found: dict[str, str] = {}
        for start in range(0, len(wanted), _KEYS_PER_QUERY):
            query = sa.select(cache.c.key, cache.c.value).where(
                cache.c.key.in_(wanted[start : start + _KEYS_PER_QUERY])
            )
            found.update(await self._database.rows(query))
        return found

    async def put(self, entries: Mapping[str, str]) -> None:
        # Sorted, so that two workers with the same keys cannot deadlock.
        rows = [{"key": key, "value": value} for key, value in sorted(entries.items())]

        def write(connection: sa.Connection) -> None:
            insert = upsert(connection, cache).values(stored_at=Now())
            replace = {"value": insert.excluded.value, "stored_at": insert.excluded.stored_at}
            connection.execute(insert.on_conflict_do_update(index_elements=[cache.c.key], set_=replace), rows)

        if rows:
            await self._database.run(write)
