"""Tokens spent on the model, by account."""

import sqlalchemy as sa

from bot.store.database import Database, Now, upsert
from bot.store.tables import spending


class StoredLedger:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def spent(self, account: str) -> int:
        rows = await self._database.rows(sa.select(spending.c.tokens).where(spending.c.account == account))
        return sum(row.tokens for row in rows)

    async def add(self, account: str, tokens: int) -> None:
        def write(connection: sa.Connection) -> None:
            insert = upsert(connection, spending).values(account=account, tokens=tokens, updated_at=Now())
            increase = {"tokens": spending.c.tokens + tokens, "updated_at": Now()}
            connection.execute(insert.on_conflict_do_update(index_elements=[spending.c.account], set_=increase))

        await self._database.run(write)
