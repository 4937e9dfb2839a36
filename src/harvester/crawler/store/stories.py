"""Which stored articles are one story."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import Any

import sqlalchemy as sa

from harvester.crawler.store.tables import article_details, articles, story_sketches
from harvester.stories import Sketch
from harvester.stories.index import StoryIndex

# MySQL reads the table that it updates only through a subquery with a limit.
_FIRST = sa.select(articles.c.id).where(articles.c.seq == sa.bindparam("first")).limit(1).subquery()
_SET_STORY = (
    articles.update()
    .where(articles.c.seq == sa.bindparam("number"))
    .values(story=_FIRST.select().scalar_subquery())
)
_KEEP = story_sketches.insert()


class _Index(StoryIndex):
    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection

    def _execute(self, statement: str) -> Iterable[Any]:
        result = self._connection.exec_driver_sql(statement)
        return result.all() if result.returns_rows else ()

    def _keep(self, number: int, sketch: bytes) -> None:
        self._connection.execute(_KEEP, {"article": number, "sketch": sketch})


def join(connection: sa.Connection, seq: int, sketch: Sketch | None) -> None:
    """Give an article that was just inserted its story, if that is not its own."""
    if sketch and (first := _Index(connection).place(seq, sketch)) != seq:
        _set_story(connection, seq, first)


def rejoin(connection: sa.Connection, article_id: str, sketch: Sketch | None) -> None:
    """Decide anew for an article whose body was filled in. If it has copies, it keeps them."""
    seq = connection.scalar(sa.select(articles.c.seq).where(articles.c.id == article_id))
    if seq is None:
        return
    copies = sa.select(articles.c.seq).where(articles.c.story == article_id, articles.c.seq != seq)
    is_alone = connection.scalar(copies.limit(1)) is None
    index = _Index(connection)
    index.forget(seq)
    _set_story(connection, seq, index.place(seq, sketch, may_join=is_alone) if sketch else seq)


def uncompared(connection: sa.Connection, limit: int) -> dict[int, dict[str, Any]]:
    """Return the fields of the latest articles that an earlier release stored, by row number."""
    latest = sa.select(articles.c.seq).where(articles.c.story.is_(None))
    numbers = connection.scalars(latest.order_by(articles.c.seq.desc()).limit(limit)).all()
    texts = articles.c["url", "title", "text"]
    query = sa.select(articles.c.seq, article_details.c.fields, *texts).join(article_details)
    rows = connection.execute(query.where(articles.c.seq.in_(numbers))).mappings()
    return {
        row["seq"]: {"language": json.loads(row["fields"]).get("language")}
        | {column.name: row[column.name] for column in texts}
        for row in rows
    }


def join_older(connection: sa.Connection, sketches: Mapping[int, Sketch | None]) -> None:
    """Give their stories to `uncompared` articles, unless another poller just has."""
    query = sa.select(articles.c.seq).where(
        articles.c.seq.in_(sketches), articles.c.story.is_(None)
    )
    index = _Index(connection)
    for seq in sorted(connection.scalars(query)):
        _set_story(connection, seq, index.place(seq, sketch) if (sketch := sketches[seq]) else seq)


def _set_story(connection: sa.Connection, seq: int, first: int) -> None:
    connection.execute(_SET_STORY, {"number": seq, "first": first})
