"""Parting the lines that pdfium runs together, where two columns were drawn row by row."""

from __future__ import annotations

import re
from bisect import bisect_left
from statistics import median

from harvester.page.pdf.characters import Characters
from harvester.page.pdf.lines import Line, Span

_SPACE = re.compile(r"\s+")
_SHORTEST_HALF, _FEWEST_ROWS = 22, 5


def column_halves(lines: list[Line], characters: Characters) -> dict[Span, list[Span]]:
    long = [line for line in lines if len(line.text) > 2 * _SHORTEST_HALF]
    if len(long) < _FEWEST_ROWS:
        return {}
    left, right = min(line.left for line in long), max(line.right for line in long)
    gutter = (left + right) / 2
    wide = [line for line in long if line.right - line.left > 0.7 * (right - left)]
    sample = wide[len(wide) // 3 :: len(wide) // 3 + 1]
    if not any(_cut(line, gutter, characters) for line in sample):
        return {}
    halves = {line.span: cut for line in lines if (cut := _cut(line, gutter, characters))}
    if len(halves) < _FEWEST_ROWS:
        return {}
    for side in zip(*halves.values(), strict=True):  # a table's rows stay whole
        cells = [characters.text[start:stop] for start, stop in side]
        is_wordy = sum(map(str.isalpha, "".join(cells))) > 0.65 * sum(map(len, cells))
        if not is_wordy or median(map(len, cells)) < _SHORTEST_HALF:
            return {}
    return halves


def _cut(line: Line, gutter: float, characters: Characters) -> list[Span] | None:
    if not line.left < gutter < line.right:
        return None
    spaces = list(_SPACE.finditer(characters.text, *line.span))
    found = bisect_left(spaces, gutter, key=lambda space: characters.ink(space.end())[0])
    if found == len(spaces):
        return None
    before, after = spaces[found].span()
    end, start = characters.ink(before - 1)[1], characters.ink(after)[0]
    is_gutter = start - end > 1.2 * line.size and end < gutter + line.size
    return [(line.span[0], before), (after, line.span[1])] if is_gutter else None
