"""Telling of each story once, unless a later copy matches something that the others did not."""

from __future__ import annotations

from collections.abc import Iterable

import sqlalchemy as sa

from harvester.alerts.tables import told
from harvester.crawler.records import Record
from harvester.crawler.store.keys import digest

_KNOWN = sa.select(told.c.reason).where(
    told.c.recipient == sa.bindparam("recipient"), told.c.story == sa.bindparam("story")
)


def untold(
    connection: sa.Connection, recipient: str, record: Record, reasons: Iterable[str]
) -> list[dict[str, str]]:
    """Return what an article would add for a recipient, if anything, in rows for `remember`.

    `reasons` are the companies and terms that it matched.
    """
    key = {"recipient": recipient, "story": record.story or record.id}
    # The empty reason stands for the story itself, which may have matched nothing by name.
    marks = {digest(reason.casefold()) for reason in ("", *reasons)}
    for story in {key["story"], record.id}:  # it was its own story until its body came
        marks.difference_update(connection.scalars(_KNOWN, key | {"story": story}))
    return [key | {"reason": mark} for mark in marks]


def remember(connection: sa.Connection, rows: Iterable[dict[str, str]]) -> None:
    for row in rows:
        if row["reason"] not in connection.scalars(_KNOWN, row).all():  # by another poller, since
            connection.execute(told.insert(), row)


def move(connection: sa.Connection, old: str, new: str) -> None:
    rows = connection.execute(told.select().where(told.c.recipient == old)).all()
    remember(connection, (row._asdict() | {"recipient": new} for row in rows))
