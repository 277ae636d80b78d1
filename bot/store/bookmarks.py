"""How far a recurring task has come."""

from datetime import UTC, datetime

import sqlalchemy as sa

from bot.store.database import Database, upsert
from bot.store.tables import bookmarks


async def read_bookmark(database: Database, name: str) -> datetime | None:
    rows = await database.rows(sa.select(bookmarks.c.moment).where(bookmarks.c.name == name))
    return datetime.fromtimestamp(rows[0].moment, UTC) if rows else None


async def move_bookmark(database: Database, name: str, moment: datetime) -> None:
    def write(connection: sa.Connection) -> None:
        place = {"moment": moment.timestamp()}
        insert = upsert(connection, bookmarks).values(name=name, **place)
        connection.execute(insert.on_conflict_do_update(index_elements=[bookmarks.c.name], set_=place))

    await database.run(write)
