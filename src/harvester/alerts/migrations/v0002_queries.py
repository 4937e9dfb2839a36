"""Subscriptions may be queries, and a search puts articles in order of time."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    is_query = sa.Column("is_query", sa.Boolean, nullable=False, server_default=sa.false())
    _add("alert_subscriptions", is_query)
    _add("alert_mentions", sa.Column("moment", sa.BigInteger))


def _add(table: str, column: sa.Column[bool] | sa.Column[int]) -> None:
    # MariaDB cannot roll back an ALTER, so this must bear being run again after a crash.
    if all(each["name"] != column.name for each in sa.inspect(op.get_bind()).get_columns(table)):
        op.add_column(table, column)
