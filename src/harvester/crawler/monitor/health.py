"""A site's health: what is kept of it, what changes it, how it is saved and what it means."""

from __future__ import annotations

import asyncio
import itertools
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields, replace
from datetime import UTC, datetime

import sqlalchemy as sa

from harvester.crawler.config.settings import Site
from harvester.crawler.monitor.log import cause, log
from harvester.crawler.store.database import StoreError
from harvester.crawler.store.tables import sites
from harvester.crawler.store.threaded import Store

_TEXTLESS_PAGES = 3
_LONGEST_PAUSE = 3600
_TICK = 1.0
_TICKS_PER_FULL_SAVE = 30


@dataclass(slots=True)
class Health:
    """What outlasts a run. Each field is a column of the table `sites`."""

    first_success: datetime | None = None
    last_success: datetime | None = None
    last_error: str | None = None
    last_error_at: datetime | None = None
    failures: int = 0  # rounds in a row
    textless: int = 0  # pages in a row

    def flags(self, site: Site, last_article: datetime | None, now: datetime) -> list[str]:
        """Name what is wrong, as `status` shows it."""
        since = last_article or self.first_success
        flags = {
            "never polled": not self.last_success and not self.failures,
            "failing": self.failures,
            "quiet": since and (now - since).total_seconds() > site.quiet_after,
            "no text": self.textless >= _TEXTLESS_PAGES,
        }
        return [flag for flag, applies in flags.items() if applies]


@dataclass(slots=True)
class SiteMonitor:
    """Is told what happens to one site. Nothing else changes its health."""

    site: Site
    health: Health
    counts: Counter[str] = field(default_factory=Counter)  # since the start
    _paused_until: float = 0.0  # on the monotonic clock

    def round_succeeded(self) -> None:
        health = self.health
        if health.failures:
            log.info("%s: working again", self.site.source)
        health.failures, health.last_success = 0, datetime.now(UTC)
        health.first_success = health.first_success or health.last_success

    def round_failed(self, error: Exception) -> None:
        self.health.failures += 1
        self.counts["poll_errors"] += 1
        self.note(cause(error))
        self._obey(getattr(error, "retry_after", None))

    def page_read(self, *, has_text: bool) -> None:
        """Keep count of pages without text, the sign of a redesign or a paywall."""
        self.health.textless = 0 if has_text else self.health.textless + 1

    def page_failed(self, problem: str, retry_after: float | None = None) -> None:
        self.counts["page_errors"] += 1
        self.note(problem)
        self._obey(retry_after)

    def note(self, problem: str) -> None:
        """Show a problem in `status`, and log it unless it is the same as the last."""
        problem = "".join(filter(str.isprintable, " ".join(problem.split())))[:1000]
        if problem != self.health.last_error or not self.counts["notes"]:
            log.warning("%s: %s", self.site.source, problem)
        self.counts["notes"] += 1
        self.health.last_error, self.health.last_error_at = problem, datetime.now(UTC)

    def pause(self) -> float:
        """Return the seconds that the site has asked us to stay away."""
        return max(0.0, self._paused_until - time.monotonic())

    def _obey(self, retry_after: float | None) -> None:
        if retry_after:
            until = time.monotonic() + min(retry_after, _LONGEST_PAUSE)
            self._paused_until = max(self._paused_until, until)


class HealthSaver:
    """Writes a change within a second, but a mere time of success only now and then."""

    def __init__(self, store: Store, monitors: Sequence[SiteMonitor]) -> None:
        self._store, self._monitors = store, monitors
        self._saved = {each.site.key: replace(each.health) for each in monitors}

    async def run(self) -> None:
        try:
            for tick in itertools.count():
                await asyncio.sleep(_TICK)
                await self._save(every_change=tick % _TICKS_PER_FULL_SAVE == 0)
        finally:
            await self._save(every_change=True)

    async def _save(self, *, every_change: bool) -> None:
        changed = {}
        for monitor in self._monitors:
            now, saved = monitor.health, self._saved[monitor.site.key]
            if _gist(now) != _gist(saved) or (every_change and now != saved):
                changed[monitor.site.key] = replace(now)
        if changed:
            with suppress(StoreError):  # the sites report it, and the next tick tries again
                await self._store.run(_save_healths, changed)
                self._saved |= changed


def load_healths(connection: sa.Connection) -> dict[str, Health]:
    """Return each site's saved health, by its key."""
    query = sa.select(sites.c.id, *(sites.c[each.name] for each in fields(Health)))
    return {key: Health(*values) for key, *values in connection.execute(query)}


def _save_healths(connection: sa.Connection, healths: Mapping[str, Health]) -> None:
    rows = [{"site": key, **asdict(each)} for key, each in healths.items()]
    connection.execute(sites.update().where(sites.c.id == sa.bindparam("site")), rows)


def _gist(health: Health) -> object:
    return health.first_success, health.last_error_at, health.failures, health.textless
