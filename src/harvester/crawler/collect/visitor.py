"""Trying a link: downloading its page if that is needed, and having it read."""

from __future__ import annotations

from dataclasses import replace
from datetime import UTC, datetime

from harvester.crawler.collect.extraction import Recipe, extract
from harvester.crawler.collect.visit import Trouble, Visit
from harvester.crawler.monitor.health import SiteMonitor
from harvester.crawler.monitor.log import cause
from harvester.crawler.services import Services
from harvester.crawler.sources.listing import Entry, Rules, describe, is_older
from harvester.crawler.store.links import Link
from harvester.errors import HarvesterError, LimitError, NotHTMLError
from harvester.extractors.kinds import PageKind
from harvester.fetch import AddressError, FetchError, InvalidURLError, Response, RobotsError

_HOPELESS = (NotHTMLError, LimitError, RobotsError, AddressError, InvalidURLError)


class _ObstacleError(HarvesterError):
    """The site sent a bot check or the like in place of the page."""


class Visitor:
    def __init__(self, services: Services, monitor: SiteMonitor, rules: Rules) -> None:
        self._services, self._monitor = services, monitor
        self._site = site = monitor.site
        self._recipe = Recipe(
            source=site.source,
            rules=rules,
            selectors=site.selectors,
            extractors=site.extractors,
            folder=services.folder,
            max_image_age=site.max_image_age,
            wants_content=site.fetch == "content",
        )

    async def visit(self, link: Link) -> Visit:
        """Return what the link gives now. A page that fails is a visit with `trouble`."""
        await self._services.workers.turn(backlog=link.first_round)
        if not self._needs_page(link.entry):
            return await self._extract(link.entry, None)
        try:
            return await self._read_page(link)
        except Exception as error:
            trouble = self.trouble(link, error)
        visit = await self._extract(link.entry, None) if link.entry.from_feed else Visit()
        return replace(visit, trouble=trouble)

    def trouble(self, link: Link, error: Exception) -> Trouble:
        """Put an error in plain values, and tell the monitor unless it is a lasting refusal."""
        reason, url = cause(error), link.entry.url
        is_hopeless = isinstance(error, _HOPELESS) and not getattr(error, "transient", False)
        if not is_hopeless:
            names_url = url is None or isinstance(error, FetchError | _ObstacleError)
            problem = reason if names_url else f"{url}: {reason}"
            self._monitor.page_failed(problem, getattr(error, "retry_after", None))
        is_gone = getattr(error, "status", None) in (404, 410)
        return Trouble(getattr(error, "reason", reason), is_hopeless, is_gone)

    def _needs_page(self, entry: Entry) -> bool:
        site = self._site
        if not entry.from_feed or site.fetch == "content":
            return entry.has_page
        is_old = is_older(entry.latest, site.max_image_age, datetime.now(UTC))
        return entry.has_page and site.fetch == "image" and not entry.image and not is_old

    async def _read_page(self, link: Link) -> Visit:
        entry, site = link.entry, self._site
        assert entry.url
        response = await self._services.fetcher.get(
            entry.url, origin=site.url, html_only=True, render=site.render
        )
        if not response.content:
            raise _ObstacleError(f"{response.url}: the reply is empty")
        visit = await self._extract(entry, response)
        if visit.page_kind and visit.page_kind.is_obstacle:
            raise _ObstacleError(f"{response.url}: got {describe(visit.page_kind)}")
        draft = visit.from_feed if visit.was_diverted else visit.from_page or visit.from_feed
        has_text = bool(draft and draft.record.fields["text"])
        if has_text or _should_have_text(link, visit):
            self._monitor.page_read(has_text=has_text)
        return visit

    async def _extract(self, entry: Entry, response: Response | None) -> Visit:
        visit = await self._services.workers.run(extract, entry, response, self._recipe)
        if companies := self._services.companies:
            for draft in visit.drafts:
                draft.record = replace(draft.record, companies=tuple(companies(draft.article)))
        return visit


def _should_have_text(link: Link, visit: Visit) -> bool:
    is_section = visit.page_kind is PageKind.INDEX and (link.first_round or visit.links)
    return link.entry.from_feed or not (link.entry.doubtful or is_section)
