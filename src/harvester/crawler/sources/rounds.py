"""Polling one site on its schedule, and queueing the links that are new."""

from __future__ import annotations

import asyncio
import time
from datetime import UTC, datetime

import sqlalchemy as sa

from harvester.crawler.collect.collector import Collector
from harvester.crawler.config.schedule import Cron, site_backoff
from harvester.crawler.services import Context, Watch, cause, log
from harvester.crawler.sources.reader import Round, SiteReader
from harvester.crawler.store import links, sites
from harvester.page.page import resolve_timezone


class SitePoller:
    def __init__(self, context: Context, watch: Watch, state: str | None) -> None:
        self._context, self._watch, self._site = context, watch, watch.site
        self._reader = SiteReader(watch.site, context.fetcher, context.pool, state)
        self._collector = Collector(context, watch, self._reader)
        self._cron = Cron(watch.site.cron) if watch.site.cron else None

    async def run(self, *, offset: float, has_pending: bool) -> None:
        """Poll until cancelled, starting after `offset` seconds; or just once."""
        async with asyncio.TaskGroup() as tasks:
            if has_pending:
                self._collector.wake(tasks)
            if self._context.once:
                await self._round(tasks)
                return
            due = time.monotonic() + (self._until_cron(0) if self._cron else offset)
            while True:
                await asyncio.sleep(max(due - time.monotonic(), self._watch.pause()))
                await self._round(tasks)
                due = self._next_due(due)

    def _next_due(self, last_due: float) -> float:
        now, every = time.monotonic(), self._site.every
        failures = self._watch.health.failures
        if self._cron:
            return now + self._until_cron(site_backoff(1.0, failures) if failures else 0)
        earliest = now + (site_backoff(every, failures) - every if failures > 1 else 0)
        # On the same beat as before, however long the round took, so that sites stay spread out.
        return last_due + every * (max(0.0, earliest - last_due) // every + 1)

    def _until_cron(self, at_least: float) -> float:
        assert self._cron
        now = time.time()
        return self._cron.next_after(now + at_least, resolve_timezone(self._site.timezone)) - now

    async def _round(self, tasks: asyncio.TaskGroup) -> None:
        watch, health, reader = self._watch, self._watch.health, self._reader
        is_first = reader.is_new
        if is_first or not watch.counts["polls"]:
            await self._context.pool.turn(backlog=is_first)
        watch.counts["polls"] += 1
        added = links.Added()
        try:
            result = await reader.read()
            if reader.differs(result):
                added = await self._context.store.run(self._save, result, reader.state(result))
        except Exception as error:
            health.failures += 1
            watch.counts["poll_errors"] += 1
            watch.note(cause(error))
            watch.obey_retry_after(error)
            return
        reader.accept(result)
        if health.failures:
            log.info("%s: working again", self._site.source)
        health.failures, health.last_success = 0, datetime.now(UTC)
        health.first_success = health.first_success or health.last_success
        for warning in result.warnings:
            watch.note(warning)
        if is_first or (result.first_round_keys and added.skipped):
            log.info(
                "%s: first round: took the newest %d entries, skipped %d (backfill is %d)",
                *(self._site.source, added.queued, added.skipped, self._site.backfill),
            )
        if added.queued:
            self._collector.wake(tasks)

    def _save(self, connection: sa.Connection, result: Round, state: str) -> links.Added:
        # Together, or a crash in between would mark a listing as read and lose its links.
        site = self._site
        if self._reader.has_new_settings:
            links.forget_rejected(connection, site.key)
        sites.save_state(connection, site.key, state)
        return links.add(connection, site, result.entries, result.first_round_keys, site.backfill)
