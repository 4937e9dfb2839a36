"""What changes a site's health, and what of that is logged."""

from __future__ import annotations

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from harvester.crawler.config.site import Site
from harvester.crawler.monitor.alarms import Flag, selector_subject
from harvester.crawler.monitor.log import cause, log
from harvester.crawler.monitor.saved import Health
from harvester.crawler.store.links import Link

_LONGEST_PAUSE = 3600
_WATCH_SECONDS = 30


@dataclass(slots=True)
class SiteMonitor:
    """Is told what happens to one site. Nothing else changes its health."""

    site: Site
    health: Health
    once: bool = False
    counts: Counter[str] = field(default_factory=Counter)  # since the start
    _advice: set[str] = field(default_factory=set)
    _paused_until: float = 0.0  # on the monotonic clock

    def __post_init__(self) -> None:
        self.health.alarms = self.health.alarms.still_for(self.site)

    def round_succeeded(self) -> None:
        self._round_ended()
        health = self.health
        if health.failures:
            log.info("%s: working again", self.site.source)
        health.failures, health.last_success = 0, datetime.now(UTC)
        health.first_success = health.first_success or health.last_success

    def round_failed(self, error: Exception) -> None:
        self._round_ended()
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
        mask = self.site.secrets.mask  # as the store gives them back
        flaws = {mask(url): flaw for url, flaw in flaws.items()}
        self._clear(
            Flag.PARTIAL, lambda url: not flaws.get(url, True) or url not in map(mask, known)
        )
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
        problem = self._fit_to_show(problem)
        if problem != self.health.last_error or not self.counts["notes"]:
            log.warning("%s: %s", self.site.source, problem)
        self.counts["notes"] += 1
        self.health.last_error, self.health.last_error_at = problem, datetime.now(UTC)

    def pause(self) -> float:
        """Return the seconds that the site has asked us to stay away."""
        return max(0.0, self._paused_until - time.monotonic())

    def _round_ended(self) -> None:
        health, now = self.health, datetime.now(UTC)
        health.resting_until = now + timedelta(seconds=pause) if (pause := self.pause()) else None
        if self.once and health.last_round and not {"every", "cron"} & self.site.model_fields_set:
            # Something else sets the pace, and only the last interval says what it is.
            health.resting_until = now + (now - health.last_round) * 2

    def _fit_to_show(self, problem: str) -> str:
        problem = self.site.secrets.mask(" ".join(problem.split()))
        return "".join(filter(str.isprintable, problem))[:1000]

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
        before = len(self.health.alarms.raised)
        self.health.alarms = self.health.alarms.sighted(
            flag, subject, self._fit_to_show(problem), at_once=at_once
        )
        if len(self.health.alarms.raised) > before:
            self.note(problem)

    def _clear(self, flag: Flag, has_ended: Callable[[str], bool]) -> None:
        if self.health.alarms.all:
            self.health.alarms = self.health.alarms.without(flag, has_ended)

    def _obey(self, retry_after: float | None) -> None:
        if retry_after:
            until = time.monotonic() + min(retry_after, _LONGEST_PAUSE)
            self._paused_until = max(self._paused_until, until)
            self.health.resting_until = datetime.now(UTC) + timedelta(seconds=self.pause())


async def watch_rounds(monitors: Sequence[SiteMonitor]) -> None:
    """Log once that rounds have stopped: before this run, or while it goes on."""
    started = datetime.now(UTC)
    if stalled := await _first_stalled(monitors, None):
        last = stalled.health.last_round or started
        log.warning(
            "polling had stopped: %s had its last round at %s",
            stalled.site.source,
            f"{last.astimezone():%Y-%m-%d %H:%M}",
        )
    was_stalled = False
    while True:
        await asyncio.sleep(_WATCH_SECONDS)
        if (stalled := await _first_stalled(monitors, started)) and not was_stalled:
            log.warning("rounds are overdue, starting with %s", stalled.site.source)
        was_stalled = bool(stalled)


async def _first_stalled(
    monitors: Sequence[SiteMonitor], started: datetime | None
) -> SiteMonitor | None:
    for monitor in monitors:
        if monitor.health.is_stalled(monitor.site, datetime.now(UTC), started):
            return monitor
        if monitor.site.cron:  # which is slow to work out
            await asyncio.sleep(0)
    return None
