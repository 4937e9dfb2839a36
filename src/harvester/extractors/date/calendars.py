"""Days in the Gregorian, Buddhist and Persian calendars, and years counted by era."""

from __future__ import annotations

import re
from datetime import date, timedelta

_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "民國": 1911, "民国": 1911}
_ERA_YEAR = re.compile(rf"({'|'.join(_ERAS)}) ?(\d{{1,3}}|元) ?(?=年)")
_BUDDHIST_OFFSET = 543
_PERSIAN_NEW_YEAR_1300 = date(1921, 3, 21)


def without_eras(text: str) -> str:
    """Write Japanese and Taiwanese era years as Gregorian ones."""
    return _ERA_YEAR.sub(lambda era: str(_ERAS[era[1]] + int(era[2].replace("元", "1"))), text)


def gregorian_day(year: int, month: int, day: int) -> date | None:
    """Return the day, if there is one that an article could have. Takes Buddhist years too."""
    if year > 2400:
        year -= _BUDDHIST_OFFSET
    try:
        return date(year, month, day) if 1900 < year < 2100 else None
    except ValueError:
        return None


def persian_day(year: int, month: int, day: int) -> date | None:
    if not (1300 <= year < 1470 and 1 <= month <= 12 and 1 <= day <= (31 if month < 7 else 30)):
        return None
    # Eight years in each 33 are leap years.
    leap_days = (8 * year + 21) // 33 - (8 * 1300 + 21) // 33
    into_year = 30 * (month - 1) + min(month - 1, 6) + day - 1
    return _PERSIAN_NEW_YEAR_1300 + timedelta(365 * (year - 1300) + leap_days + into_year)
