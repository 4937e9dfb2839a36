"""The dates of feeds and sitemaps, in the publisher's own offset."""

from __future__ import annotations

import re
from contextlib import suppress
from datetime import date, datetime
from email.utils import parsedate_to_datetime

from harvester.plumbing.zones import resolve_timezone

# The standard library drops the zones that it does not know, such as KST or +09:00.
_PLAIN_RFC_822 = re.compile(r"\d{4} [\d:]+( ([+-]\d{4}|GMT|UTC?|Z|[ECMP][SD]T))?$")
_TIME_OF_DAY = re.compile(r"\d:\d\d")
_DAY_AND_MONTH = re.compile(r"(?:([^\W\d]+)\W+)?(\d\d?)[./-](\d\d?)[./-](\d{2,4})")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_EARLIEST_YEAR = 1971  # an unset date is often written as year 1 or 1970


def read_date(text: str | None, zone: str | None = None) -> date | None:
    """Return a day, or a datetime that is naive only if no zone is shown or given."""
    moment = _parse(text.strip()[:64]) if text and text.strip() else None
    if moment is None or moment.year < _EARLIEST_YEAR:
        return None
    if not isinstance(moment, datetime):
        return moment
    local = moment.replace(tzinfo=resolve_timezone(zone))
    # CST is China's too, and IST India's, Ireland's or Israel's: the site's zone says which.
    name = (text or "").split()[-1]
    is_own_zone = name.isalpha() and name == local.tzname()
    return local if moment.tzinfo is None or is_own_zone or name == "IST" else moment


def _parse(text: str) -> date | None:
    if len(text) == 14 and text.isdigit():
        text = f"{text[:8]}T{text[8:]}"
    for read in (date.fromisoformat, datetime.fromisoformat):
        with suppress(ValueError):
            return read(text)
    if _PLAIN_RFC_822.search(text):
        with suppress(ValueError, OverflowError):
            return parsedate_to_datetime(text.replace(" -0000", " +0000"))
    return _parse_loosely(text)


def _parse_loosely(text: str) -> date | None:
    if numbers := _DAY_AND_MONTH.match(text):
        first, second, year = map(int, numbers.groups()[1:])
        if first != second and max(first, second) <= 12 and min(first, second, year) > 0:
            # Day and month could be either way round, unless the weekday tells.
            year += 2000 * (year < 100)
            days = date(year, first, second), date(year, second, first)
            weekday = (numbers[1] or "")[:3].lower()
            fitting = [day for day in days if _WEEKDAYS[day.weekday()] == weekday]
            if len(fitting) != 1:
                return None
            text = f"{fitting[0]}{text[numbers.end() :]}"

    import dateparser

    try:
        moment = dateparser.parse(
            text, settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
        )
    except (ValueError, OverflowError):
        return None
    return moment if moment is None or _TIME_OF_DAY.search(text) else moment.date()
