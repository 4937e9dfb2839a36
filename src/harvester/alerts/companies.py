"""The companies of a watchlist, from the rows of a file that lists them."""

from __future__ import annotations

import csv
import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from harvester.alerts.list_files import Sheet, read_sheets
from harvester.alerts.list_headers import is_header_word
from harvester.alerts.spellings import is_legal_form, short_forms, split_names
from harvester.errors import InputError

log = logging.getLogger(__name__)

_LONGEST_NAME = 500  # what the store has room for
_TITLE_LINES = 3
_IN_TITLE = re.compile(r"\s[a-z]{4,}\b|\b20\d\d(?!\d)|: ")  # a plain word, a year or a label
_BLANKS = frozenset(["", "-", "–", "—", "n/a", "#n/a", "null"])
_NO_HEADER = (
    "no header row has a `name` column: start with name,ticker,aliases, or list only the names"
)
# Ways to keep a spreadsheet from dropping zeros (="005930", '005930, A005930), and a float's .0
_AROUND_CODE = re.compile(r"""^[='"]+|['"]+$|^A(?=\d{6}$)|(?<=\d)\.0$""")


class Company(NamedTuple):
    """One row of a watchlist."""

    name: str
    tickers: Sequence[str] = ()
    aliases: Sequence[str] = ()


def read_companies(path: str | Path) -> list[Company]:
    """Read a watchlist as a spreadsheet or a person saved it, or raise InputError."""
    try:
        sheets = read_sheets(path)
        # Beside a sheet with a header, one without is more likely notes than names.
        lists = [each for each in sheets if each.columns] or [e for e in sheets if e.is_bare_list]
        if not lists:
            raise ValueError(_NO_HEADER)
        companies = [each for sheet in lists for each in _companies(_without_title(sheet, path))]
    except (ValueError, csv.Error) as error:
        raise InputError(f"the watchlist {path}: {error}") from None
    for sheet in sheets:
        if sheet not in lists:
            log.warning("%s: left out the sheet %r, which has no `name` header", path, sheet.name)
    return companies


def _without_title(sheet: Sheet, path: str | Path) -> Sheet:
    """Leave out the lines above a bare list that an empty row sets apart and that are no names."""
    numbers = [int(place.split()[1]) for place, _ in sheet.rows]
    gaps = [index for index in range(1, len(numbers)) if numbers[index] > numbers[index - 1] + 1]
    if sheet.columns or len(gaps) != 1 or gaps[0] > min(_TITLE_LINES, len(numbers) - gaps[0] - 1):
        return sheet
    rows = list(sheet.rows)
    for place, cells in sheet.rows[: gaps[0]]:
        line = "".join(cells)
        if len(short_forms(line)) > 1:  # it has a legal form
            continue
        if _IN_TITLE.search(line):
            rows.remove((place, cells))
            fate = "a title; if it is a company, put a `name` header above it"
        else:
            fate = "a company; if it is a title, put a `name` header under it"
        log.warning("%s: took %r on %s for %s", path, line, place, fate)
    return sheet._replace(rows=rows)


def _companies(sheet: Sheet) -> Iterator[Company]:
    columns = sheet.columns or ["name"]
    for place, cells in sheet.rows:
        if not sheet.columns:
            cells = [cell for cell in cells if cell]
        row = defaultdict(list)
        for column, cell in zip(columns, cells, strict=False):
            row[column].append(cell)
        name = " ".join("".join(row["name"]).split())
        is_header = is_header_word(name) and all(map(is_header_word, filter(None, row["ticker"])))
        if is_header or not any(map(str.isalnum, "".join(cells))):  # an empty row or a rule
            continue
        codes = [_AROUND_CODE.sub("", code) for code in _split(row["ticker"])]
        # The Inc. of an unquoted "Tesla, Inc." has moved into the next cell.
        is_shifted = any(
            code[-1:] == "." and is_legal_form(code)
            for code in codes
            if len(code) > 3 or not code.isupper()
        )
        if is_shifted or any(cells[len(columns) :]):
            raise ValueError(
                f"{place} has more cells than the header: put quotes around a cell with a comma "
                "in it, or | between aliases"
            )
        if len(name) > _LONGEST_NAME:
            raise ValueError(f"the name on {place} is over {_LONGEST_NAME} characters long")
        tickers = tuple(code for code in codes if code.casefold() not in _BLANKS)
        aliases = split_names("|".join(row["aliases"]))
        aliases = [alias for alias in aliases if alias.casefold() not in _BLANKS]
        if name:
            yield Company(name, tickers, tuple(aliases))
        elif tickers or aliases:
            raise ValueError(f"{place} has no name")


def _split(cells: Sequence[str]) -> list[str]:
    return [part.strip() for cell in cells for part in re.split(r"[|;\n，、]|,(?!\d{3}\b)", cell)]
