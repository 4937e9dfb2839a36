"""Receiving what chats write, and acting on each update once."""

from __future__ import annotations

import asyncio
import logging
import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

import sqlalchemy as sa

from harvester.alerts.tables import updates
from harvester.alerts.telegram import outbox
from harvester.alerts.telegram.chats import Chats
from harvester.alerts.telegram.client import LONG_POLL, Client, TelegramError
from harvester.alerts.telegram.commands import Commands
from harvester.alerts.telegram.outbox import Place
from harvester.alerts.telegram.sender import back_off, persistently
from harvester.crawler.store.threaded import Store

log = logging.getLogger(__name__)

_COMMAND = re.compile(r"/([A-Za-z0-9_]+)(?:@(\w+))?(?:\s+(.*))?", re.DOTALL)
# Telegram keeps an update for a day, and after a quiet week may number the next one lower.
_OFFSET_LIFE = timedelta(days=2)
_KINDS = ["message", "channel_post"]


class Handled(NamedTuple):
    """A place whose queue may have grown, and the keyword if it asked for a search."""

    place: Place
    search: str | None = None


class Receiver:
    """Long-polls for updates. A command's effect, reply and offset are stored together."""

    def __init__(self, client: Client, store: Store, chats: Chats, commands: Commands) -> None:
        self._client, self._store, self._chats, self._commands = client, store, chats, commands

    async def run(self, on_handled: Callable[[Handled], None]) -> None:
        """Receive until cancelled, or raise TelegramError if the token is refused."""
        me = await self._call("getMe")
        self._id, self._username = me["id"], me["username"]
        log.info("serving chats as @%s", self._username)
        while True:
            offset = await persistently(self._store, self._offset)
            batch = await self._call(
                "getUpdates", offset=offset, timeout=LONG_POLL, allowed_updates=_KINDS
            )
            for update in batch:
                if handled := await persistently(self._store, self._handle, update):
                    on_handled(handled)
            if not batch:
                await asyncio.sleep(0.1)  # in case the server does not hold the call

    async def _call(self, method: str, **parameters: Any) -> Any:
        failures = 0
        while True:
            try:
                return await self._client.call(method, **parameters)
            except TelegramError as error:
                if error.code in (401, 404):
                    raise TelegramError(f"{error}: check `telegram.token`", error.code) from None
                failures += 1
                pause = error.retry_after or back_off(failures)
                log.warning("%s; trying again in %d s", error, pause)
            await asyncio.sleep(pause)

    def _offset(self, connection: sa.Connection) -> int:
        fresh = updates.c.handled_at > datetime.now(UTC) - _OFFSET_LIFE
        query = sa.select(updates.c.last_id + 1).where(updates.c.bot == self._id, fresh)
        return connection.scalar(query) or 0

    def _handle(self, connection: sa.Connection, update: dict[str, Any]) -> Handled | None:
        connection.execute(updates.delete().where(updates.c.bot == self._id))
        row = {"bot": self._id, "last_id": update["update_id"], "handled_at": datetime.now(UTC)}
        connection.execute(updates.insert(), row)
        if not (message := next(filter(None, map(update.get, _KINDS)), None)):
            return None
        chat = message["chat"]["id"]
        old = message.get("migrate_from_chat_id", chat)
        new = message.get("migrate_to_chat_id", chat)
        if old != new and self._chats.served(connection, [old]):
            self._chats.move(connection, old, new)
            return Handled(Place(new))
        # Outside a topic, `message_thread_id` is a thread of replies, which takes no messages.
        is_in_topic = message.get("is_topic_message")
        place = Place(chat, message.get("message_thread_id", 0) if is_in_topic else 0)
        if "forum_topic_reopened" in message and self._chats.served(connection, [chat]):
            return Handled(place)
        command = _COMMAND.fullmatch(message.get("text", "").strip())
        if not command or (command[2] or self._username).lower() != self._username.lower():
            return None
        if not self._chats.served(connection, [chat]):
            log.warning("ignored chat %s: add it to `telegram.chats` to serve it", chat)
            return None
        return self._obey(connection, place, command[1].lower(), command[3] or "")

    def _obey(
        self, connection: sa.Connection, place: Place, command: str, argument: str
    ) -> Handled:
        self._chats.resume(connection, place.chat)
        reply = self._commands.run(connection, place, command, argument)
        if reply is None and command == "s":
            return Handled(place, " ".join(argument.split()))
        if reply or place.chat > 0:  # in a group, an unknown command may be another bot's
            outbox.put_reply(connection, place, reply or "I do not know that command. See /help.")
        return Handled(place)
