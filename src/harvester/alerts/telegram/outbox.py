"""Each chat's queue of messages, in the store."""

from __future__ import annotations

from collections.abc import Sequence

import sqlalchemy as sa

from harvester.alerts.tables import messages
from harvester.alerts.telegram.messages import split


def put_reply(connection: sa.Connection, chat: int, text: str) -> None:
    for part in split(text):
        connection.execute(messages.insert(), {"chat": chat, "is_alert": False, "text": part})


def put_alerts(connection: sa.Connection, texts: dict[int, str]) -> None:
    rows = [{"chat": chat, "is_alert": True, "text": text} for chat, text in texts.items()]
    connection.execute(messages.insert(), rows)


def waiting_chats(connection: sa.Connection) -> Sequence[int]:
    return connection.scalars(sa.select(messages.c.chat).distinct()).all()


def first(connection: sa.Connection, chat: int) -> tuple[int, str] | None:
    """Return the id and text of a chat's next message. Replies go before alerts."""
    query = sa.select(messages.c.id, messages.c.text).where(messages.c.chat == chat)
    row = connection.execute(query.order_by(messages.c.is_alert, messages.c.id).limit(1)).first()
    return (row.id, row.text) if row else None


def remove(connection: sa.Connection, message_id: int) -> None:
    connection.execute(messages.delete().where(messages.c.id == message_id))


def clear(connection: sa.Connection, chat: int) -> None:
    connection.execute(messages.delete().where(messages.c.chat == chat))


def move(connection: sa.Connection, old: int, new: int) -> None:
    connection.execute(messages.update().where(messages.c.chat == old).values(chat=new))
