"""Tables saved as text, by a spreadsheet or a person, with whatever delimiter."""

from __future__ import annotations

import csv
from collections.abc import Callable, Sequence
from typing import NamedTuple

_DELIMITERS = "\t;,|"

Rows = list[tuple[int, list[str]]]


class Table(NamedTuple):
    delimiter: str
    rows: Rows  # the filled ones: the number of the row's last line, and its stripped cells
    score: float


def guess_table(
    lines: Sequence[str], score: Callable[[Rows], float], *, strict: bool = False
) -> Table | None:
    """Split lines at the delimiter whose rows score best, or return None if all score 0.

    The caller scores, since only it knows what to expect: `csv.Sniffer` is misled by a title
    above the header, and by the commas in names and URLs. `strict` refuses a stray quote.
    """
    best = None
    for delimiter in [each for each in _DELIMITERS if any(each in line for line in lines)] or ",":
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
        try:
            rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader if any(row)]
        except csv.Error:
            continue
        if (points := score(rows)) > (best.score if best else 0):
            best = Table(delimiter, rows, points)
    return best
