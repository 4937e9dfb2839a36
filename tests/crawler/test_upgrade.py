"""A store of schema 1 opens on each database, keeps its ids, and delivers nothing again."""

import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import sqlalchemy as sa

from harvester.crawler.store import articles, database, links
from harvester.crawler.store.tables import metadata
from tests.crawler.news import config, item, poll_once, story
from tests.crawler.schema_1 import DUMP, ROOT, guid, pages, served
from tests.localsite import Reply


@pytest.fixture
def old_store(store_url):
    """The dump, loaded into the tables that the first migration makes."""
    url = config(ROOT, store=store_url).store
    with closing(sqlite3.connect("dump.db")) as connection:
        connection.executescript(DUMP.read_text())
    first = next(Path(database.__file__).parent.glob("migrations/versions/v0001*.py"))
    Path("versions").mkdir()
    shutil.copy(first, "versions")
    source, target = sa.create_engine("sqlite:///dump.db"), sa.create_engine(url)
    database.migrate(target, Path("versions").resolve(), "alembic_version")
    old = sa.MetaData()
    with source.connect() as reading, target.begin() as writing:
        old.reflect(reading)
        for table in old.sorted_tables:
            rows = [dict(row) for row in reading.execute(table.select()).mappings()]
            if rows and table.name in metadata.tables:
                writing.execute(table.insert(), rows)
        if target.name == "postgresql":
            writing.exec_driver_sql("SELECT setval('articles_seq_seq', max(seq)) FROM articles")
    source.dispose()
    target.dispose()
    return url


def stored(url):
    with database.reading(url) as connection:
        return [
            (each.id, each.fields["title"], each.fields["text"])
            for each in articles.stream(connection)
        ]


def test_an_upgraded_store_delivers_only_what_is_new(old_store):
    with closing(sqlite3.connect("dump.db")) as connection:
        before = connection.execute("SELECT id, title, text FROM articles ORDER BY seq").fetchall()
    assert len(before) == 12
    assert stored(old_store) == before

    # Both listings have changed, so every link is looked at anew.
    replies = pages("B2", position=2, more_links=["/news/1007"], more_items=[item("/feed/2004")])
    replies |= {path: Reply(story(f"Story {path[-4:]}")) for path in ("/news/1005", "/news/1007")}
    replies["/feed/2004"] = Reply(story("Story 2004"))
    for path in ("/news/1003", "/news/1004"):  # as a later release may read them
        replies[path] = Reply(replies[path].body.replace("</article>", "<p>One more line.</p>"))
    with served(replies, old_store) as settings:
        titles = sorted(each.article.title for each in poll_once(settings))
        assert titles == ["Story 1005", "Story 1007", "Story 2004"]

        soon = (datetime.now(UTC) + timedelta(minutes=1)).isoformat()
        reuse = item("/latest", "Story 2005", soon, guid("g5"))
        feed = replies["/feed"].body.replace(item("/latest", "Story 2003", extra=guid("g4")), reuse)
        replies |= {
            "/feed": Reply(feed),
            "/latest": Reply(story("Story 2005").replace("<p>", "<p>Now: ")),
        }
        assert [each.article.title for each in poll_once(settings)] == ["Story 2005"]

    assert stored(old_store)[: len(before)] == before
    with database.reading(old_store) as connection:
        reasons = {row.url: row.reason for row in links.rejected(connection, None, None)}
    assert "`backfill`" in reasons[ROOT + "/news/1006"]
    assert all(reasons.values())
