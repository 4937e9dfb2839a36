"""The day in an address, such as /2024/06/04/ or story-20240604.html."""

from __future__ import annotations

import re
from datetime import date

from harvester.dates.calendars import gregorian_day
from harvester.dates.spellings import Mention
from harvester.dates.vocabulary import month_number

_DAY = re.compile(
    r"[/_-]((?:19|20)\d\d)(?:(?:/(\d\d?|[a-z]{3})/|(?<=/\d{4})-(?!\d\d-\d\d)(\d\d?)-)(\d\d?)(?:/|$)"
    r"|(?:[_-](\d\d)[_-]|[/-]?(\d\d)/?(?=\d\d/)|(\d\d))(\d\d)(?=[/_.-]|$))"
)


def url_mention(url: str) -> Mention | None:
    """Return what reads as a day in an address, though 20240604 may also be a serial number."""
    url = url[:500].partition("?")[0]
    if match := _DAY.search(url):
        year, month, day = filter(None, match.groups())
        number = int(month) if month.isdecimal() else month_number(month, "en")
        if number and (moment := gregorian_day(int(year), number, int(day))):
            return Mention(moment, match[0][1:], url[: match.start()], url[match.end() :])
    return None


def day_in_url(url: str) -> date | None:
    """Return an address's day if it is sure enough to act on alone: its three parts stand apart."""
    mention = url_mention(url)
    is_sure = mention and len(re.findall(r"[^/_-]+", mention.spelling)) == 3
    return mention.moment if mention and is_sure else None
