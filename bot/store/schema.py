"""Opens the database and brings its tables up to date."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from typing import Literal

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from bot.store.database import Database, StoreUnavailable, lock
from bot.store.tables import VERSION_TABLE


@asynccontextmanager
async def open_database(url: sa.URL) -> AsyncIterator[Database]:
    """Raise StoreUnavailable if it cannot be reached, or was migrated by a later release."""
    with closing(Database(url)) as database:
        await database.run(_migrate)
        yield database


def schema_state(connection: sa.Connection) -> Literal["current", "older", "newer"]:
    """Change nothing. A database with no tables is older."""
    revision = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE}).get_current_revision()
    newest, *earlier = (script.revision for script in ScriptDirectory.from_config(_config(connection)).walk_revisions())
    if revision == newest:
        return "current"
    return "older" if revision in (None, *earlier) else "newer"


def _config(connection: sa.Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "bot.store:migrations")
    return config


def _migrate(connection: sa.Connection) -> None:
    # Both databases change their schema within a transaction, so a second process waits and then finds nothing to do.
    lock(connection, "schema")
    if schema_state(connection) == "newer":
        raise StoreUnavailable("a later release of bbj-bot has migrated it")
    try:
        command.upgrade(_config(connection), "head")
    except sa.exc.ProgrammingError as error:
        raise StoreUnavailable(f"its tables cannot be created: {str(error.orig).splitlines()[0]}") from error
