"""The dates of feeds and sitemaps, in the publisher's own offset."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import date, datetime
from email.utils import parsedate_to_datetime

from harvester.page import resolve_timezone

# The standard library drops the zones that it does not know, such as KST or +09:00.
_PLAIN_RFC_822 = re.compile(r"\d{4} [\d:]+( ([+-]\d{4}|GMT|UTC?|Z|[ECMP][SD]T))?$")
_TIME_OF_DAY = re.compile(r"\d:\d\d")
_EARLIEST_YEAR = 1971  # an unset date is often written as year 1 or 1970


def read_date(text: str | None, zone: str | None = None) -> date | None:
    """Return a day, or a datetime that is naive only if no zone is shown or given."""
    moment = _parse(text.strip()[:64]) if text and text.strip() else None
    if moment is None or moment.year < _EARLIEST_YEAR:
        return None
    if isinstance(moment, datetime) and moment.tzinfo is None:
        return moment.replace(tzinfo=resolve_timezone(zone))
    return moment


def _parse(text: str) -> date | None:
    for read in (date.fromisoformat, datetime.fromisoformat):
        with suppress(ValueError):
            return read(text)
    if _PLAIN_RFC_822.search(text):
        with suppress(ValueError, OverflowError):
            return parsedate_to_datetime(text.replace(" -0000", " +0000"))
    return _parse_loosely(text)


def _parse_loosely(text: str) -> date | None:
    numbers = re.match(r"(\d\d?)[./-](\d\d?)[./-]\d", text)
    if numbers and int(numbers[1]) != int(numbers[2]) and max(map(int, numbers.groups())) <= 12:
        return None  # day and month could be either way round

    import dateparser

    try:
        moment = dateparser.parse(
            text, settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
        )
    except (ValueError, OverflowError):
        return None
    return moment if moment is None or _TIME_OF_DAY.search(text) else moment.date()
