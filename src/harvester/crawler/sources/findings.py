"""What a round found, and what is remembered of each listing for the next."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from harvester.crawler.sources.listing import Child, Entry, Listing
from harvester.crawler.sources.overlap import Trace


@dataclass(slots=True)
class Known:
    """What is remembered of one listing, so that an unchanged one costs no parsing."""

    first_round: bool
    kind: str | None = None
    validators: dict[str, str] = field(default_factory=dict)
    content_hash: str | None = field(default=None, compare=False)
    settled: str | None = None
    children: list[Child] = field(default_factory=list)
    seen: bytes = field(default=b"", compare=False)  # not saved: the store has every link
    top: list[Trace] = field(default_factory=list, compare=False)
    gap_tries: int = 0  # rounds in a row in which a next page failed

    def unread(self) -> Known:
        """Have the listing parsed next time even if it is unchanged."""
        return replace(self, validators={}, content_hash=None, settled=None)


@dataclass(slots=True)
class Round:
    """The entries that may be new, newest first."""

    entries: list[Entry] = field(default_factory=list)
    first_round_keys: set[str] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)
    flaws: dict[str, str | None] = field(default_factory=dict)  # of each listing that was parsed
    gaps: list[str] = field(default_factory=list)
    has_overlap: bool = False  # a listing has moved on, and left no gap
    is_selector_matched: bool | None = None
    known: dict[str, Known] = field(default_factory=dict)
    owed: list[Child] = field(default_factory=list)  # parts that the backfill has yet to get

    @property
    def listings(self) -> set[str]:
        """The listings that the site has now."""
        return {*self.known, *self.flaws, *(child.url for child in self.owed)}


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
