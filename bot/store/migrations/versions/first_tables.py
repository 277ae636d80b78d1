"""The inbox, the journal, the cache, spending and runs."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None

_SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    _create_job_tables()
    _create_journal_tables()
    _create_review_tables()


def _create_job_tables() -> None:
    op.create_table(
        "receipts",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("received_at", sa.Double, nullable=False, index=True),
    )
    op.create_table(
        "inbox",
        sa.Column("id", _SERIAL, primary_key=True),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("delivery", sa.Text, nullable=False),
        sa.Column("subject", sa.Text, nullable=False, index=True),
        sa.Column("event", sa.Text, nullable=False),
        sa.Column("received_at", sa.Double, nullable=False),
        sa.Column("due_at", sa.Double, nullable=False),
        sa.Column("failures", sa.Integer, nullable=False, server_default="0"),
        sa.Column("interruptions", sa.Integer, nullable=False, server_default="0"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "workers",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("alive_until", sa.Double, nullable=False),
    )
    op.create_table(
        "bookmarks",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("moment", sa.Double, nullable=False),
    )


def _create_journal_tables() -> None:
    op.create_table(
        "running_checks",
        sa.Column("subject", sa.Text, primary_key=True),
        sa.Column("head", sa.Text, primary_key=True),
        sa.Column("started_at", sa.Double, nullable=False),
    )
    op.create_table(
        "commands",
        sa.Column("author", sa.Text, primary_key=True),
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("admitted", sa.Boolean, nullable=False),
        sa.Column("asked_at", sa.Double, nullable=False),
    )


def _create_review_tables() -> None:
    op.create_table(
        "cache",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("stored_at", sa.Double, nullable=False, index=True),
        sa.Column("value", sa.Text, nullable=False),
    )
    op.create_table(
        "spending",
        sa.Column("account", sa.Text, primary_key=True),
        sa.Column("tokens", sa.BigInteger, nullable=False),
        sa.Column("updated_at", sa.Double, nullable=False),
    )
    op.create_table(
        "runs",
        sa.Column("id", _SERIAL, primary_key=True),
        sa.Column("finished_at", sa.Double, nullable=False, index=True),
        sa.Column("forge", sa.Text, nullable=False),
        sa.Column("repository", sa.Text, nullable=False),
        sa.Column("number", sa.BigInteger),
        sa.Column("delivery", sa.Text, nullable=False),
        sa.Column("outcome", sa.Text, nullable=False),
        sa.Column("seconds", sa.Double, nullable=False),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("head", sa.Text, nullable=False),
        sa.Column("findings", sa.Integer, nullable=False),
        sa.Column("tokens", sa.BigInteger, nullable=False),
        sa.Column("error", sa.Text, nullable=False),
    )
