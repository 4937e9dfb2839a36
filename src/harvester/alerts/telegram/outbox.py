"""Each chat's queue of messages, in the store."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from harvester.alerts.messages import split
from harvester.alerts.tables import messages


class Place(NamedTuple):
    """A chat, or a topic of a forum. Topic 0 is General, or a chat that has none."""

    chat: int
    topic: int = 0

    def __str__(self) -> str:
        return f"{self.chat}, topic {self.topic}" if self.topic else str(self.chat)

    def rows(self, table: sa.Table) -> sa.ColumnElement[bool]:
        return (table.c.chat == self.chat) & (table.c.topic == self.topic)


class Message(NamedTuple):
    id: int
    text: str
    topic: int
    is_alert: bool


def put_reply(connection: sa.Connection, place: Place, text: str) -> None:
    for part in split(text):
        connection.execute(messages.insert(), {**place._asdict(), "is_alert": False, "text": part})


def put_alert(connection: sa.Connection, place: Place, text: str) -> None:
    connection.execute(messages.insert(), {**place._asdict(), "is_alert": True, "text": text})


def waiting_chats(connection: sa.Connection) -> Sequence[int]:
    return connection.scalars(sa.select(messages.c.chat).distinct()).all()


def first(connection: sa.Connection, chat: int, paused: Collection[int] = ()) -> Message | None:
    """Return a chat's next message, but for paused topics. Replies go before alerts."""
    query = sa.select(*(messages.c[name] for name in Message._fields))
    query = query.where(messages.c.chat == chat, messages.c.topic.not_in(paused))
    row = connection.execute(query.order_by(messages.c.is_alert, messages.c.id).limit(1)).first()
    return Message(*row) if row else None


def remove(connection: sa.Connection, message_id: int) -> None:
    connection.execute(messages.delete().where(messages.c.id == message_id))


def clear(connection: sa.Connection, place: Place) -> None:
    connection.execute(messages.delete().where(place.rows(messages)))


def clear_chat(connection: sa.Connection, chat: int) -> None:
    connection.execute(messages.delete().where(messages.c.chat == chat))


def move(connection: sa.Connection, old: Place, new: Place) -> None:
    connection.execute(messages.update().where(old.rows(messages)).values(new._asdict()))
