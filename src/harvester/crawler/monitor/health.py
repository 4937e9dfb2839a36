"""A site's health: what is kept of it, what changes it, how it is saved and what it means."""

from __future__ import annotations

import asyncio
import itertools
import time
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields, replace
from datetime import UTC, datetime

import sqlalchemy as sa

from harvester.crawler.config.settings import Site
from harvester.crawler.monitor.alarms import Alarms, Flag, selector_subject
from harvester.crawler.monitor.log import cause, log
from harvester.crawler.store.database import StoreError
from harvester.crawler.store.links import Link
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
    alarms: Alarms = field(default_factory=Alarms)
    _advice: set[str] = field(default_factory=set)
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

    def links_selected(self, matched: bool) -> None:
        """Say whether `links` found any link in the site's page."""
        self._selector_tried("links", matched, "matches no link", at_once=True)

    def selectors_tried(self, matched: Mapping[str, bool]) -> None:
        """Say which fields' selectors matched in an article's page."""
        for name, has_matched in matched.items():
            self._selector_tried(name, has_matched, "has stopped matching", at_once=False)

    def listings_read(self, flaws: Mapping[str, str | None], known: Collection[str]) -> None:
        """Say what was left unread of each listing just parsed. The other `known` are as before."""
        self._clear(Flag.PARTIAL, lambda url: url not in known or not flaws.get(url, True))
        for url, flaw in flaws.items():
            if flaw:
                self._observe(Flag.PARTIAL, url, flaw)

    def overlap_checked(self, gap: str | None) -> None:
        """Say what a round with new entries may have missed since the last, if anything."""
        self._observe(Flag.GAP, "", gap)

    def link_tried(self, link: Link, refusal: str | None) -> None:
        """Say why a link gave no article, or None if it gave one."""
        # Any page has some links that are no news. They tell nothing while others give articles.
        is_chaff = link.entry.doubtful or link.first_round
        if refusal is None:
            self.counts["articles"] += 1
            self._observe(Flag.REJECTED, "", None)
        elif not link.attempts and not (is_chaff and self._is_fruitful(link)):
            problem = f"its latest links all gave no article, such as {link.entry.url}: {refusal}"
            self._observe(Flag.REJECTED, "", problem, at_once=False)

    def advise(self, advice: str) -> None:
        """Note something, once a run."""
        if advice not in self._advice:
            self._advice.add(advice)
            self.note(advice)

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

    def _is_fruitful(self, link: Link) -> bool:
        return bool(self.counts["articles"]) or not link.first_round

    def _selector_tried(self, name: str, matched: bool, fault: str, *, at_once: bool) -> None:
        subject = selector_subject(self.site, name)
        problem = None if matched else f"{subject} {fault}"
        self._observe(Flag.SELECTOR, subject, problem, at_once=at_once)

    def _observe(
        self, flag: Flag, subject: str, problem: str | None, *, at_once: bool = True
    ) -> None:
        if problem is None:
            self._clear(flag, subject.__eq__)
            return
        before = len(self.alarms.raised)
        self.alarms = self.alarms.sighted(flag, subject, problem, at_once=at_once)
        if len(self.alarms.raised) > before:
            self.note(problem)

    def _clear(self, flag: Flag, has_ended: Callable[[str], bool]) -> None:
        self.alarms = self.alarms.without(flag, has_ended)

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
