"""The store, as asyncio code uses it."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Concatenate, ParamSpec, Self, TypeVar

import sqlalchemy as sa

from harvester.crawler.store.database import StoreError, open_store, transaction

P = ParamSpec("P")
T = TypeVar("T")


class Store:
    """Runs transactions one after another, in a thread of their own."""

    _engine: sa.Engine

    def __init__(self, url: str) -> None:
        self._url = url
        self.waiting = 0  # transactions not yet finished
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="harvester-store")

    async def __aenter__(self) -> Self:
        self._engine = await asyncio.wrap_future(self._thread.submit(open_store, self._url))
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        closed = self._thread.submit(self._engine.dispose)
        self._thread.shutdown(wait=False)
        await asyncio.wrap_future(closed)

    async def run(
        self,
        work: Callable[Concatenate[sa.Connection, P], T],
        /,
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T:
        """Call `work(connection, ...)` in a transaction, or raise StoreError."""

        def attempt() -> T:
            with transaction(self._engine) as connection:
                return work(connection, *args, **kwargs)

        self.waiting += 1
        try:
            return await asyncio.wrap_future(self._thread.submit(_twice, attempt))
        finally:
            self.waiting -= 1


def _twice(attempt: Callable[[], T]) -> T:
    # Another poller may have written the same key a moment ago. The second try sees its row.
    with suppress(StoreError):
        return attempt()
    return attempt()
