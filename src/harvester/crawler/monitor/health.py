"""Saving how each site is doing, for `harvester status`."""

from __future__ import annotations

import asyncio
import itertools
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from harvester.crawler.services import Watch
from harvester.crawler.store import sites
from harvester.crawler.store.database import StoreError
from harvester.crawler.store.threaded import Store

_TICK = 1.0
_TICKS_PER_FULL_SAVE = 30


class HealthLog:
    """Writes a change within a second, but a mere time of success only now and then."""

    def __init__(self, store: Store, watches: Sequence[Watch]) -> None:
        self._store, self._watches = store, watches
        self._saved = {watch.site.key: replace(watch.health) for watch in watches}

    async def run(self) -> None:
        try:
            for tick in itertools.count():
                await asyncio.sleep(_TICK)
                await self._save(every_change=tick % _TICKS_PER_FULL_SAVE == 0)
        finally:
            await self._save(every_change=True)

    async def _save(self, *, every_change: bool) -> None:
        changed = {}
        for watch in self._watches:
            now, saved = watch.health, self._saved[watch.site.key]
            if _gist(now) != _gist(saved) or (every_change and now != saved):
                changed[watch.site.key] = replace(now)
        if changed:
            with suppress(StoreError):  # the sites report it, and the next tick tries again
                await self._store.run(sites.save_health, changed)
                self._saved |= changed


def _gist(health: sites.Health) -> object:
    return health.first_success, health.last_error_at, health.failures, health.textless
