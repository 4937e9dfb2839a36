"""Polite, concurrent downloads for blocking code, on an event loop in a thread of their own."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any
from weakref import WeakValueDictionary

from harvester.batch.inputs import Address
from harvester.batch.job import Download
from harvester.errors import HarvesterError
from harvester.fetch import AsyncFetcher, Fetcher, PoliteFetcher
from harvester.joining import Story
from harvester.page.document import Document
from harvester.plumbing.threads import LoopThread
from harvester.plumbing.urls import Url

_PER_HOST = 6
_IN_ALL = 256


class Downloads:
    """Downloads each URL and passes the page on to `extract`, which may ask for the next."""

    def __init__(
        self,
        extract: Callable[[Download], Future[Any]],
        like: Fetcher | AsyncFetcher | None,
        *,
        delay: float,
        robots: bool,
        render: bool,
    ) -> None:
        self._fetcher = AsyncFetcher.like(like) if like else AsyncFetcher()
        self._polite = PoliteFetcher(self._fetcher, delay=delay, robots=robots)
        self._render = render
        self._extract = extract
        self._hosts: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()
        self._pages = asyncio.Semaphore(_IN_ALL)
        self._tasks: set[asyncio.Task[Any]] = set()
        self._thread = LoopThread("harvester-batch", self._clean_up)

    def submit(self, address: Address) -> Future[Any]:
        return self._thread.submit(self._process(address))

    def close(self) -> None:
        self._thread.stop()

    async def _clean_up(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._fetcher.aclose()

    async def _process(self, address: Address) -> Any:
        task = asyncio.current_task()
        assert task
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        # The host's turn comes first, so that a slow host's queue takes up no shared place.
        # Both are kept until the page is extracted, which bounds the pages in memory.
        host = self._hosts.setdefault(Url.parse(address.url).host, asyncio.Semaphore(_PER_HOST))
        async with host, self._pages:
            response = await self._polite.get(
                address.url, html_only=True, or_pdf=True, render=self._render
            )
            document = response.to_document().updated(source=address.source)
            result = await asyncio.wrap_future(self._extract(Download(document)))
            first = document.updated(content=b"")
            while isinstance(result, Story):
                download = await self._further(first, result, address)
                result = await asyncio.wrap_future(self._extract(download))
            return result

    async def _further(self, first: Document, story: Story, address: Address) -> Download:
        assert story.wanted
        try:
            response = await self._polite.get(
                story.wanted, origin=address.url, html_only=True, render=self._render
            )
        except HarvesterError as error:
            return Download(first, story.stopped(error))
        return Download(first, story, response.to_document())
