"""Lists of URLs as people save them: plain lines, notes, or a spreadsheet's column."""

from __future__ import annotations

import re
from collections.abc import Iterator

from harvester.batch.failure import Failure
from harvester.errors import InputError
from harvester.plumbing.delimited import Rows, guess_table

_URL = re.compile(r'https?://[^\s<>"]+', re.IGNORECASE)
_URL_HEADING = re.compile(r"((article|page|story)[ _-]?)?(url|link|href|address)s?", re.IGNORECASE)
_MISTYPED_URL = re.compile(r"\S*(\w\.[a-z]|:/)\S*", re.IGNORECASE)
_MARKUP = re.compile(r"\s*<(\?xml|!doctype|html)", re.IGNORECASE)
_CLOSING = {"(": ")", "[": "]", "'": "'", "“": "”"}


def parse_url_list(text: str, name: str) -> list[str | Failure]:
    """Return the URLs in a list, and a Failure in place of each entry that is not one.

    Blank lines, `#` comments, and a title or header above the first URL are passed over.
    """
    if _MARKUP.match(text):
        raise InputError(f"{name} is HTML or XML, not a list of URLs")
    entries: list[str | Failure] = []
    started = False
    lines = text.splitlines()
    for number, entry in _table_entries(lines, name) or enumerate(map(str.strip, lines), 1):
        if not entry or entry.startswith("#"):
            continue
        if urls := list(_urls_in(entry)):
            entries += urls
            started = True
        elif started or _MISTYPED_URL.fullmatch(entry):
            error = InputError(f"{entry[:200]!r} is not a URL that starts with http:// or https://")
            entries.append(Failure(f"{name}, line {number}", error))
    if not entries and text.strip() and not all(line[:1] in "#" for line in lines):
        raise InputError(f"{name} has no URL that starts with http:// or https://")
    return entries


def _urls_in(entry: str) -> Iterator[str]:
    entry = re.split(r"\s#\s", entry, maxsplit=1)[0]
    for match in _URL.finditer(entry):
        closing = _CLOSING.get(entry[match.start() - 1]) if match.start() else None
        url = match[0].rstrip(",;")
        yield url.rsplit(closing, 1)[0] if closing else url


def _table_entries(lines: list[str], name: str) -> list[tuple[int, str]] | None:
    """Return the numbered cells of the URL column, or None if the text is no table."""
    # A comment becomes an empty row, which keeps the line numbers; "#" may head a column.
    kept = ["" if re.match(r"#(?![,;\t|])", line) else line for line in lines]
    table = guess_table(kept, lambda rows: _is_table(rows, lines), strict=True)
    if table is None:
        return None
    rows = table.rows
    first = next(index for index, (_, cells) in enumerate(rows) if _has_url(cells))
    columns = {i for _, cells in rows for i, cell in enumerate(cells) if _URL.fullmatch(cell)}
    headed = {
        column
        for _, cells in rows[:first]
        for column, cell in enumerate(cells)
        if column in columns and _URL_HEADING.fullmatch(cell)
    }
    if not first and all(_URL.fullmatch(cell) for _, cells in rows for cell in cells if cell):
        return [(number, cell) for number, cells in rows for cell in cells]
    if len(headed or columns) > 1:
        raise InputError(f"{name} has URLs in several columns: head just one of them 'url'")
    (column,) = headed or columns
    return [(number, cells[column]) for number, cells in rows if column < len(cells)]


def _is_table(rows: Rows, lines: list[str]) -> bool:
    with_urls = [(number, cells) for number, cells in rows if _has_url(cells)]
    if not with_urls or 2 * sum(len(cells) > 1 for _, cells in with_urls) <= len(with_urls):
        return False
    # URLs may hold the delimiter themselves, so it takes a header, or a line that is no URL.
    first_number, first_cells = with_urls[0]
    if any(number < first_number and len(cells) == len(first_cells) for number, cells in rows):
        return True
    is_even = all(len(cells) == len(first_cells) for _, cells in with_urls)
    for number, cells in with_urls:
        is_bare = _URL.fullmatch(lines[number - 1].strip()) and not _has_url(cells[1:])
        if not is_bare or (is_even and not cells[-1]):
            return True
    return False


def _has_url(cells: list[str]) -> bool:
    return any(map(_URL.fullmatch, cells))
