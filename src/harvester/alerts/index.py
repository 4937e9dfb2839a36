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
        self._config = config
        self._turn = threading.Lock()
        self._closing = threading.Event()
        # Without a watchlist nothing waits for the index, so neither does the poller's start.
        self._opened = Catalogue(config, self._closing) if config.watchlist else None

    @property
    def _catalogue(self) -> Catalogue:
        """This may connect to the store, so use it only in turn."""
        self._opened = self._opened or Catalogue(self._config, self._closing)
        return self._opened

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
        def outdated() -> Sequence[int]:
            return self._catalogue.outdated(with_companies=False, patience=PATIENCE)

        def add(numbers: Sequence[int]) -> None:
            self._catalogue.add(numbers, with_companies=False)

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
        if self._closing.is_set():
            raise HarvesterError("the poller has stopped")
        return await self._in_turn(lambda: self._catalogue.related(keyword, limit))

    async def close(self) -> None:
        if self._closing.is_set():
            return
        self._closing.set()
        closed = self._in_turn(lambda: self._opened.close() if self._opened else None)
        await asyncio.wait([closed], timeout=_CLOSE_SECONDS)

    def _in_turn(self, call: Callable[[], T]) -> asyncio.Future[T]:
        def run() -> T:
            with self._turn:
                return call()

        return in_own_thread(run)
