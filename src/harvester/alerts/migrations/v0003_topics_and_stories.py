"""Subscriptions and messages belong to a forum's topic, and a story is told once."""

import sqlalchemy as sa
from alembic import op

from harvester.crawler.store.types import TABLE_OPTIONS, Hash

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    # MariaDB cannot roll these back, so they must bear being run again after a crash.
    schema = sa.inspect(op.get_bind())
    for table in ("alert_subscriptions", "alert_messages"):
        if "topic" not in {column["name"] for column in schema.get_columns(table)}:
            topic = sa.Column("topic", sa.BigInteger, nullable=False, server_default="0")
            op.add_column(table, topic)
    if not schema.has_table("alert_told"):
        keys = [sa.Column(n, Hash, primary_key=True) for n in ("recipient", "story", "reason")]
        op.create_table("alert_told", *keys, **TABLE_OPTIONS)
