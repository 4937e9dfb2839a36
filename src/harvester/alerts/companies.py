"""The companies of a watchlist, and the CSV file that lists them."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from harvester.errors import InputError
from harvester.plumbing.delimited import Rows, guess_table
from harvester.plumbing.textfiles import read_text

_COLUMNS = {
    **dict.fromkeys(["name", "company", "companyname"], "name"),
    **dict.fromkeys(["ticker", "symbol", "tickersymbol", "stockcode"], "ticker"),
    **dict.fromkeys(["aliases", "alias"], "aliases"),
}
_TITLE_ROWS = 50
_LONGEST_NAME = 500  # what the store has room for
_BLANKS = frozenset(["", "-", "–", "—", "n/a", "#n/a", "null"])


class Company(NamedTuple):
    """One row of a watchlist."""

    name: str
    tickers: Sequence[str] = ()
    aliases: Sequence[str] = ()


def read_companies(path: str | Path) -> list[Company]:
    """Read a watchlist as a spreadsheet or a person saved it, or raise InputError."""
    text = read_text(path).lstrip("\ufeff").replace("\0", "")
    try:
        return [_company(row) for row in _rows(text)]
    except (ValueError, csv.Error) as error:
        raise InputError(f"the watchlist {path}: {error}") from None


def _rows(text: str) -> Iterator[dict[str, str]]:
    """Yield the filled rows under the header, by column."""
    lines = io.StringIO(text, newline=None).readlines()
    header_line, delimiter, header = _header(lines)
    reader = csv.reader(lines[header_line:], delimiter=delimiter, skipinitialspace=True)
    last_line = header_line
    for cells in reader:
        line, last_line = last_line + 1, header_line + reader.line_num
        if len(header) == 1:  # nobody quotes "Tesla, Inc." in a plain list
            cells = [f"{delimiter} ".join(filter(None, cells))]
        row = dict(zip(header, map(str.strip, cells), strict=False))
        name = row.get("name", "")
        # An empty row, a rule or a repeated header.
        if not any(map(str.isalnum, "".join(cells))) or name.casefold() in _COLUMNS:
            continue
        if last_line > line and not _is_well_quoted(lines[line - 1 : last_line], delimiter):
            raise ValueError(f"line {line} opens a quote that it does not close")
        if "".join(cells[len(header) :]).strip():
            raise ValueError(
                f"line {line} has more cells than the header: put quotes around a name with "
                f"{delimiter!r} in it, and | between aliases"
            )
        if len(name) > _LONGEST_NAME:
            raise ValueError(f"the name on line {line} is over {_LONGEST_NAME} characters long")
        if name:
            yield row
        elif row.get("ticker") or row.get("aliases"):
            raise ValueError(f"line {line} has no name")


def _header(lines: Sequence[str]) -> tuple[int, str, list[str]]:
    """Return the header's line number, its delimiter and its columns."""
    found = [
        (table.score, number, table)
        for number, line in enumerate(lines[:_TITLE_ROWS], 1)
        if (table := guess_table([line], _known_columns))
    ]
    if not found:
        raise ValueError(
            "no header row has a `name` column: save it as CSV, starting with name,ticker,aliases"
        )
    # A title row may read "Company" too; the real header knows more of the columns.
    _, number, table = max(found, key=lambda each: each[0])
    columns = [_column(cell) for cell in table.rows[0][1]]
    for column in set(columns) - {""}:
        if columns.count(column) > 1:
            raise ValueError(f"two columns on line {number} could be `{column}`: rename one")
    return number, table.delimiter, columns


def _known_columns(rows: Rows) -> int:
    columns = {_column(cell) for _, cells in rows for cell in cells} - {""}
    return len(columns) if "name" in columns else 0


def _is_well_quoted(lines: Sequence[str], delimiter: str) -> bool:
    """Tell a cell with line breaks from a stray quote, which swallows the rows below it."""
    try:
        return bool(list(csv.reader(lines, delimiter=delimiter, strict=True)))
    except csv.Error:
        return False


def _column(cell: str) -> str:
    """Return the column that a header cell names, give or take a slip of the keyboard, or ""."""
    letters = "".join(filter(str.isalpha, cell[:30].casefold()))
    close = get_close_matches(letters, _COLUMNS, n=1, cutoff=0.85)
    return _COLUMNS[close[0]] if close else ""


def _company(row: dict[str, str]) -> Company:
    # ="005930" and '005930 are ways to keep a spreadsheet from dropping the zeros.
    tickers, aliases = _split(row.get("ticker", "").strip("='\"")), _split(row.get("aliases", ""))
    return Company(" ".join(row["name"].split()), tuple(tickers), tuple(aliases))


def _split(cell: str) -> list[str]:
    parts = map(str.strip, cell.replace("\n", "|").split("|"))
    return [part for part in parts if part.casefold() not in _BLANKS]
