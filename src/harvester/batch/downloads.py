"""Polite, concurrent downloads for blocking code, on an event loop in a thread of their own."""

from __future__ import annotations

import asyncio
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any, Self
from weakref import WeakValueDictionary

from harvester.batch.document import Document
from harvester.batch.inputs import Address
from harvester.fetch import AsyncFetcher, PoliteFetcher
from harvester.plumbing.urls import Url

if TYPE_CHECKING:
    from harvester.batch.pipeline import Pipeline

_PER_HOST = 6
_IN_ALL = 256


class Downloads:
    """Downloads each URL and passes the page on to `extract`."""

    def __init__(self, options: Pipeline, extract: Callable[[Document], Future[Any]]) -> None:
        self._fetcher = AsyncFetcher.like(options.fetcher) if options.fetcher else AsyncFetcher()
        self._polite = PoliteFetcher(self._fetcher, delay=options.delay, robots=options.robots)
        self._render = options.render
        self._extract = extract
        self._hosts: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()
        self._pages = asyncio.Semaphore(_IN_ALL)
        self._tasks: set[asyncio.Task[Any]] = set()
        self._loop = asyncio.new_event_loop()
        self._stopping = asyncio.Event()
        self._thread = threading.Thread(target=self._serve, name="harvester-batch", daemon=True)

    def submit(self, address: Address) -> Future[Any]:
        return asyncio.run_coroutine_threadsafe(self._process(address), self._loop)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._loop.call_soon_threadsafe(self._stopping.set)
        # The garbage collector may close an abandoned run from any thread, or at exit.
        if threading.current_thread() is not self._thread and not sys.is_finalizing():
            self._thread.join()

    def _serve(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._until_stopped())

    async def _until_stopped(self) -> None:
        async with self._fetcher:
            await self._stopping.wait()
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _process(self, address: Address) -> Any:
        task = asyncio.current_task()
        assert task
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        # The host's turn comes first, so that a slow host's queue takes up no shared place.
        # Both are kept until the page is extracted, which bounds the pages in memory.
        host = self._hosts.setdefault(Url.parse(address.url).host, asyncio.Semaphore(_PER_HOST))
        async with host, self._pages:
            response = await self._polite.get(address.url, html_only=True, render=self._render)
            document = Document(
                response.content,
                url=response.url,
                content_type=response.content_type,
                fetched_at=response.fetched_at,
                source=address.source,
            )
            return await asyncio.wrap_future(self._extract(document))
