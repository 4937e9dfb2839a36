"""What the parts of a running poller share."""

from __future__ import annotations

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from harvester.article import Article
from harvester.crawler.config.settings import Site
from harvester.crawler.paced_workers import Pool
from harvester.crawler.store.sites import Health
from harvester.crawler.store.threaded import Store
from harvester.errors import HarvesterError
from harvester.fetch import PoliteFetcher

Matcher = Callable[[Article], Sequence[str]]

log = logging.getLogger("harvester.crawler")


@dataclass(frozen=True, kw_only=True)
class Context:
    identity: str
    once: bool
    folder: Path | None
    store: Store
    fetcher: PoliteFetcher
    pool: Pool
    companies: Matcher | None
    outputs: Sequence[str]
    on_stored: Callable[[str, Article], None]


@dataclass(slots=True)
class Watch:
    """What a running poller has seen of one site."""

    site: Site
    health: Health
    counts: Counter[str] = field(default_factory=Counter)  # since the start
    paused_until: float = 0.0  # on the monotonic clock

    def note(self, problem: str) -> None:
        """Show a problem in `status`, and log it unless it is the same as the last."""
        problem = "".join(filter(str.isprintable, " ".join(problem.split())))[:1000]
        if problem != self.health.last_error or not self.counts["notes"]:
            log.warning("%s: %s", self.site.source, problem)
        self.counts["notes"] += 1
        self.health.last_error, self.health.last_error_at = problem, datetime.now(UTC)

    def obey_retry_after(self, error: Exception) -> None:
        if seconds := getattr(error, "retry_after", None):
            self.paused_until = max(self.paused_until, time.monotonic() + min(seconds, 3600))

    def pause(self) -> float:
        """Return the seconds that the site has asked us to stay away."""
        return max(0.0, self.paused_until - time.monotonic())


def cause(error: Exception) -> str:
    """Word an error for a log or for `status`."""
    if isinstance(error, HarvesterError | OSError):
        return str(error)
    log.debug("unexpected error", exc_info=error)
    return f"{type(error).__name__}: {error}"


async def wait(event: asyncio.Event, seconds: float | None) -> None:
    """Wait for an event, but no longer than `seconds`."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
