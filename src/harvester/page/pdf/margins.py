"""Running heads, running feet and page numbers."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from operator import attrgetter

from harvester.page.pdf.lines import Line, Sheet
from harvester.page.pdf.paragraphs import Typography

_ZONE, _EDGE = 0.15, 0.075  # shares of the page's height
_MOST_ROWS = 4
_STAMP = 200
_NUMBER = re.compile(r"\d{1,6}")
_ONE_OF_MANY = r"(?:[^\W\d]{1,8}\.? ?)?\d{1,3} ?(?:/|[^\W\d]{1,4}) ?\d{1,3}"  # "Page 2 of 7"
_PAGE_NUMBER = re.compile(rf"\W*(?:{_ONE_OF_MANY}|\d{{1,3}}|[ivx]{{1,5}})\W*")


def cut_margins(sheets: list[Sheet], style: Typography) -> tuple[list[Line], list[Line]]:
    """Take them out of `sheets`. Return the first page's head and foot, which may hold its date."""
    rims = [(_rim(sheet, is_top=True), _rim(sheet, is_top=False)) for sheet in sheets]
    pages: dict[tuple[object, ...], set[int]] = defaultdict(set)
    for number, (top, bottom) in enumerate(rims):
        for line, _ in top + bottom:
            for key in _keys(line, number):
                pages[key].add(number)
    repeats = 2 if len(sheets) < 8 else 3
    first: list[list[Line]] = []
    for number, sheet in enumerate(sheets):
        for rim in rims[number]:
            cut = 0
            for count, (line, gap) in enumerate(rim, 1):
                is_running = any(len(pages[key]) >= repeats for key in _keys(line, number))
                if not (is_running or _is_marginal(line, sheet, number + 1, style)):
                    break
                if gap > 1.3 * style.leading or (is_running and not style.is_body(line)):
                    cut = count
            lines = [line for line, _ in rim[:cut]]
            if lines and len(lines) < len(sheet.lines) + (number > 0):
                gone = set(map(id, lines))
                sheet.lines = [line for line in sheet.lines if id(line) not in gone]
            else:
                lines = []
            if not number:
                first.append(lines)
        if sum(len(text) for text in {line.text for line in sheet.sideways}) > _STAMP:
            for row, line in enumerate(sheet.sideways):  # a table on its side, not a watermark
                line.left, line.right, line.y = 0, 0, sheet.height + row * 2 * style.leading
            sheet.lines += sheet.sideways
        elif not number:
            first[0] += sorted(sheet.sideways, key=lambda line: len(line.text))[-1:]
            for line in sheet.sideways:
                line.size, line.is_bold = 1, False
    return first[0], first[1][::-1]


def _rim(sheet: Sheet, *, is_top: bool) -> list[tuple[Line, float]]:
    """Return the lines at one edge, outermost first, each with the distance to the next."""
    lines = sorted(sheet.lines, key=attrgetter("y"), reverse=not is_top)[: 2 * _MOST_ROWS + 1]
    rim = []
    for line, inner in zip(
        lines[:-1] if len(lines) > 2 * _MOST_ROWS else lines, [*lines[1:], None], strict=False
    ):
        if (line.y if is_top else sheet.height - line.y) > _ZONE * sheet.height:
            break
        rim.append((line, abs(inner.y - line.y) if inner else sheet.height))
    return rim


def _keys(line: Line, page: int) -> Iterator[tuple[object, ...]]:
    """Yield what a running line shares with its fellows: all but a number that counts pages."""
    text, place = line.text[:200], round(line.y / 6)
    yield place, text
    numbers = list(_NUMBER.finditer(text))
    for number in numbers if len(numbers) < 4 else (numbers[0], *numbers[-2:]):
        yield place, text[: number.start()], int(number[0]) - page, text[number.end() :]


def _is_marginal(line: Line, sheet: Sheet, page: int, style: Typography) -> bool:
    """Judge a line that no other page repeats."""
    if _PAGE_NUMBER.fullmatch(line.text):
        return True
    words = line.text.split()
    if page > 1 and len(words) == 2 and words[1] == str(page) and line.size < 0.95 * style.size:
        return True
    if min(line.y, sheet.height - line.y) > _EDGE * sheet.height or line.text.endswith((".", "。")):
        return False
    is_numbered = line.y > sheet.height / 2 and line.text[-1].isdecimal()
    return line.size < 0.95 * style.size or (is_numbered and line.size <= style.size)
