"""Hanging up on a database server that has stopped answering.

A stalled server or proxy keeps its connection open, so TCP never notices, and psycopg has no
time limit for a reply. Shutting the socket down wakes either driver with an error.
"""

from __future__ import annotations

import math
import socket
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import sqlalchemy as sa

CONNECT_SECONDS = 10
_SECONDS_PER_ROW = 0.002  # for a statement that writes many
_LOOK_SECONDS = 0.2


class Watchdog:
    """Guards an engine that one thread uses at a time."""

    def __init__(self, engine: sa.Engine) -> None:
        self.has_hung_up = False  # since the latest limit began
        self._patience = self._deadline = math.inf
        self._connections = weakref.WeakSet[Any]()
        sa.event.listen(engine, "do_connect", self._connect)
        sa.event.listen(engine, "before_cursor_execute", self._before_statement)
        sa.event.listen(engine, "after_cursor_execute", self._relax)
        sa.event.listen(engine, "commit", self._expect)
        sa.event.listen(engine, "rollback", self._expect)
        threading.Thread(target=_watch, args=(weakref.ref(self),), daemon=True).start()

    @contextmanager
    def limit(self, patience: float) -> Iterator[None]:
        """Give the server so many seconds for each reply."""
        self._patience, self.has_hung_up = patience, False
        self._expect()
        try:
            yield
        finally:
            self._patience = self._deadline = math.inf

    def look(self) -> None:
        if time.monotonic() > self._deadline:
            self._deadline, self.has_hung_up = math.inf, True
            for connection in list(self._connections):
                with suppress(Exception):  # it may be closed already
                    _hang_up(connection)

    def _expect(self, *_: object) -> None:
        self._deadline = time.monotonic() + self._patience

    def _relax(self, *_: object) -> None:
        self._deadline = math.inf

    def _before_statement(self, *event: Any) -> None:
        _, _, _, parameters, _, is_many = event
        self._expect()
        self._deadline += _SECONDS_PER_ROW * len(parameters) if is_many else 0

    def _connect(self, dialect: Any, _: object, args: Any, options: dict[str, Any]) -> Any:
        self._deadline = time.monotonic() + min(self._patience, CONNECT_SECONDS)
        if dialect.name == "mysql":  # whose connect_timeout leaves out the greeting
            connection = dialect.connect(*args, **options, defer_connect=True)
            self._connections.add(connection)
            connection.connect()
        else:
            connection = dialect.connect(*args, **options)
            self._connections.add(connection)
        self._expect()
        return connection


def _watch(reference: weakref.ref[Watchdog]) -> None:
    while watchdog := reference():
        watchdog.look()
        del watchdog  # so that it goes with its engine
        time.sleep(_LOOK_SECONDS)


def _hang_up(connection: Any) -> None:
    owner = getattr(connection, "_sock", connection)  # PyMySQL's socket, or psycopg's connection
    with socket.socket(fileno=socket.dup(owner.fileno())) as twin:
        twin.shutdown(socket.SHUT_RDWR)
