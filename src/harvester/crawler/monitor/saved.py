"""A site's health: what is kept of it, what it means and how it is saved."""

from __future__ import annotations

import asyncio
import itertools
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from datetime import datetime

import sqlalchemy as sa

from harvester.crawler.config.schedule import Cron, site_backoff
from harvester.crawler.config.site import Site
from harvester.crawler.monitor.alarms import Alarms
from harvester.crawler.store.database import StoreError
from harvester.crawler.store.tables import sites
from harvester.crawler.store.threaded import Store
from harvester.plumbing.zones import resolve_timezone

_TEXTLESS_PAGES = 3
_TICK = 1.0
_TICKS_PER_FULL_SAVE = 30
_LATE_SECONDS = 60  # for a slow round, and for its time to be saved


@dataclass(slots=True)
class Health:
    """What outlasts a run. Each field is a column of the table `sites`."""

    first_success: datetime | None = None
    last_success: datetime | None = None
    last_error: str | None = None
    last_error_at: datetime | None = None
    failures: int = 0  # rounds in a row
    textless: int = 0  # pages in a row
    resting_until: datetime | None = None  # whatever the schedule says
    alarms: Alarms = field(default_factory=Alarms)

    @property
    def last_round(self) -> datetime | None:
        return self.last_error_at if self.failures else self.last_success

    def flags(self, site: Site, last_article: datetime | None, now: datetime) -> list[str]:
        """Name what is wrong, as `status` shows it."""
        since = last_article or self.first_success
        flags = {
            "never polled": not self.last_success and not self.failures,
            "stalled": self.is_stalled(site, now),
            "failing": self.failures,
            "quiet": since and (now - since).total_seconds() > site.quiet_after,
            "no text": self.textless >= _TEXTLESS_PAGES,
            **{alarm.flag.value: True for alarm in self.alarms.still_for(site).raised},
        }
        return [flag for flag, applies in flags.items() if applies]

    def is_stalled(self, site: Site, now: datetime, started: datetime | None = None) -> bool:
        """Tell whether the next round, or the first since the poller `started`, is overdue."""
        if not (last := max(filter(None, (self.last_round, started)), default=None)):
            return False
        moment = max(last, self.resting_until or last).timestamp()
        if now.timestamp() < moment + _LATE_SECONDS:
            return False
        if site.cron:
            moment += site_backoff(1.0, self.failures) if self.failures else 0
            due = Cron(site.cron).next_after(moment, resolve_timezone(site.timezone))
        else:
            due = moment + site.every + site_backoff(site.every, max(self.failures, 1))
        return now.timestamp() > due + _LATE_SECONDS


class HealthSaver:
    """Writes a change within a second, but a mere time of success only now and then."""

    def __init__(self, store: Store, healths: Mapping[str, Health]) -> None:
        self._store, self._healths = store, healths
        self._saved = {key: replace(each) for key, each in healths.items()}

    async def run(self) -> None:
        try:
            for tick in itertools.count():
                await asyncio.sleep(_TICK)
                await self._save(every_change=tick % _TICKS_PER_FULL_SAVE == 0)
        finally:
            await self._save(every_change=True)

    async def _save(self, *, every_change: bool) -> None:
        changed = {}
        for key, now in self._healths.items():
            saved = self._saved[key]
            if _gist(now) != _gist(saved) or (every_change and now != saved):
                changed[key] = replace(now)
        if changed:
            with suppress(StoreError):  # the sites report it, and the next tick tries again
                await self._store.run(_save_healths, changed)
                self._saved |= changed


_PLAIN = [each.name for each in fields(Health) if each.name != "alarms"]


def load_healths(connection: sa.Connection) -> dict[str, Health]:
    """Return each site's saved health, by its key."""
    query = sa.select(sites.c.id, sites.c.alarms, *(sites.c[name] for name in _PLAIN))
    return {
        key: Health(**dict(zip(_PLAIN, values, strict=True)), alarms=Alarms.from_json(alarms))
        for key, alarms, *values in connection.execute(query)
    }


def _save_healths(connection: sa.Connection, healths: Mapping[str, Health]) -> None:
    rows = [
        {"site": key, "alarms": each.alarms.to_json()} | {n: getattr(each, n) for n in _PLAIN}
        for key, each in healths.items()
    ]
    connection.execute(sites.update().where(sites.c.id == sa.bindparam("site")), rows)


def _gist(health: Health) -> object:
    counts = health.failures, health.textless
    return health.first_success, health.last_error_at, counts, health.alarms.all
