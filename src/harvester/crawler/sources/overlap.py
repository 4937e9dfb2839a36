"""Whether a listing still reaches back to what it held when it was last read."""

from __future__ import annotations

import zlib
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from harvester.crawler.sources.listing import Entry, Listing

_REMEMBERED = 40
_FEWEST = 2  # a list of one can never overlap

# Two checksums of an entry, of which either is enough to know it by: links and headlines change.
Trace = Sequence[int]


def remembered(before: list[Trace], listing: Listing, missing: set[int]) -> list[Trace]:
    """Return what to remember of the top of a listing, which lacks the checksums `missing`.

    Those are kept, after an empty trace. If this page only stands in for the listing, its return
    must not look like a gap, or its whole archive would be delivered as news.
    """
    now = _top(listing)
    if now == before[: len(now)]:
        return before
    lost = [trace for trace in before if trace and missing.issuperset(trace)]
    return [*now, [], *lost[:_REMEMBERED]] if lost else now


def awaited(before: Sequence[Trace], listing: Listing) -> set[int]:
    """Return the checksums that a next page must have to close a gap; none if there is no gap."""
    now, last = _top(listing), list(takewhile(bool, before))
    # Pinned notices stay at the top while all below them scrolls away.
    pinned = len(
        list(takewhile(lambda pair: {*pair[0]} & {*pair[1]}, zip(last, now, strict=False)))
    )
    if min(len(last) - pinned, len(now) - pinned + 1) < _FEWEST + bool(pinned):
        return set()
    wanted = {checksum for trace in before[pinned:] for checksum in trace}
    is_there = any(wanted.intersection(trace) for trace in _traces(listing.entries))
    return set() if is_there else wanted


def newer_than(wanted: set[int], listing: Listing) -> list[Entry]:
    """Return a next page's main list, up to where the last round began."""
    pairs = zip(listing.main, _traces(listing.main), strict=True)
    return [entry for entry, _ in takewhile(lambda pair: wanted.isdisjoint(pair[1]), pairs)]


def _top(listing: Listing) -> list[Trace]:
    return _traces(listing.main[:_REMEMBERED])


def _traces(entries: Sequence[Entry]) -> list[Trace]:
    names = [entry.guid or entry.title for entry in entries]
    counts = Counter(names)
    return [
        [_checksum(entry.key), _checksum(name if name and counts[name] == 1 else entry.key)]
        for entry, name in zip(entries, names, strict=True)
    ]


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))
