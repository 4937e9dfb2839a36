"""A watchlist's file, as text or as a workbook, read into rows of cells."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from harvester.alerts.list_headers import columns_of, header_score
from harvester.alerts.spellings import split_names
from harvester.errors import needs_extra
from harvester.plumbing.delimited import Rows, guess_table
from harvester.plumbing.textfiles import read_text

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_TITLE_ROWS = 50
_NO_NAME = re.compile("# |```|sep=")

Row = tuple[str, list[str]]  # where it is, in words, and its stripped cells


class Sheet(NamedTuple):
    """The rows under a header, or all of them if there is none and so no `columns`."""

    name: str
    columns: Sequence[str]
    rows: Sequence[Row]

    @property
    def is_bare_list(self) -> bool:
        return bool(self.rows) and all(sum(map(bool, cells)) <= 1 for _, cells in self.rows)


def read_sheets(path: str | Path) -> list[Sheet]:
    """Return a file's filled sheets, or raise InputError, ValueError or csv.Error."""
    if Path(path).suffix.lower() in _WORKBOOKS:
        return [_sheet(name, rows) for name, rows in _workbook(path) if rows]
    text = read_text(path).lstrip("\ufeff").replace("\0", "")
    return [_text_sheet(io.StringIO(text, newline=None).readlines())]


def _workbook(path: str | Path) -> Iterator[tuple[str, list[Row]]]:
    with needs_extra("alerts"):
        from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        # From memory, so that the file is never held open while someone saves it.
        book = CalamineWorkbook.from_filelike(io.BytesIO(Path(path).read_bytes()))
        for about in book.sheets_metadata:
            if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
                rows = [
                    (f"row {number} of the sheet {about.name!r}", cells)
                    for number, row in enumerate(sheet.to_python(skip_empty_area=False), 1)
                    if any(cells := [_cell(value) for value in row])
                ]
                yield about.name, rows
    except OSError as error:
        raise ValueError(f"cannot be read: {error.strerror or error}") from None
    except CalamineError as error:
        raise ValueError(f"no workbook, or a damaged or locked one ({error})") from None


def _cell(value: object) -> str:
    is_whole = isinstance(value, float) and value.is_integer()
    return (f"{value:.0f}" if is_whole else str(value)).strip()


def _sheet(name: str, rows: Sequence[Row]) -> Sheet:
    scores = [
        header_score(cells, is_first=not n) for n, (_, cells) in enumerate(rows[:_TITLE_ROWS])
    ]
    if not any(scores):
        return Sheet(name, (), rows)
    number = scores.index(max(scores))
    place, header = rows[number]
    return Sheet(name, columns_of(header, place), rows[number + 1 :])


def _text_sheet(lines: Sequence[str]) -> Sheet:
    found = [
        (table.score, number, table)
        for number, line in enumerate(lines[:_TITLE_ROWS], 1)
        if (table := guess_table([line], _as_header if number > 1 else _as_first_header))
    ]
    if not found:
        return Sheet("", (), _headless_rows(lines))
    # A title row may read "Company" too; the real header knows more of the columns.
    _, number, table = max(found, key=lambda each: each[0])
    columns = columns_of(table.rows[0][1], f"line {number}")
    rows = _rows(lines, number, table.delimiter)
    if len(columns) == 1:  # nobody quotes "Tesla, Inc." in a plain list
        rows = _rejoined(rows, table.delimiter)
    return Sheet("", columns, rows)


def _as_header(rows: Rows) -> int:
    return sum(header_score(cells, is_first=False) for _, cells in rows)


def _as_first_header(rows: Rows) -> int:
    return sum(header_score(cells, is_first=True) for _, cells in rows)


def _headless_rows(lines: Sequence[str]) -> list[Row]:
    """Return a cell a line if these are names, of which a few may hold a comma."""
    lines = ["\n" if _NO_NAME.match(line) else line.strip(" \t\n;,") + "\n" for line in lines]
    filled = [line for line in lines if line.strip()]
    parted = [line for line in filled if line[0] != '"' and len(split_names(line)) > 1]
    if 2 * len(parted) > len(filled) or any(re.search(r"[;|]|,\S", line) for line in parted):
        return []
    rows = [row for row in _rejoined(_rows(lines, 0, ","), ",") if any(row[1])]
    return [(place, cells[0].split("\t")) for place, cells in rows]


def _rejoined(rows: Sequence[Row], delimiter: str) -> list[Row]:
    return [(place, [f"{delimiter} ".join(filter(None, cells))]) for place, cells in rows]


def _rows(lines: Sequence[str], header_line: int, delimiter: str) -> list[Row]:
    reader = csv.reader(lines[header_line:], delimiter=delimiter, skipinitialspace=True)
    rows, last_line = [], header_line
    for cells in reader:
        line, last_line = last_line + 1, header_line + reader.line_num
        if last_line > line and not _is_well_quoted(lines[line - 1 : last_line], delimiter):
            raise ValueError(f"line {line} opens a quote that it does not close")
        rows.append((f"line {line}", [cell.strip() for cell in cells]))
    return rows


def _is_well_quoted(lines: Sequence[str], delimiter: str) -> bool:
    """Tell a cell with line breaks from a stray quote, which swallows the rows below it."""
    try:
        return bool(list(csv.reader(lines, delimiter=delimiter, strict=True)))
    except csv.Error:
        return False
