"""The links that sites have listed: a queue of those to fetch, and a record of the rest."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

import sqlalchemy as sa

from harvester.crawler.config.settings import Site
from harvester.crawler.sources.listing import Entry, is_older
from harvester.crawler.store.tables import links
from harvester.crawler.store.types import in_chunks


class State(StrEnum):
    PENDING = "pending"
    STORED = "stored"
    DUPLICATE = "duplicate"
    SKIPPED = "skipped"  # past `backfill` or `max_age`
    REJECTED = "rejected"  # not an article, or not to be fetched
    FAILED = "failed"  # given up on


_UNDELIVERED = (State.PENDING, State.REJECTED, State.FAILED)

# Built once: these run for every article, and building one costs more than running it.
_WAITING = (
    links.c.site == sa.bindparam("site"),
    links.c.state == State.PENDING,
    links.c.id.not_in(sa.bindparam("busy", expanding=True)),
)
_DUE = (
    sa.select(links.c.entry, links.c.first_round, links.c.attempts)
    .where(*_WAITING, links.c.retry_at.is_(None) | (links.c.retry_at <= sa.bindparam("now")))
    .order_by(links.c.priority.desc())
    .limit(sa.bindparam("count"))
)
_NEXT_DUE = sa.select(sa.func.min(links.c.retry_at)).where(
    *_WAITING, links.c.retry_at > sa.bindparam("now")
)
_SEEN = sa.select(links.c.id, links.c.site, links.c.state, links.c.from_feed).where(
    links.c.id.in_(sa.bindparam("keys", expanding=True))
)
_UPDATE = links.update().where(
    links.c.id == sa.bindparam("key"),
    links.c.site == sa.bindparam("of_site"),
    links.c.from_feed == sa.bindparam("was_from_feed"),
)


@dataclass(frozen=True)
class Link:
    """A pending link."""

    site: str
    entry: Entry
    first_round: bool
    attempts: int


@dataclass
class Added:
    queued: int = 0
    skipped: int = 0


def add(
    connection: sa.Connection,
    site: Site,
    entries: Sequence[Entry],
    first_round_keys: Collection[str],
    backfill: int,
) -> Added:
    """Queue the entries, given newest first, that the site has not listed before."""
    own, stored_elsewhere = _seen(connection, site.key, [entry.key for entry in entries])
    now, added, rows = datetime.now(UTC), Added(), []
    for index, entry in enumerate(entries):
        if known := own.get(entry.key):
            if entry.from_feed and not known.from_feed and known.state in _UNDELIVERED:
                _requeue_as_feed_entry(connection, site.key, entry)
                added.queued += 1
            continue
        first_round, state = entry.key in first_round_keys, State.PENDING
        is_too_old = is_older(entry.latest, site.max_age, now)
        if is_too_old or (first_round and (backfill := backfill - 1) < 0):
            state = State.SKIPPED
        elif entry.key in stored_elsewhere:
            state = State.DUPLICATE
        added.queued += state is State.PENDING
        added.skipped += state is State.SKIPPED
        rows.append(
            {
                "id": entry.key,
                "site": site.key,
                "state": state,
                "from_feed": entry.from_feed,
                "first_round": first_round,
                # News goes before the backfill, a later round before an earlier one.
                "priority": (0 if first_round else int(now.timestamp() * 1000) << 20) - index,
                "attempts": 0,
                "found_at": now,
                "url": entry.url or "",
                "entry": json.dumps(asdict(entry)) if state is State.PENDING else None,
            }
        )
    if rows:
        connection.execute(links.insert(), rows)
    return added


def forget_rejected(connection: sa.Connection, site: str) -> None:
    """Give a site's rejected links another chance, if they are still listed."""
    connection.execute(links.delete().where(links.c.site == site, links.c.state == State.REJECTED))


def backfilled(connection: sa.Connection, site: str) -> int:
    """Count the links that a site's first round has taken."""
    taken = links.c.site == site, links.c.first_round, links.c.state != State.SKIPPED
    return connection.execute(sa.select(sa.func.count()).where(*taken)).scalar_one()


def due(
    connection: sa.Connection, site: str, count: int, busy: Collection[str]
) -> tuple[list[Link], datetime | None]:
    """Return up to `count` links to fetch now and, if there are fewer, when the next is due."""
    values = {"site": site, "busy": list(busy), "now": datetime.now(UTC), "count": count}
    found = [
        Link(site, Entry(**json.loads(row.entry)), row.first_round, row.attempts)
        for row in connection.execute(_DUE, values)
    ]
    return found, connection.scalar(_NEXT_DUE, values) if len(found) < count else None


def finish(connection: sa.Connection, link: Link, state: State, reason: str | None = None) -> None:
    """Take a link off the queue."""
    _update(connection, link, state=state, reason=reason, entry=None, retry_at=None)


def postpone(connection: sa.Connection, link: Link, reason: str, until: datetime) -> None:
    _update(connection, link, reason=reason, attempts=link.attempts + 1, retry_at=until)


def resume(connection: sa.Connection, sites: Sequence[str]) -> set[str]:
    """Make every pending link due now, and return the sites that have any."""
    waiting: set[str] = set()
    for chunk in in_chunks(sites):
        pending = links.c.site.in_(chunk), links.c.state == State.PENDING
        waiting.update(connection.scalars(sa.select(links.c.site).where(*pending).distinct()))
        postponed = links.update().where(*pending, links.c.retry_at.is_not(None))
        connection.execute(postponed.values(retry_at=None))
    return waiting


def rejected(
    connection: sa.Connection, sites: Sequence[str] | None, since: datetime | None
) -> Iterator[sa.Row[Any, Any, Any, Any, Any]]:
    """Yield the links that were rejected or given up on, oldest first."""
    query = sa.select(links.c.site, links.c.url, links.c.state, links.c.reason, links.c.found_at)
    query = query.where(links.c.state.in_([State.REJECTED, State.FAILED]))
    if sites is not None:
        query = query.where(links.c.site.in_(sites))
    if since:
        query = query.where(links.c.found_at >= since)
    query = query.order_by(links.c.found_at, links.c.priority.desc())
    yield from connection.execute(query.execution_options(yield_per=1000))


def _seen(
    connection: sa.Connection, site: str, keys: Sequence[str]
) -> tuple[dict[str, Any], set[str]]:
    own, stored_elsewhere = {}, set()
    for chunk in in_chunks(keys):
        for row in connection.execute(_SEEN, {"keys": chunk}):
            if row.site == site:
                own[row.id] = row
            elif row.state == State.STORED:
                stored_elsewhere.add(row.id)
    return own, stored_elsewhere


def _requeue_as_feed_entry(connection: sa.Connection, site: str, entry: Entry) -> None:
    """A lagging feed vouches for a link, so it is delivered whatever its page is."""
    connection.execute(
        links.update().where(links.c.id == entry.key, links.c.site == site),
        {
            "state": State.PENDING,
            "from_feed": True,
            "retry_at": None,
            "entry": json.dumps(asdict(entry)),
        },
    )


def _update(connection: sa.Connection, link: Link, **values: Any) -> None:
    # A link that a feed vouched for during its download stays queued, as a feed entry.
    which = {"key": link.entry.key, "of_site": link.site, "was_from_feed": link.entry.from_feed}
    connection.execute(_UPDATE, which | values)
