"""Locks that belong to a store, so that every process that uses it sees them.

Each ends with its process, however that ends.
"""

from __future__ import annotations

from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from filelock import BaseFileLock, FileLock, Timeout

from harvester.crawler.store.keys import digest

# The server ends a silent session, or one lost with its machine would keep the lock for hours.
_SILENT_SECONDS = 120
HEARTBEAT_SECONDS = 10


class LockTakenError(Exception):
    """Another process has the lock."""


def file_lock(engine: sa.Engine, name: str) -> BaseFileLock:
    """Return a lock beside an SQLite store. One that root made must not keep out a service."""
    store = Path(engine.url.database or "").resolve()
    return FileLock(f"{store}-{name}.lock", mode=0o666, thread_local=False)


class StoreLock:
    """Keeps a job to one process. On a server, no connection opens without taking it anew."""

    def __init__(self, engine: sa.Engine, job: str) -> None:
        self._engine = engine
        self._name = digest(job, "" if engine.name == "sqlite" else engine.url.database or "")
        self._file = file_lock(engine, self._name[:8]) if engine.name == "sqlite" else None
        self._session = 0  # the server's number for the connection that last had the lock
        if not self._file:
            engine.dispose()
            sa.event.listen(engine, "connect", self._on_connect)

    def take(self, _: sa.Connection) -> None:
        """Call in a transaction. Raises LockTakenError."""
        try:
            if self._file:
                self._file.acquire(blocking=False)
        except Timeout:
            raise LockTakenError from None

    def release(self) -> None:
        self._engine.dispose()
        if self._file:
            self._file.release()

    def _on_connect(self, connection: Any, _: object) -> None:
        take = self._take_mysql if self._engine.name == "mysql" else self._take_postgresql
        with closing(connection.cursor()) as cursor:
            is_taken, session = take(cursor)
        if not is_taken:
            connection.close()
            raise LockTakenError
        connection.commit()
        self._session = session

    # After we hang up, the server may still keep our last session, with this lock and its rows'.

    def _take_mysql(self, cursor: Any) -> Any:
        cursor.execute(f"SET SESSION wait_timeout = {_SILENT_SECONDS}")
        cursor.execute("SELECT IS_USED_LOCK(%s)", [self._name])
        if cursor.fetchone()[0] == self._session:
            with suppress(self._engine.dialect.loaded_dbapi.Error):  # it has just ended
                cursor.execute("KILL %s", [self._session])
        cursor.execute("SELECT GET_LOCK(%s, 1), CONNECTION_ID()", [self._name])
        return cursor.fetchone()

    def _take_postgresql(self, cursor: Any) -> Any:
        key = [int(self._name[:7], 16), int(self._name[7:14], 16)]
        cursor.execute(
            "SELECT set_config(name, %s, false) FROM pg_settings WHERE name IN "
            "('idle_session_timeout', 'idle_in_transaction_session_timeout')",
            [f"{_SILENT_SECONDS}s"],
        )
        cursor.execute(
            "SELECT pg_terminate_backend(pid), pg_sleep(0.5) FROM pg_locks "
            "WHERE locktype = 'advisory' AND classid = %s AND objid = %s AND pid = %s",
            [*key, self._session],
        )
        cursor.execute("SELECT pg_try_advisory_lock(%s::int, %s::int), pg_backend_pid()", key)
        return cursor.fetchone()
