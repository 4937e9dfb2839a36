"""What tells a link's fate, an article's repeats and a site's alarms."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from harvester.crawler.store.keys import place_key
from harvester.crawler.store.types import TABLE_OPTIONS, Hash, Instant, LongText, Serial

revision = "0002"
down_revision = "0001"

_COLUMNS: dict[str, dict[str, Any]] = {
    "sites": {"alarms": LongText, "resting_until": Instant, "outputs": LongText},
    "links": {
        "troubled_at": Instant,
        "page": Hash,
        "article": Hash,
        "marks": Hash,
        "link": Hash,
        "is_retitled": sa.Boolean,
    },
}
_BATCH = 5000


# MariaDB cannot roll back a CREATE or an ALTER, so each step must bear being run again.
def upgrade() -> None:
    connection = op.get_bind()
    for table, columns in _COLUMNS.items():
        present = {each["name"] for each in sa.inspect(connection).get_columns(table)}
        for name, kind in columns.items():
            if name not in present:
                op.add_column(table, sa.Column(name, kind))
    marks = op.create_table(
        "article_marks",
        sa.Column("article", Serial, sa.ForeignKey("articles.seq"), primary_key=True),
        sa.Column("place_key", Hash),
        sa.Column("gist_key", Hash),
        sa.Column("guid_key", Hash),
        sa.Column("traits", sa.Integer, nullable=False),
        if_not_exists=True,
        **TABLE_OPTIONS,
    )
    for name, table, column in [
        ("links_by_link", "links", "link"),
        ("links_by_page", "links", "page"),
        ("marks_by_place", "article_marks", "place_key"),
        ("marks_by_gist", "article_marks", "gist_key"),
        ("marks_by_guid", "article_marks", "guid_key"),
    ]:
        op.create_index(name, table, [column], if_not_exists=True)
    _mark_articles(connection, marks)
    op.execute(
        "UPDATE links SET reason = 'past `backfill` or `max_age`' "
        "WHERE state = 'skipped' AND reason IS NULL"
    )
    op.execute(
        "UPDATE links SET article = (SELECT id FROM articles WHERE articles.url_key = links.id) "
        "WHERE state IN ('stored', 'duplicate') AND article IS NULL"
    )
    op.execute(
        "UPDATE links SET reason = 'the same as a stored article' "
        "WHERE state = 'duplicate' AND reason IS NULL"
    )


def _mark_articles(connection: sa.Connection, marks: sa.Table) -> None:
    """So that a site's record, and a link that only changes its position, outlast the upgrade."""
    missing, loaded, dated = 1, 2, 4
    query = sa.text(
        "SELECT seq, url, published IS NOT NULL, text <> '' FROM articles "
        f"WHERE seq > :last ORDER BY seq LIMIT {_BATCH}"
    )
    last = connection.scalar(sa.select(sa.func.max(marks.c.article))) or 0
    while rows := connection.execute(query, {"last": last}).all():
        values = [
            {
                "article": seq,
                "place_key": place_key(url) if has_text and "?" in (url or "") else None,
                "traits": loaded | dated * bool(is_dated) if has_text else missing,
            }
            for seq, url, is_dated, has_text in rows
        ]
        connection.execute(marks.insert(), values)
        last = rows[-1].seq
