"""Keeping the catalogue up to date while the poller runs."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable, Sequence
from typing import TypeVar

from harvester.alerts.catalogue import Catalogue
from harvester.alerts.related import Ranking
from harvester.crawler import Config, Output, Record
from harvester.errors import HarvesterError
from harvester.plumbing.threads import in_own_thread

T = TypeVar("T")

_CLOSE_SECONDS = 2  # a store that has stopped answering must not hold up the stop


class Indexer(Output):
    """An output that indexes each new article, so that a search finds its work done."""

    name = "related"

    def __init__(self, config: Config) -> None:
        self._catalogue = Catalogue(config)
        self._turn = threading.Lock()

    async def send(self, records: Sequence[Record]) -> None:
        numbers = [record.seq for record in records]
        await self._in_turn(lambda: self._catalogue.add(numbers))

    async def related(self, keyword: str, limit: int) -> Ranking:
        """Do as `Catalogue.related`, without blocking the event loop."""
        if self._catalogue.interrupted.is_set():
            raise HarvesterError("the poller has stopped")
        return await self._in_turn(lambda: self._catalogue.related(keyword, limit))

    async def close(self) -> None:
        self._catalogue.interrupted.set()
        await asyncio.wait([self._in_turn(self._catalogue.close)], timeout=_CLOSE_SECONDS)

    def _in_turn(self, call: Callable[[], T]) -> asyncio.Future[T]:
        def run() -> T:
            with self._turn:
                return call()

        return in_own_thread(run)
