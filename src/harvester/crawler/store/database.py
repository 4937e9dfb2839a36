"""Connecting to the store and bringing its schema up to date."""

from __future__ import annotations

import math
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError, SQLAlchemyError

from harvester.crawler.store.locks import file_lock
from harvester.crawler.store.watchdog import CONNECT_SECONDS, Watchdog
from harvester.errors import HarvesterError, needs_extra

PATIENCE = 15.0  # seconds for a server's reply to a short statement

_MIGRATIONS = Path(__file__).with_name("migrations")
_DRIVERS = {
    "sqlite": "sqlite",
    "mariadb": "mysql+pymysql",
    "mysql": "mysql+pymysql",
    "postgresql": "postgresql+psycopg",
    "postgres": "postgresql+psycopg",
}
_ALEMBIC_IN_USE = threading.Lock()  # Alembic keeps its state in module globals


class StoreError(HarvesterError):
    """The store cannot be reached, read or written."""


class StoreTimeoutError(StoreError):
    """The store's server has stopped answering."""


def store_url(text: str, folder: Path) -> str:
    """Complete a store's URL with its driver or its file's folder, or raise ValueError."""
    try:
        url = sa.make_url(text)
        url = url.set(drivername=_DRIVERS[url.drivername.partition("+")[0]])
    except (ArgumentError, KeyError, ValueError):
        url = None
    if url is None or url.database in (None, "", ":memory:"):
        raise ValueError(
            "write sqlite:///FILE, mariadb://USER:PASSWORD@HOST/DATABASE "
            "or postgresql://USER:PASSWORD@HOST/DATABASE"
        )
    if url.drivername == "sqlite":
        url = url.set(database=str(folder / Path(url.database or "").expanduser()))
    return url.render_as_string(hide_password=False)


def open_store(url: str) -> sa.Engine:
    """Return an engine on `Config.store` with the crawler's tables ready. Dispose of it."""
    engine = _engine(sa.make_url(url))
    try:
        migrate(engine, _MIGRATIONS / "versions", "alembic_version")
    except BaseException:
        engine.dispose()
        raise
    return engine


@contextmanager
def transaction(engine: sa.Engine, patience: float = math.inf) -> Iterator[sa.Connection]:
    """Like `engine.begin()`, but fail with a StoreError that shows no data or password.

    A server gets `patience` seconds for each reply.
    """
    watchdog = engine.get_execution_options().get("watchdog")
    try:
        with watchdog.limit(patience) if watchdog else nullcontext(), engine.begin() as connection:
            yield connection
    except SQLAlchemyError as error:
        cause = " ".join(str(getattr(error, "orig", None) or error).split())
        name = engine.url.database if engine.name == "sqlite" else engine.url.set(query={})
        if watchdog and watchdog.has_hung_up:
            raise StoreTimeoutError(f"the store {name} is not answering") from error
        raise StoreError(f"the store {name} failed: {cause}") from error


@contextmanager
def reading(url: str) -> Iterator[sa.Connection]:
    """Open the store for one piece of work."""
    engine = open_store(url)
    try:
        with transaction(engine) as connection:
            yield connection
    finally:
        engine.dispose()


def mask_texts(engine: sa.Engine, mask: Callable[[str], str]) -> None:
    """Pass every text that is sent to the store through `mask`."""

    def masked(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: masked(each) for name, each in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(map(masked, value))
        return mask(value) if isinstance(value, str) else value

    def before_statement(*event: Any) -> tuple[str, Any]:
        _, _, statement, parameters, _, _ = event
        return statement, masked(parameters)

    sa.event.listen(engine, "before_cursor_execute", before_statement, retval=True)


def sqlite_file(url: str) -> Path | None:
    parsed = sa.make_url(url)
    return Path(parsed.database or "") if parsed.drivername == "sqlite" else None


def migrate(engine: sa.Engine, versions: Path, version_table: str) -> None:
    """Apply the Alembic revisions in the folder `versions`, refusing a newer schema.

    Revision 0001 is in the file `v0001_anything.py`, and so on. That shows the newest
    without Alembic, which is slow to import and seldom needed.
    """
    known = sorted(path.name[1:5] for path in versions.glob("v[0-9]*.py"))
    with _ALEMBIC_IN_USE, _sole_migrator(engine) as connection:
        current = None
        if sa.inspect(connection).has_table(version_table):
            current = connection.scalar(sa.table(version_table, sa.column("version_num")).select())
        if current == known[-1]:
            return
        if current is not None and current not in known:
            raise StoreError(
                f"the store has schema version {current}, which is newer than this release "
                f"knows ({known[-1]}): upgrade harvester"
            )
        with needs_extra("crawl"):
            from alembic import command, config

        settings = config.Config()
        settings.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
        settings.set_main_option("path_separator", "newline")
        settings.set_main_option("version_locations", str(versions).replace("%", "%%"))
        settings.attributes.update(connection=connection, version_table=version_table)
        if engine.name == "sqlite":
            connection.exec_driver_sql("BEGIN IMMEDIATE")  # or each CREATE commits alone
        command.upgrade(settings, "head")


@contextmanager
def _sole_migrator(engine: sa.Engine) -> Iterator[sa.Connection]:
    """Keep out other processes that start at the same moment."""
    if engine.name == "sqlite":
        with file_lock(engine, "schema"), transaction(engine) as connection:
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")
            yield connection
    elif engine.name == "postgresql":
        with transaction(engine) as connection:
            connection.exec_driver_sql("SELECT pg_advisory_xact_lock(hashtext('harvester'))")
            yield connection
    else:
        # The lock belongs to a connection of its own, so that it outlasts the other's commit.
        with transaction(engine) as guard:
            guard.exec_driver_sql("SELECT GET_LOCK('harvester', 3600)")
            try:
                with transaction(engine) as connection:
                    yield connection
            finally:
                guard.exec_driver_sql("SELECT RELEASE_LOCK('harvester')")


def _engine(url: sa.URL) -> sa.Engine:
    if url.drivername == "sqlite":
        Path(url.database or "").parent.mkdir(parents=True, exist_ok=True)
        engine = sa.create_engine(url, connect_args={"timeout": 30}, hide_parameters=True)
        sa.event.listen(engine, "connect", _tune_sqlite)
        return engine
    with needs_extra("mariadb" if url.get_backend_name() == "mysql" else "postgresql"):
        engine = sa.create_engine(
            url,
            pool_pre_ping=True,
            isolation_level="READ COMMITTED",
            hide_parameters=True,
            connect_args={"connect_timeout": CONNECT_SECONDS},
        )
    engine.update_execution_options(watchdog=Watchdog(engine))
    return engine


def _tune_sqlite(connection: sqlite3.Connection, _: object) -> None:
    # With a write-ahead log this survives any crash of the process, without a flush per commit.
    connection.execute("PRAGMA synchronous=NORMAL")
