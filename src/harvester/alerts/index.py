"""Keeping the catalogue up to date while the poller runs."""

from __future__ import annotations

import asyncio
import threading
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

from harvester.alerts.catalogue import Catalogue
from harvester.alerts.related import Ranking
from harvester.crawler import Config, Output, Record
from harvester.crawler.store.database import PATIENCE, StoreError
from harvester.errors import HarvesterError
from harvester.plumbing.threads import in_own_thread

T = TypeVar("T")

_CLOSE_SECONDS = 2  # a store that has stopped answering must not hold up the stop
_ROUND_SECONDS = 20.0
_SLICE = 100
_REST_PER_WORK = 4


class Indexer(Output):
    """An output that indexes each new article, so that a search finds its work done."""

    name = "related"

    def __init__(self, config: Config) -> None:
        self._catalogue = Catalogue(config)
        self._turn = threading.Lock()

    async def send(self, records: Sequence[Record]) -> None:
        numbers = [record.seq for record in records]
        await self._in_turn(lambda: self._catalogue.add(numbers))

    async def beside(self, polling: Awaitable[None]) -> None:
        """Await a poller's run, and meanwhile index what `send` does not get. Then close."""
        indexing = asyncio.create_task(self._keep_up())
        try:
            await polling
        finally:
            indexing.cancel()
            await self.close()

    async def _keep_up(self) -> None:
        outdated = partial(self._catalogue.outdated, with_companies=False, patience=PATIENCE)
        add = partial(self._catalogue.add, with_companies=False)
        while True:
            await asyncio.sleep(_ROUND_SECONDS)
            with suppress(StoreError):  # the poller reports it, and a search can do without
                numbers = await self._at_leisure(outdated)
                for start in range(0, len(numbers), _SLICE):
                    await self._at_leisure(partial(add, numbers[start : start + _SLICE]))

    async def _at_leisure(self, call: Callable[[], T]) -> T:
        began = time.monotonic()
        result = await self._in_turn(call)
        await asyncio.sleep((time.monotonic() - began) * _REST_PER_WORK)
        return result

    async def related(self, keyword: str, limit: int) -> Ranking:
        """Do as `Catalogue.related`, without blocking the event loop."""
        if self._catalogue.interrupted.is_set():
            raise HarvesterError("the poller has stopped")
        return await self._in_turn(lambda: self._catalogue.related(keyword, limit))

    async def close(self) -> None:
        if self._catalogue.interrupted.is_set():
            return
        self._catalogue.interrupted.set()
        await asyncio.wait([self._in_turn(self._catalogue.close)], timeout=_CLOSE_SECONDS)

    def _in_turn(self, call: Callable[[], T]) -> asyncio.Future[T]:
        def run() -> T:
            with self._turn:
                return call()

        return in_own_thread(run)
