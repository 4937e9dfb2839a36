"""Working off one site's queue of links: download, extract, store."""

from __future__ import annotations

import asyncio
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from harvester.crawler.collect.extraction import Extracted, Recipe, extract
from harvester.crawler.collect.outcomes import record_outcome
from harvester.crawler.config.schedule import page_backoff
from harvester.crawler.services import Context, Watch, cause, wait
from harvester.crawler.sources.listing import Entry, describe, is_older
from harvester.crawler.sources.reader import SiteReader
from harvester.crawler.store import links, sites
from harvester.crawler.store.database import StoreError
from harvester.crawler.store.links import Link, State
from harvester.errors import HarvesterError, LimitError, NotHTMLError
from harvester.extractors.kinds import PageKind
from harvester.fetch import AddressError, FetchError, InvalidURLError, Response, RobotsError

_AT_ONCE = 4
_MAX_ATTEMPTS = 30  # about a day
_MAX_ATTEMPTS_IF_GONE = 8  # about an hour: a link may go up before its page does
_STORE_RETRY_SECONDS = 2.0
_HOPELESS = (NotHTMLError, LimitError, RobotsError, AddressError, InvalidURLError)


class _ObstacleError(HarvesterError):
    """The site sent a bot check or the like in place of the page."""


class Collector:
    """Has a task only while its site has links pending."""

    def __init__(self, context: Context, watch: Watch, reader: SiteReader) -> None:
        self._context, self._watch, self._reader = context, watch, reader
        self._site = site = watch.site
        self._recipe = Recipe(
            rules=reader.rules,
            selectors=site.selectors,
            extractors=site.extractors,
            folder=context.folder,
            max_image_age=site.max_image_age,
            feed_is_body=False,
        )
        self._changed = asyncio.Event()
        self._busy: set[str] = set()
        self._running = False

    def wake(self, tasks: asyncio.TaskGroup) -> None:
        """Say that links were queued."""
        self._changed.set()
        if not self._running:
            self._running = True
            tasks.create_task(self._drain(tasks))

    async def _drain(self, tasks: asyncio.TaskGroup) -> None:
        while True:
            self._changed.clear()
            seconds = await self._start_due_links(tasks)
            if self._context.once:
                seconds = None  # what has to wait is left to the next run
            if seconds is None and not self._busy and not self._changed.is_set():
                self._running = False
                return
            await wait(self._changed, seconds)

    async def _start_due_links(self, tasks: asyncio.TaskGroup) -> float | None:
        """Return the seconds until another link is due, if any is waiting."""
        if pause := self._watch.pause():
            return pause
        if not (room := _AT_ONCE - len(self._busy)):
            return None
        try:
            store, busy = self._context.store, list(self._busy)
            due, next_due = await store.run(links.due, self._site.key, room, busy)
        except StoreError as error:
            self._failed(error)
            return _STORE_RETRY_SECONDS
        for link in due:
            self._busy.add(link.entry.key)
            tasks.create_task(self._handle(link))
        return (next_due - datetime.now(UTC)).total_seconds() if next_due else None

    async def _handle(self, link: Link) -> None:
        try:
            try:
                await self._collect(link)
            except Exception as error:
                await self._after_failure(link, error)
        except StoreError as error:  # the link is still pending
            self._failed(error)
            await asyncio.sleep(_STORE_RETRY_SECONDS)
            if self._context.once:
                raise
        finally:
            self._busy.discard(link.entry.key)
            self._changed.set()

    async def _collect(self, link: Link) -> None:
        entry, response = link.entry, None
        await self._context.pool.turn(backlog=link.first_round)
        if self._needs_page(entry):
            assert entry.url
            response = await self._context.fetcher.get(
                entry.url, origin=self._site.url, html_only=True, render=self._site.render
            )
            if not response.content:
                raise _ObstacleError(f"{response.url}: the reply is empty")
        found = await self._extract(entry, response)
        if response and found.page_kind and found.page_kind.is_obstacle:
            raise _ObstacleError(f"{response.url}: got {describe(found.page_kind)}")
        if response:
            self._count_text(link, found)
        await self._store(link, found)

    def _needs_page(self, entry: Entry) -> bool:
        fetch = self._site.fetch
        if not entry.from_feed or fetch == "content":
            return entry.has_page
        wants_image = not entry.image and not is_older(entry.latest, self._site.max_image_age)
        return entry.has_page and fetch == "image" and wants_image

    async def _extract(self, entry: Entry, response: Response | None) -> Extracted:
        recipe = self._recipe
        if entry.from_feed and (self._site.fetch != "content" or not entry.has_page):
            recipe = replace(recipe, feed_is_body=True)
        return await self._context.pool.run(extract, entry, response, recipe)

    def _count_text(self, link: Link, found: Extracted) -> None:
        """Keep count of pages without text, the sign of a redesign or a paywall."""
        health, entry = self._watch.health, link.entry
        if found.fields.get("text"):
            health.textless = 0
        elif entry.from_feed or not entry.doubtful:
            is_section = found.page_kind is PageKind.INDEX and not entry.from_feed
            health.textless += not (is_section and (link.first_round or found.links))

    async def _after_failure(self, link: Link, error: Exception) -> None:
        site, store, reason = self._site, self._context.store, cause(error)
        is_hopeless = isinstance(error, _HOPELESS) and not getattr(error, "transient", False)
        if not is_hopeless:
            self._failed(error, link.entry.url)
        # The feed can stand in for a page, but not for a store that is down.
        is_spent = link.attempts >= site.retries and not isinstance(error, StoreError)
        if link.entry.from_feed and (is_hopeless or is_spent):
            try:
                return await self._store(link, await self._extract(link.entry, None))
            except Exception as second_error:
                self._failed(second_error, link.entry.url)
                is_hopeless = False
        is_gone = getattr(error, "status", None) in (404, 410) and not link.entry.from_feed
        if is_hopeless or link.attempts + 1 >= (
            _MAX_ATTEMPTS_IF_GONE if is_gone else _MAX_ATTEMPTS
        ):
            state = State.REJECTED if is_hopeless else State.FAILED
            await store.run(links.finish, link, state, getattr(error, "reason", reason))
            self._watch.counts[state] += 1
        else:
            delay = timedelta(seconds=page_backoff(site.every, link.attempts + 1))
            await store.run(links.postpone, link, reason, datetime.now(UTC) + delay)
        return None

    def _failed(self, error: Exception, url: str | None = None) -> None:
        names_url = url is None or isinstance(error, FetchError | _ObstacleError)
        self._watch.counts["page_errors"] += 1
        self._watch.note(cause(error) if names_url else f"{url}: {cause(error)}")
        self._watch.obey_retry_after(error)

    async def _store(self, link: Link, found: Extracted) -> None:
        context, entry = self._context, link.entry
        if found.links and found.page_kind is PageKind.INDEX and entry.url:
            self._reader.add_section(entry.url, entry.depth + 1)
            await context.store.run(sites.save_state, self._site.key, self._reader.state())
        state = await record_outcome(context, self._site, link, found)
        if state is State.PENDING:
            alone = await self._extract(entry, None)
            state = await record_outcome(context, self._site, link, alone)
        self._watch.counts[state] += 1
