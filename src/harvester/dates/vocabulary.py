"""The names of months and weekdays in each language."""

from __future__ import annotations

import unicodedata
from functools import cache

from harvester.dates.dateparser_adapter import words_for
from harvester.lexicon import by_language

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_PERSIAN_MONTHS = "فروردین اردیبهشت خرداد تیر مرداد شهریور مهر آبان آذر دی بهمن اسفند"
# Tried when the declared language is missing or wrong, by the first word of a letter's name.
_BY_SCRIPT = {
    "LATIN": "en de fr es pt it nl pl sv tr id ro cs hu fi da",
    "CYRILLIC": "ru uk bg sr kk",
    "GREEK": "el",
    "ARABIC": "ar fa ur",
    "HEBREW": "he",
    "THAI": "th",
    "DEVANAGARI": "hi mr",
    "BENGALI": "bn",
    "TAMIL": "ta",
    "GEORGIAN": "ka",
    "ARMENIAN": "hy",
    "CJK": "zh ja",
    "HIRAGANA": "ja",
    "HANGUL": "ko",
}
_SAME_LETTERS = str.maketrans("يكς", "یکσ", ".\u200c\u200e\u200f")


def likely_languages(text: str, declared: str | None) -> list[str]:
    """Return the declared language, then the main ones in the script of `text`."""
    letter = max(filter(str.isalpha, text), default="a")
    others = _BY_SCRIPT.get(unicodedata.name(letter, "").partition(" ")[0], "").split()
    return [declared, *others] if declared else others


def month_number(name: str, declared: str | None) -> int | None:
    key = _fold(name)
    for language in likely_languages(name, declared):
        if month := _months(language).get(key):
            # Short names are ordinary words in other languages.
            return month if language == declared or len(key) > 2 or not key.isascii() else None
    return None


def persian_month_number(name: str) -> int | None:
    return None if name.isascii() else _persian_months().get(_fold(name).removesuffix(" ماه"))


def weekday_numbers(name: str, declared: str | None) -> set[int]:
    """Return the weekdays that a word may name, Monday being 0."""
    key = _fold(name)
    tables = map(_weekdays, [declared] if declared else likely_languages(name, None))
    return {table[key] for table in tables if key in table}


@cache
def _months(language: str) -> dict[str, int]:
    more = (entry.split(" ", 1) for entry in by_language("more_months").get(language, ()))
    return _numbered(_MONTHS, language, 1) | {_fold(name): int(number) for number, name in more}


@cache
def _weekdays(language: str) -> dict[str, int]:
    return _numbered(_WEEKDAYS, language, 0)


def _numbered(meanings: str, language: str, first: int) -> dict[str, int]:
    return {
        _fold(name): number
        for number, meaning in enumerate(meanings.split(), first)
        for name in words_for(meaning, language)
    }


@cache
def _persian_months() -> dict[str, int]:
    return {_fold(name): number for number, name in enumerate(_PERSIAN_MONTHS.split(), 1)}


def _fold(name: str) -> str:
    """Drop case, dots and accents: Greek capitals have none, and Turkish has two i's."""
    if name.isascii():
        return name.lower().replace(".", "")
    decomposed = unicodedata.normalize("NFD", name.lower().replace("ı", "i"))
    bare = (
        char
        for char in decomposed
        if not "\u0300" <= char <= "\u036f" and char not in "\u0653\u0654\u0655"
    )
    return "".join(bare).translate(_SAME_LETTERS)
