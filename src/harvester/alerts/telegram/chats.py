"""Which chats are served and what they follow. Every method runs in the store's one thread."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

import sqlalchemy as sa

from harvester.alerts.phrases import Keyword
from harvester.alerts.subscribers import Subscribers, Subscription
from harvester.alerts.tables import announced, moves, subscriptions
from harvester.alerts.telegram import messages, outbox
from harvester.alerts.watchlist import Watchlist
from harvester.crawler.config.settings import TelegramSettings
from harvester.crawler.records import Record
from harvester.crawler.store.keys import digest

log = logging.getLogger(__name__)


class Followed(NamedTuple):
    """A keyword, a company's listed name or a query."""

    term: str
    is_company: bool = False
    is_query: bool = False

    @property
    def id(self) -> str:
        """The same for all spellings of a keyword."""
        if self.is_company or self.is_query:
            return digest("company" if self.is_company else "query", self.term)
        return digest(Keyword(self.term).spelling.casefold())


class Chats:
    """The subscriptions in the store, and the alerts that follow from them."""

    def __init__(self, settings: TelegramSettings, watchlist: Watchlist) -> None:
        self._settings = settings
        self._watchlist = watchlist
        self._subscribers: Subscribers | None = None

    def served(self, connection: sa.Connection, chats: Sequence[int]) -> set[int]:
        """Return those of the chats that the config allows."""
        if self._settings.public:
            return set(chats)
        listed = self._settings.chats
        moved = connection.scalars(sa.select(moves.c.new_chat).where(moves.c.old_chat.in_(listed)))
        return {*listed, *moved}.intersection(chats)

    def terms(self, connection: sa.Connection, chat: int) -> dict[str, Followed]:
        """Return a chat's subscriptions by id."""
        rows = connection.execute(sa.select(subscriptions).where(subscriptions.c.chat == chat))
        return {row.id: Followed(row.term, row.is_company, row.is_query) for row in rows}

    def add(self, connection: sa.Connection, chat: int, followed: Followed) -> None:
        row = {"chat": chat, "id": followed.id, "since": _now(), **followed._asdict()}
        self._change(connection, subscriptions.insert().values(row))

    def remove(self, connection: sa.Connection, chat: int, ids: Sequence[str]) -> None:
        mine = (subscriptions.c.chat == chat) & subscriptions.c.id.in_(ids)
        self._change(connection, subscriptions.delete().where(mine))

    def pause(self, connection: sa.Connection, chat: int) -> None:
        """Send a chat nothing more, but keep its subscriptions in case it comes back."""
        outbox.clear(connection, chat)
        mine = subscriptions.c.chat == chat
        self._change(connection, subscriptions.update().where(mine).values(since=None))

    def resume(self, connection: sa.Connection, chat: int) -> None:
        paused = (subscriptions.c.chat == chat) & subscriptions.c.since.is_(None)
        self._change(connection, subscriptions.update().where(paused).values(since=_now()))

    def move(self, connection: sa.Connection, old: int, new: int) -> None:
        """Follow a group to its new id."""
        log.info("chat %s has become chat %s", old, new)
        connection.execute(moves.delete().where(moves.c.new_chat == new))
        connection.execute(moves.insert(), {"old_chat": old, "new_chat": new})
        self.remove(connection, old, list(self.terms(connection, new)))
        mine = subscriptions.c.chat == old
        self._change(connection, subscriptions.update().where(mine).values(chat=new))
        outbox.move(connection, old, new)

    def announce(self, connection: sa.Connection, records: Sequence[Record]) -> set[int]:
        """Queue the alerts about new articles, each once, and return the chats that got any."""
        if not self._subscribers:
            self._subscribers = Subscribers(self._active(connection), self._watchlist.look_up)
        known = sa.select(announced).where(announced.c.article.in_([each.id for each in records]))
        done = set(connection.scalars(known))
        chats: set[int] = set()
        for record in records:
            if record.id not in done and (matched := self._subscribers.match(record)):
                connection.execute(announced.insert(), {"article": record.id})
                texts = {chat: messages.alert(record, terms) for chat, terms in matched.items()}
                outbox.put_alerts(connection, texts)
                chats.update(matched)
        return chats

    def _active(self, connection: sa.Connection) -> Iterator[Subscription]:
        query = sa.select(subscriptions).where(subscriptions.c.since.is_not(None))
        rows = connection.execute(query).all()
        served = self.served(connection, [row.chat for row in rows])
        listed = {company.name for company in self._watchlist.companies}
        for chat, _, term, is_company, since, is_query in rows:
            if chat not in served:
                continue
            if not is_company or term in listed:
                yield Subscription(chat, term, is_company, since, is_query)
            elif renamed := self._watchlist.look_up(term):
                yield from (Subscription(chat, name, True, since) for name in renamed)
            elif Keyword(term):  # the watchlist has dropped it, but the subscriber has not
                yield Subscription(chat, term, False, since)

    def _change(self, connection: sa.Connection, statement: sa.Executable) -> None:
        if connection.execute(statement).rowcount:
            self._subscribers = None


def _now() -> datetime:
    return datetime.now(UTC)
