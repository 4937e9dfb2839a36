"""Lines of one type that stand one below another, and where paragraphs start among them."""

from __future__ import annotations

import re
from itertools import pairwise

from harvester.page.pdf.hyphens import HYPHENS
from harvester.page.pdf.lines import BULLETS, UNSPACED, Line
from harvester.page.pdf.typography import Typography

_STOPS = tuple(".!?:。！？：؟।…")
CLOSERS = "\"'”’»)」』）"
_BULLET = re.compile(f"[{BULLETS}]")
_ITEM = re.compile(
    r"(?:[-–*]|\(?(?:\d{1,3}|[a-z]|[ivx]{1,4})[.)]|\d{1,2}(?:\.\d{1,2})+\.?|\[\w{1,8}\]) "
)
FIGURES = re.compile(r"\d%? (?:- )?[-+(]?\d")  # side by side, as in a table's row


class Run:
    """Edges are measured in the direction of writing."""

    def __init__(self, lines: list[Line], style: Typography) -> None:
        self.lines, self._style, self._size = lines, style, lines[0].size
        if style.is_right_to_left:
            self._opens, self._ends = [-one.right for one in lines], [-one.left for one in lines]
        else:
            self._opens, self._ends = [one.left for one in lines], [one.right for one in lines]
        self._widest = max(self._ends)
        self._is_display = style.is_display(self._size) and len(lines) < 7

    def is_indented(self, n: int) -> bool:
        return self._is_inside(n, n + 1 if n + 1 < len(self.lines) else n - 1)

    def ends_full(self) -> bool:
        room, width = self._room(len(self.lines) - 1)
        return room < 0.2 * width

    def starts_paragraph(self, n: int) -> bool:
        """Judge any line but the first."""
        above, text = self.lines[n - 1].text, self.lines[n].text
        if above.endswith(HYPHENS) or (self._is_display and not _ITEM.match(text)):
            return False
        follows_stop = has_ended(above)
        if _BULLET.match(text) or (_ITEM.match(text) and (follows_stop or above[-1] == ";")):
            return True
        if not follows_stop and text[0].islower() and not _ITEM.match(text):
            return False
        if FIGURES.search(above) and (above[-1].isdecimal() or FIGURES.search(text)):
            return True
        room = self._room(n - 1)[0]
        if room > 1.2 * self._size and room > self._needed(n) * (1.1 if follows_stop else 1.5):
            return True
        if not self._is_inside(n, n - 1) or (is_item(above) and not follows_stop):
            return False
        if n + 1 == len(self.lines):
            return follows_stop or room > self._size
        return self._is_inside(n, n + 1)

    def _is_inside(self, n: int, other: int) -> bool:
        return 0.7 * self._size < self._opens[n] - self._opens[other] < 5 * self._size

    def _needed(self, n: int) -> float:
        """Return about how much room the line's first word would have needed on the line above."""
        text = self.lines[n].text
        word = 2 if UNSPACED.match(text) else len(text.partition(" ")[0]) + 1
        return word * (self._ends[n] - self._opens[n]) / len(text) + 0.4 * self._size

    def _room(self, n: int) -> tuple[float, float]:
        """Return what is left at a line's end, and the width of the column around it."""
        near, usual = slice(max(n - 3, 0), n + 4), self._style.width
        margin, edge = min(self._opens[near]), max(self._ends[near])
        if edge - margin < 0.75 * usual:  # a list, or an address
            least = margin + (0.9 if len(self.lines) < 3 else 0.45) * usual
            edge = max(edge, least, min(self._widest, margin + usual))
        return edge - self._ends[n], edge - margin


def runs_of(lines: list[Line], style: Typography) -> list[Run]:
    runs = [lines[:1]] if lines else []
    spacing = 1.2 * style.leading / style.size
    for above, line in pairwise(lines):
        size, step = line.size, line.y - above.y
        if (
            0.5 * size < step <= size * (spacing if size <= style.size else max(spacing, 1.6))
            and line.left < above.right + 2 * size
            and above.left < line.right + 4 * size
            and (are_alike(above, line) or _only_wavers(above, line, style))
        ):
            runs[-1].append(line)
        else:
            runs.append([line])
    return [Run(run, style) for run in runs]


def _only_wavers(above: Line, line: Line, style: Typography) -> bool:
    """Whether the type changes within a sentence, as for emphasis or in text from OCR."""
    is_near = abs(line.size - above.size) < 0.25 * line.size and above.size < 1.2 * style.size
    return is_near and runs_on(above.text, line.text)


def are_alike(one: Line, other: Line) -> bool:
    return one.is_bold == other.is_bold and abs(one.size - other.size) < 0.06 * one.size


def has_ended(text: str) -> bool:
    return text.rstrip(CLOSERS).endswith(_STOPS)


def runs_on(text: str, below: str) -> bool:
    return text.endswith(HYPHENS) or (below[0].islower() and not has_ended(text))


def is_item(text: str) -> bool:
    return bool(_BULLET.match(text) or _ITEM.match(text))
