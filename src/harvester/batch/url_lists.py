"""Lists of URLs or files as people save them: plain lines, notes, or a spreadsheet's column."""

from __future__ import annotations

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from harvester.batch.failure import Failure
from harvester.batch.inputs import is_remote_archive
from harvester.errors import InputError
from harvester.plumbing.delimited import Rows, guess_table

_URL = re.compile(r'https?://[^\s<>"]+', re.IGNORECASE)
_URL_HEADING = re.compile(r"((article|page|story)[ _-]?)?(url|link|href|address)s?", re.IGNORECASE)
_MISTYPED_URL = re.compile(r"\S*(\w\.[a-z]|:/)\S*", re.IGNORECASE)
_FILE_NAME = re.compile(r"\S\.([sx]?html?|warc|pdf)(\.gz|\.zst)?[\"']?$", re.IGNORECASE)
_FILE_HEADING = re.compile(r"(file|path|page|folder)[ _-]?(name|path)?s?", re.IGNORECASE)
# A space or quote in a password ends what we take for the URL, and would leave half in view.
_BROKEN_PASSWORD = re.compile(
    r'https?://[^/@:\[\s]*:(?!\d*[/?#]|\d+(?:\s|$))[^@\s<>"]*[\s<>"][^@]*@', re.I
)
_MARKUP = re.compile(r"\s*<(\?xml|!doctype|html)", re.IGNORECASE)
_SAMPLE = 100  # rows, by which a table of files is told
_CLOSING = {"(": ")", "[": "]", "'": "'", "“": "”"}


def parse_url_list(text: str, name: str) -> list[str | Path | Failure]:
    """Return the URLs and files in a list, and a Failure in place of each entry that is neither.

    Blank lines, `#` comments, and a title or header above the first entry are passed over.
    """
    if _MARKUP.match(text):
        raise InputError(f"{name} is HTML or XML, not a list of URLs")
    entries: list[str | Path | Failure] = []
    started = False
    lines = text.splitlines()
    home = Path(name).parent
    cells = _table_entries(lines, name) or _file_column(lines, home)
    for number, entry in cells or enumerate(map(str.strip, lines), 1):
        if not entry or entry.startswith("#") or (not started and _FILE_HEADING.fullmatch(entry)):
            continue
        if found := _named_by(entry, home):
            entries += found
            started = True
        elif (
            started or _MISTYPED_URL.fullmatch(entry) or _FILE_NAME.search(entry) or "://" in entry
        ):
            problem = "is neither a file nor a URL that starts with http:// or https://"
            error = InputError(f"{_without_password(entry)[:200]!r} {problem}")
            entries.append(Failure(f"{name}, line {number}", error))
    if not entries and text.strip() and not all(line[:1] in "#" for line in lines):
        raise InputError(f"{name} has no URL that starts with http:// or https://, and no file")
    # `find` lists a folder and then its files, which are not to be read twice.
    parents = {os.path.dirname(each) or "." for each in entries if isinstance(each, Path)}  # noqa: PTH120
    return [each for each in entries if not (isinstance(each, Path) and os.fspath(each) in parents)]


def _named_by(entry: str, home: Path) -> list[str | Path]:
    if file := _file(entry, home):
        return [file]
    return [*_urls_in(entry)] or ([entry] if is_remote_archive(entry) else [])


def _without_password(entry: str) -> str:
    """The entry is malformed, so all that may be a password goes: up to the last "@"."""
    before, at, after = entry.rpartition("@")
    if not at or ":" not in before:
        return entry
    scheme = re.match(r"\w+:?//", before)
    return f"{scheme[0] if scheme else ''}…@{after}"


def _file(entry: str, home: Path) -> Path | None:
    """Find what an entry names: from here, as `find` prints it, or else from the list's folder."""
    if _URL.match(entry):
        return None
    if entry.lower().startswith("file:///"):
        from urllib.request import url2pathname

        entry = url2pathname(urlsplit(entry).path)
    bare = os.path.expanduser(entry.strip("\"'"))  # noqa: PTH111
    portable = bare.replace("\\", "/")
    accented = (unicodedata.normalize(form, portable) for form in ("NFC", "NFD"))
    spellings = filter(None, dict.fromkeys((entry, bare, portable, *accented)))
    paths = (folder / spelling for spelling in spellings for folder in (Path(), home))
    # A lone "/" or "~" is a stray mark, and no call to read the whole disk.
    is_mark = not entry.strip("\"'/\\~.")
    return None if is_mark else next(filter(os.path.lexists, paths), None)


def _file_column(lines: list[str], home: Path) -> list[tuple[int, str]] | None:
    """Return the numbered cells of the column that names files, or None if there is none."""

    def columns(rows: Rows) -> Counter[int]:
        return Counter(
            column
            for _, cells in rows
            for column, cell in enumerate(cells)
            if len(cells) > 1 and _FILE_NAME.search(cell) and _file(cell, home)
        )

    sample = [line.strip() for line in lines if line.strip() and line[0] != "#"][:_SAMPLE]
    if any(_URL.match(line) or _file(line, home) for line in sample):
        return None
    table = guess_table(lines, lambda rows: columns(rows[:_SAMPLE]).total(), strict=True)
    if table is None:
        return None
    ((column, _),) = columns(table.rows[:_SAMPLE]).most_common(1)
    return [(number, cells[column]) for number, cells in table.rows if column < len(cells)]


def _urls_in(entry: str) -> Iterator[str]:
    entry = re.split(r"\s#\s", entry, maxsplit=1)[0]
    if _BROKEN_PASSWORD.search(entry):
        return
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
