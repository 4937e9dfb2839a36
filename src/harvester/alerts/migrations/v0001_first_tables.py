"""The first tables of alerts."""

import sqlalchemy as sa
from alembic import op

from harvester.crawler.store.types import TABLE_OPTIONS, Hash, Instant, LongText, Serial

revision = "0001"
down_revision = None

# MariaDB cannot roll back a CREATE, so each step must bear being run again after a crash.
_OPTIONS = {"if_not_exists": True, **TABLE_OPTIONS}


def upgrade() -> None:
    _create_index_tables()
    op.create_table(
        "alert_subscriptions",
        sa.Column("chat", sa.BigInteger, primary_key=True),
        sa.Column("id", Hash, primary_key=True),
        sa.Column("term", LongText, nullable=False),
        sa.Column("is_company", sa.Boolean, nullable=False),
        sa.Column("since", Instant),
        **_OPTIONS,
    )
    op.create_table(
        "alert_messages",
        sa.Column("id", Serial, primary_key=True),
        sa.Column("chat", sa.BigInteger, nullable=False),
        sa.Column("is_alert", sa.Boolean, nullable=False),
        sa.Column("text", LongText, nullable=False),
        sqlite_autoincrement=True,  # or a new message could get the id of one that is in flight
        **_OPTIONS,
    )
    op.create_index(
        "alert_messages_by_chat", "alert_messages", ["chat", "is_alert", "id"], if_not_exists=True
    )
    op.create_table("alert_announced", sa.Column("article", Hash, primary_key=True), **_OPTIONS)
    op.create_table(
        "alert_moves",
        sa.Column("new_chat", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("old_chat", sa.BigInteger, nullable=False),
        **_OPTIONS,
    )
    op.create_table(
        "alert_updates",
        sa.Column("bot", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("last_id", sa.BigInteger, nullable=False),
        sa.Column("handled_at", Instant, nullable=False),
        **_OPTIONS,
    )


def _create_index_tables() -> None:
    op.create_table(
        "alert_mentions",
        sa.Column("article", Serial, primary_key=True, autoincrement=False),
        sa.Column("watchlist", Hash, nullable=False),
        sa.Column("companies", LongText, nullable=False),
        **_OPTIONS,
    )
    if op.get_bind().dialect.name == "sqlite":
        op.execute(
            "CREATE VIRTUAL TABLE alert_words USING fts5(words, content='', columnsize=0, "
            "tokenize=\"ascii tokenchars '_&+#'\")"
        )
        op.execute("CREATE VIRTUAL TABLE alert_vocabulary USING fts5vocab(alert_words, row)")
    else:
        op.create_table(
            "alert_words",
            sa.Column("rowid", sa.BigInteger, primary_key=True, autoincrement=False),
            sa.Column("words", LongText, nullable=False),
            **_OPTIONS,
        )
