"""A feed lists a known link again: is that a new entry?

Guids, titles and dates are all edited, reused or made up anew for each request. So a change in
them only earns the link another look, and what it then gives decides.
"""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Protocol

from harvester.crawler.sources.listing import Entry
from harvester.crawler.store.keys import digest, url_key

_GUID, _TITLE, _DATE = slice(0, 10), slice(10, 20), slice(20, 30)
_PAUSE = timedelta(hours=1)


class Earlier(Protocol):
    """A row of `links` with the same link."""

    state: str
    found_at: datetime
    article: str | None
    marks: str | None  # None if no feed has listed it, or only in a store of schema 1


def marks(entry: Entry) -> str:
    parts = entry.guid, entry.title, entry.published and entry.latest
    return "".join(digest(str(each))[:10] for each in parts)


def is_later(entry: Entry, row: Earlier) -> bool:
    """Whether an entry was surely published after its link had given an article."""
    return row.state == "stored" and _is_dated_after(entry, row)


def _is_dated_after(entry: Entry, row: Earlier) -> bool:
    is_exact = _has_time(entry) and datetime.fromisoformat(entry.published or "").tzinfo
    slack = timedelta(0) if is_exact else timedelta(days=2)
    return (entry.latest or 0) > (row.found_at + slack).timestamp()


def start_of(entry: Entry, earlier: Sequence[Earlier], now: datetime) -> datetime | None:
    """Return when to look at the link again, or None if the entry is one of the earlier ones."""
    if not entry.from_feed or any(_is_same(entry, row) for row in earlier):
        return None
    title = marks(entry)[_TITLE]
    namesakes = [row for row in earlier if row.marks and row.marks[_TITLE] == title]
    if any(row.state == "pending" and not row.article for row in namesakes):
        return None  # that look is still to come
    if any(row.state == "skipped" and not _is_dated_after(entry, row) for row in namesakes):
        return None  # or an unstable guid would undo `backfill`
    # A feed that changes with every request costs one look an hour.
    in_vain = [row.found_at for row in namesakes if row.state == "duplicate"]
    return now + _PAUSE if any(now - each < 2 * _PAUSE for each in in_vain) else now


def is_retitled(entry: Entry, earlier: Sequence[Earlier]) -> bool:
    """Where an earlier title is not known, it may be the same."""
    return all(row.marks and row.marks[_TITLE] != marks(entry)[_TITLE] for row in earlier)


def displaces(entry: Entry, row: Earlier) -> bool:
    """Whether a link has gone to another story while an earlier entry still wants its page."""
    if row.state != "pending" or not row.marks:
        return False
    guid, title = (marks(entry)[part] == row.marks[part] for part in (_GUID, _TITLE))
    return not title and not (guid and has_own_guid(entry))


def _is_same(entry: Entry, row: Earlier) -> bool:
    if not row.marks:
        return not is_later(entry, row)
    new = marks(entry)
    guid, title, date = (new[part] == row.marks[part] for part in (_GUID, _TITLE, _DATE))
    if _has_time(entry) and date:
        return title or (guid and entry.guid is not None)
    return guid and title and (date or has_own_guid(entry))


def has_own_guid(entry: Entry) -> bool:
    """A guid that is just the link is reused along with it."""
    return entry.guid is not None and url_key(entry.guid) != entry.key


def _has_time(entry: Entry) -> bool:
    return "T" in (entry.published or "")
