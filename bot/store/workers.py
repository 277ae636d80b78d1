"""Which worker processes are alive."""

import sqlalchemy as sa

from bot.store.database import Database, Now, upsert
from bot.store.tables import workers


async def beat(database: Database, worker: str, seconds: float) -> None:
    """Declare the worker alive for that much longer."""

    def write(connection: sa.Connection) -> None:
        until = {"alive_until": Now() + seconds}
        insert = upsert(connection, workers).values(id=worker, **until)
        connection.execute(insert.on_conflict_do_update(index_elements=[workers.c.id], set_=until))

    await database.run_next(write)


async def retire(database: Database, worker: str) -> None:
    await database.execute(sa.delete(workers).where(workers.c.id == worker))


async def living_workers(database: Database) -> set[str]:
    return {row.id for row in await database.rows(sa.select(workers.c.id).where(workers.c.alive_until > Now()))}
