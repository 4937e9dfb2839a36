"""Telling a watchlist's header row, and what each of its columns holds."""

from __future__ import annotations

import re
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cache

from harvester import lexicon

_LISTS = {"name": "company_columns", "ticker": "ticker_columns", "aliases": "alias_columns"}
# These may head anything, so they count only where no other column does.
_VAGUE = {"entity": "name", "security": "name", "code": "ticker"}
# Under one of these the other may be a person's name.
_RIVALS = ("name", "company", "companyname")
# A note or translation may follow: "회사명 (Company)".
_NOT_PART = re.compile(r"(?<=\S)\s*[(\[（/].*|[\W_]", re.DOTALL)


def header_score(cells: Sequence[str], *, is_first: bool) -> int:
    """Return how many kinds of column a row names, or 0 if it is no header."""
    kinds = {_kind(cell) or _VAGUE.get(_key(cell)) for cell in cells} - {None, ""}
    # Further down a bare list, a company's name may be a slip away from a header.
    is_sure = is_first or len(kinds) > 1 or any(map(is_header_word, cells))
    return len(kinds) if "name" in kinds and is_sure else 0


def columns_of(header: Sequence[str], place: str) -> list[str]:
    """Return `name`, `ticker`, `aliases` or "" for each cell, or raise ValueError."""
    keys, columns = [_key(cell) for cell in header], [_kind(cell) for cell in header]
    for index, key in enumerate(keys):
        if key in _VAGUE and _VAGUE[key] not in columns:
            columns[index] = _VAGUE[key]
    names = [index for index, column in enumerate(columns) if column == "name"]
    plain = [index for index in names if re.sub(r"[\W_]", "", header[index].casefold()) in _RIVALS]
    if len(plain) > 1:
        raise ValueError(f"two columns on {place} could be `name`: rename one")
    chosen = (plain or names)[0]
    for index in set(names) - {chosen}:
        # Company and 회사명 are one company twice, but Name and Counterparty are two.
        columns[index] = "" if (keys[chosen] + keys[index]).isascii() else "aliases"
    return columns


def is_header_word(cell: str) -> bool:
    return _key(cell) in _headers()


def _kind(cell: str) -> str:
    """Return the column that a header cell names, give or take a slip of the keyboard, or ""."""
    key, headers = _key(cell), _headers()
    if key in headers:
        return headers[key]
    if key[-1:].isdigit():  # Alias 2
        return headers.get(key.rstrip("0123456789"), "").replace("name", "")
    if len(cell.rpartition(" ")[2]) < 3:  # Company A
        return ""
    alike = [each for each in headers if each[0] == key[:1] and abs(len(each) - len(key)) <= 1]
    close = get_close_matches(key, alike, n=1, cutoff=0.85)
    return headers[close[0]] if close else ""


def _key(cell: str) -> str:
    return _NOT_PART.sub("", cell[:60].casefold())


@cache
def _headers() -> dict[str, str]:
    return {
        _key(word): kind for kind, name in _LISTS.items() for word in sorted(lexicon.words(name))
    }
