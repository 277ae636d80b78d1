"""Opens the database and brings its tables up to date."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError

from bot.store.database import Database, StoreUnavailable, lock


@asynccontextmanager
async def open_database(url: sa.URL) -> AsyncIterator[Database]:
    """Raise StoreUnavailable if it cannot be reached, or was migrated by a later release."""
    with closing(Database(url)) as database:
        await database.run(_migrate)
        yield database


def _migrate(connection: sa.Connection) -> None:
    # Both databases change their schema within a transaction, so a second process waits and then finds nothing to do.
    lock(connection, "schema")
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "bot.store:migrations")
    try:
        command.upgrade(config, "head")
    except CommandError as error:
        raise StoreUnavailable(f"a later release of bbj-bot has migrated it ({error})") from error
    except sa.exc.ProgrammingError as error:
        raise StoreUnavailable(f"its tables cannot be created: {str(error.orig).splitlines()[0]}") from error
