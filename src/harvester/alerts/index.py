"""Keeping the catalogue up to date while the poller runs."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from harvester.alerts.catalogue import Catalogue
from harvester.alerts.related import Ranking
from harvester.crawler import Config, Output, Record
from harvester.errors import HarvesterError


class Indexer(Output):
    """An output that indexes each new article, so that `related` finds its work done."""

    name = "related"

    def __init__(self, config: Config) -> None:
        self._catalogue = Catalogue(config)
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="harvester-index")

    async def send(self, records: Sequence[Record]) -> None:
        numbers = [record.seq for record in records]
        await asyncio.wrap_future(self._thread.submit(self._catalogue.add, numbers))

    async def related(self, keyword: str, limit: int) -> Ranking:
        """Do as `Catalogue.related`, without blocking the event loop."""
        if self._catalogue.interrupted.is_set():
            raise HarvesterError("the poller has stopped")
        ranking = self._thread.submit(self._catalogue.related, keyword, limit)
        return await asyncio.wrap_future(ranking)

    async def close(self) -> None:
        self._catalogue.interrupted.set()
        await asyncio.to_thread(self._thread.shutdown)
        self._catalogue.close()
