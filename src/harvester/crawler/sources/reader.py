"""One round over a site's listings: its own URL, and the feeds and pages that it leads to."""

from __future__ import annotations

import hashlib
import json
import math
import time
from collections import deque
from collections.abc import Iterable
from dataclasses import asdict, astuple, dataclass, field, replace
from typing import Any

from harvester.crawler.config.schedule import site_backoff
from harvester.crawler.config.settings import Site
from harvester.crawler.sources.index_pages import MAX_SECTIONS
from harvester.crawler.sources.listing import Child, Entry, Kind, Listing, ListingError, Rules
from harvester.crawler.sources.parse import MAX_LISTING_BYTES, parse_changes
from harvester.crawler.store.keys import digest
from harvester.errors import HarvesterError
from harvester.fetch import FetchError, PoliteFetcher, Response
from harvester.plumbing.workers import Workers

_MAX_LISTINGS = 100
_ARCHIVE_ENTRIES = 500


@dataclass(slots=True)
class _Known:
    """What is remembered of one listing, so that an unchanged one costs no parsing."""

    first_round: bool
    kind: str | None = None
    validators: dict[str, str] = field(default_factory=dict)
    content_hash: str | None = field(default=None, compare=False)
    settled: str | None = None
    children: list[Child] = field(default_factory=list)
    seen: bytes = field(default=b"", compare=False)  # not saved: the store has every link


@dataclass(slots=True)
class Round:
    """The entries that may be new, newest first."""

    entries: list[Entry] = field(default_factory=list)
    first_round_keys: set[str] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)
    known: dict[str, _Known] = field(default_factory=dict)


class SiteReader:
    """Reads a site's listings. A round changes nothing until it is passed to `accept`."""

    def __init__(
        self, site: Site, fetcher: PoliteFetcher, workers: Workers, state: str | None = None
    ) -> None:
        self._site, self._fetcher, self._workers = site, fetcher, workers
        self.rules = Rules(
            links=site.links,
            include=site.include,
            exclude=site.exclude,
            depth=site.depth,
            timezone=site.timezone,
        )
        self._fingerprint = digest(
            repr((astuple(self.rules), site.render, site.selectors, site.extractors))
        )
        self.has_new_settings = False
        self._known: dict[str, _Known] = {}
        self._sections: list[Child] = []
        self._failing: dict[str, tuple[int, float]] = {}  # URL: failures, time of the next try
        if state:
            self._restore(json.loads(state))

    @property
    def is_new(self) -> bool:
        """Whether the site has yet to have its first round."""
        return not self._known

    async def read(self) -> Round:
        """Raise a HarvesterError if the site's own URL fails; other listings only warn."""
        result = Round()
        listings = []
        # The site's own URL goes by "", which keeps any password in it out of the store.
        queue = deque([(Child("", 1), self.is_new), *((child, False) for child in self._sections)])
        while queue and len(result.known) < _MAX_LISTINGS:
            child, inherited = queue.popleft()
            if child.url in result.known:
                continue
            before = self._known.get(child.url) or _Known(first_round=inherited)
            after, listing = await self._read_or_warn(child, before, result.warnings)
            result.known[child.url] = after
            queue.extend((each, before.first_round) for each in after.children)
            if listing:
                listings.append(listing)
                if before.first_round or (not before.kind and _is_archive(listing)):
                    result.first_round_keys.update(entry.key for entry in listing.entries)
        result.entries = newest_first(listings)
        return result

    def differs(self, result: Round) -> bool:
        """Tell whether a round has anything for the store. A changed advert or clock has not."""
        return bool(result.entries) or result.known != self._known

    def accept(self, result: Round) -> None:
        """Remember a round, once its entries are safe in the store."""
        self._known, self.has_new_settings = result.known, False
        self._failing = {url: each for url, each in self._failing.items() if url in self._known}

    def add_section(self, url: str, depth: int) -> None:
        """From now on read a linked page too, as it proved to be an index."""
        if len(self._sections) < MAX_SECTIONS and Child(url, depth) not in self._sections:
            self._sections.append(Child(url, depth))

    def state(self, result: Round | None = None) -> str:
        """Return what a later run needs to go on from here, or from after `result`."""
        known = result.known if result else self._known
        return json.dumps(
            {
                "rules": self._fingerprint,
                "listings": {url: asdict(each) | {"seen": None} for url, each in known.items()},
                "sections": [asdict(child) for child in self._sections],
            }
        )

    def _restore(self, state: dict[str, Any]) -> None:
        sections = [Child(**child) for child in state["sections"]]
        self._sections = [
            child
            for child in sections
            if child.depth <= self.rules.depth and not self.rules.excludes(child.url)
        ]
        if state["rules"] != self._fingerprint:  # other rules find other links in the same pages
            self._known, self.has_new_settings = {"": _Known(first_round=False)}, True
            return
        for url, saved in state["listings"].items():
            children = [Child(**child) for child in saved["children"]]
            self._known[url] = _Known(**saved | {"children": children, "seen": b""})

    async def _read_or_warn(
        self, child: Child, before: _Known, warnings: list[str]
    ) -> tuple[_Known, Listing | None]:
        failures, next_try = self._failing.get(child.url, (0, 0.0))
        if next_try > time.monotonic() or (child.settled and child.settled == before.settled):
            return before, None
        try:
            after, listing = await self._read_one(child, before)
        except HarvesterError as error:
            if not child.url:
                raise
            wait = site_backoff(self._site.every, failures + 1)
            self._failing[child.url] = (failures + 1, time.monotonic() + wait)
            warnings += [] if failures else [str(error)]
            return before, None
        self._failing.pop(child.url, None)
        if listing and listing.warning:
            warnings.append(listing.warning)
        return after, listing

    async def _read_one(self, child: Child, before: _Known) -> tuple[_Known, Listing | None]:
        # A shell stays the same while its scripts draw new links, so its validators say nothing.
        render = self._site.render and before.kind in (None, Kind.INDEX)
        response = await self._fetcher.get(
            child.url or self._site.url,
            origin=self._site.url if child.url else None,
            headers=None if render else before.validators,
            render=render,
            max_bytes=MAX_LISTING_BYTES,
        )
        after = replace(before, first_round=False, settled=child.settled)
        if response.not_modified:
            return after, None
        after.validators = _validators(response)
        after.content_hash = hashlib.sha1(response.content, usedforsecurity=False).hexdigest()
        if after.content_hash == before.content_hash:
            return after, None
        try:
            listing, after.seen = await self._workers.run(
                parse_changes, response, self.rules, child.depth, before.seen
            )
        except FetchError:
            raise
        except Exception as error:
            raise ListingError(f"{response.url}: {error}") from error
        after.kind, after.children = listing.kind, listing.children
        return after, listing


def _validators(response: Response) -> dict[str, str]:
    names = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
    headers = response.headers
    if headers.get("last-modified") == headers.get("date") and "etag" not in headers:
        return {}  # the page may yet change within that same second
    return {ask: value for name, ask in names.items() if (value := headers.get(name))}


def _is_archive(listing: Listing) -> bool:
    """Tell whether a listing that was not seen before is mostly of the past, and not news."""
    week_ago = time.time() - 7 * 86400
    return sum((entry.latest or 0) < week_ago for entry in listing.entries) > _ARCHIVE_ENTRIES


def newest_first(listings: Iterable[Listing]) -> list[Entry]:
    """Merge listings, preferring what a feed says of a link. Undated links keep their place."""
    listings = list(listings)
    best: dict[str, Entry] = {}
    for entry in (entry for listing in listings for entry in listing.entries):
        rival = best.setdefault(entry.key, entry)
        if (entry.from_feed, bool(entry.published)) > (rival.from_feed, bool(rival.published)):
            best[entry.key] = entry
    times: dict[str, float] = {}
    for listing in listings:
        above = math.inf
        for entry in listing.entries:
            above = best[entry.key].latest or above
            times.setdefault(entry.key, above)
    return sorted(best.values(), key=lambda entry: (entry.doubtful, -times[entry.key]))
