"""The first tables."""

import sqlalchemy as sa
from alembic import op

from harvester.crawler.store.types import TABLE_OPTIONS, Hash, Instant, LongText, Serial

revision = "0001"
down_revision = None

# MariaDB cannot roll back a CREATE, so each step must bear being run again after a crash.
_OPTIONS = {"if_not_exists": True, **TABLE_OPTIONS}


def upgrade() -> None:
    op.create_table(
        "sites",
        sa.Column("id", Hash, primary_key=True),
        sa.Column("url", LongText, nullable=False),
        sa.Column("state", LongText),
        sa.Column("first_success", Instant),
        sa.Column("last_success", Instant),
        sa.Column("last_error", LongText),
        sa.Column("last_error_at", Instant),
        sa.Column("failures", sa.Integer, nullable=False),
        sa.Column("textless", sa.Integer, nullable=False),
        **_OPTIONS,
    )
    op.create_table(
        "links",
        sa.Column("id", Hash, primary_key=True),
        sa.Column("site", Hash, primary_key=True),
        sa.Column("state", sa.String(16), nullable=False),
        sa.Column("from_feed", sa.Boolean, nullable=False),
        sa.Column("first_round", sa.Boolean, nullable=False),
        sa.Column("priority", sa.BigInteger, nullable=False),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("found_at", Instant, nullable=False),
        sa.Column("retry_at", Instant),
        sa.Column("url", LongText, nullable=False),
        sa.Column("reason", LongText),
        sa.Column("entry", LongText),
        **_OPTIONS,
    )
    op.create_table(
        "articles",
        sa.Column("seq", Serial, primary_key=True),
        sa.Column("id", Hash, nullable=False),
        sa.Column("url_key", Hash, nullable=False),
        sa.Column("content_key", Hash),
        sa.Column("site", Hash, nullable=False),
        sa.Column("source", sa.String(255), nullable=False),
        sa.Column("first_round", sa.Boolean, nullable=False),
        sa.Column("fetched_at", Instant, nullable=False),
        sa.Column("stored_at", Instant, nullable=False),
        sa.Column("published", sa.Date),
        sa.Column("url", LongText),
        sa.Column("title", LongText),
        sa.Column("summary", LongText),
        sa.Column("text", LongText, nullable=False),
        **_OPTIONS,
    )
    op.create_table(
        "article_details",
        sa.Column("article", Serial, sa.ForeignKey("articles.seq"), primary_key=True),
        sa.Column("fields", LongText, nullable=False),
        sa.Column("raw", LongText),
        **_OPTIONS,
    )
    op.create_table(
        "article_companies",
        sa.Column("article", Serial, sa.ForeignKey("articles.seq"), primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("company", sa.String(500), nullable=False),
        **_OPTIONS,
    )
    op.create_table(
        "outbox",
        sa.Column("output", sa.String(255), primary_key=True),
        sa.Column("article", Serial, sa.ForeignKey("articles.seq"), primary_key=True),
        sa.Column("site", Hash, nullable=False),
        sa.Column("poller", Hash, nullable=False),
        **_OPTIONS,
    )
    for name, table, columns, unique in [
        ("links_by_site", "links", ["site", "state", "priority"], False),
        ("articles_by_id", "articles", ["id"], True),
        ("articles_by_url", "articles", ["url_key"], True),
        ("articles_by_content", "articles", ["content_key"], True),
        ("articles_by_site", "articles", ["site", "stored_at"], False),
        ("companies_by_name", "article_companies", ["company", "article"], False),
        ("outbox_by_poller", "outbox", ["poller", "output", "article"], False),
    ]:
        op.create_index(name, table, columns, unique=unique, if_not_exists=True)
