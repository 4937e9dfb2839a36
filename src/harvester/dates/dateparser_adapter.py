"""All that we take from dateparser: its tables, read without its slow import, and its parser."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime, timedelta, timezone
from functools import cache
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

from harvester.plumbing.package_data import moved_data, package_folder

_TABLE_NAMES = {"no": "nb", "tl": "fil"}
_IN_EVERY_TABLE = frozenset(("name", "june", "monday", "hour", "relative-type"))
_IN_ENGLISH = _IN_EVERY_TABLE | {"ago", "relative-type-regex"}


def words_for(meaning: str, language: str) -> list[str]:
    """Return a language's words for, say, "june", "monday", "hour", "ago" or "1 day ago"."""
    table = _table(language)
    return list(table.get(meaning) or table.get("relative-type", {}).get(meaning, ()))


def patterns_for_ago(unit: str, language: str) -> list[str]:
    """Return the regular expressions for so many hours, say, ago. A group holds the number."""
    return list(_table(language).get("relative-type-regex", {}).get(rf"\1 {unit} ago", ()))


def zone_named(name: str) -> timezone | None:
    seconds = _zones().get(name)
    return None if seconds is None else timezone(timedelta(seconds=seconds))


def parse_whole_day(text: str, languages: Iterable[str]) -> datetime | None:
    """Parse a text that names a day, a month and a year. Without `languages`, all are tried."""
    from dateparser import parse

    names = [table["name"] for table in map(_table, dict.fromkeys(languages)) if table]
    try:
        return parse(
            text,
            languages=names or None,
            settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]},
        )
    except (ValueError, OverflowError):
        return None


@cache
def _table(language: str) -> dict[str, Any]:
    """Return the words of a language; {} if dateparser has its tables, but none for this one."""
    folder = package_folder("dateparser", "data", "date_translation_data")
    path = folder / f"{_TABLE_NAMES.get(language, language)}.py"
    if language != "en" and not path.is_file() and _table("en"):
        return {}
    table = dict(_constant(path, "info"))
    if missing := (_IN_ENGLISH if language == "en" else _IN_EVERY_TABLE) - table.keys():
        raise moved_data("dateparser", f"{path} lacks {min(missing)!r}")
    return table


@cache
def _zones() -> dict[str, int]:
    groups = _constant(package_folder("dateparser") / "timezones.py", "timezone_info_list")
    return dict(reversed([zone for group in groups for zone in group["timezones"]]))


def _constant(path: Path, name: str) -> Any:
    spec = spec_from_file_location(path.stem, path)
    if not (path.is_file() and spec and spec.loader):
        raise moved_data("dateparser", f"{path} is missing")
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    if not hasattr(module, name):
        raise moved_data("dateparser", f"{path} lacks {name!r}")
    return getattr(module, name)
