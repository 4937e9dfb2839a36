"""Measuring the lines of one page."""

from __future__ import annotations

import re
import unicodedata
from itertools import pairwise
from statistics import mode
from typing import Any

from harvester.page.pdf.characters import Characters
from harvester.page.pdf.gutter import column_halves
from harvester.page.pdf.lines import BROKEN, UNSPACED, Line, Sheet, Span
from harvester.page.pdf.right_to_left import RIGHT_TO_LEFT, in_logical_order
from harvester.page.pdf.syllables import Syllables

_LINE = re.compile(r"[^\s\ufffe](?:[^\r\n\ufffe]*[^\s\ufffe])?\ufffe?")
# Ligatures and the shapes of Arabic letters, and radicals that fonts give for Chinese characters.
_GLYPH_FORMS = re.compile("[\u2e80-\u2fdf\ufb00-\ufdff\ufe70-\ufefc]+")
_NEEDS_CARE = re.compile("[\u0590-\u0eff\u2e80-\u2fdf\ud800-\udfff\ufb00-\ufefc]")


class SheetReader:
    """`box` is pdfium's rectangle of the page."""

    def __init__(self, characters: Characters, box: Any) -> None:
        self._characters, text = characters, characters.text
        self.spans = [line.span() for line in _LINE.finditer(text)]
        self._syllables = Syllables(characters)
        self._needs_care = bool(_NEEDS_CARE.search(text))
        # In such a document pdfium may turn round even a line of English.
        self._is_right_to_left = self._needs_care and len(self.spans) < 3 * sum(
            bool(RIGHT_TO_LEFT.search(text, *span)) for span in self.spans
        )
        longest = sorted(self.spans, key=lambda span: span[0] - span[1])[:3]
        self._upright = mode([characters.setting(start)[0] or 0 for start, _ in longest] or [0])
        runs_down = not self._upright and all(map(self._runs_down, longest))
        characters.turn = 3 if runs_down else self._upright
        self._top, self._bottom = (
            (box.top, box.bottom),
            (-box.left, -box.right),
            (-box.bottom, -box.top),
            (box.right, box.left),
        )[characters.turn]

    def read(self) -> Sheet:
        lines = list(map(self._line, self.spans))
        level = [line for line in lines if line.is_level]
        if len(spans := _mended(lines)) < len(lines):
            known = {line.span: line for line in level}
            lines = [known.get(span) or self._line(span) for span in spans]
            level = [line for line in lines if line.is_level]
        if halves := column_halves(level, self._characters):
            spans = [half for line in level for half in halves.get(line.span, [line.span])]
            level = list(map(self._line, spans))
        return Sheet(level, [line for line in lines if not line.is_level], self._top - self._bottom)

    def _runs_down(self, span: Span) -> bool:
        """Whether upright characters stand one below another, as Japanese may."""
        characters, (start, stop) = self._characters, span
        if stop - start < 9 or not UNSPACED.search(characters.text, start, stop):
            return False
        return (
            abs(characters.ink(stop - 1)[0] - characters.ink(start)[0])
            < characters.setting(start)[1]
        )

    def _line(self, span: Span) -> Line:
        characters, (start, stop) = self._characters, span
        whole = characters.text
        text = whole[start:stop]
        # The middle speaks for the line: a bullet, an initial or a note's number is at an end.
        middle = (start + stop) // 2
        while whole[middle].isspace():
            middle += 1
        turn, size, y = characters.setting(middle)
        is_bold = characters.is_bold(middle) and all(
            whole[position].isspace() or characters.is_bold(position)
            for position in (start + len(text) // 4, stop - 1 - len(text) // 8)
        )
        if self._is_right_to_left or (self._needs_care and RIGHT_TO_LEFT.search(text)):
            text, left, right = in_logical_order(characters, span, size or 1)
        else:
            left, right = characters.ink(start)[0], characters.ink(stop - 1)[1]
            if self._needs_care:
                text = self._syllables.respaced(span, size)
        if self._needs_care:
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            text = _GLYPH_FORMS.sub(lambda forms: unicodedata.normalize("NFKC", forms[0]), text)
        if size < 2:  # a font of bitmaps, which has a scale of its own
            size = max(1, 2 * abs(right - left) // len(text))
        return Line(
            text.replace("\r\n", " "),
            left,
            max(left, right),
            self._top - y,
            round(size, 1),
            is_bold,
            turn == self._upright,
            whole[stop : stop + 1] == " ",
            span,
        )


def _mended(lines: list[Line]) -> list[Span]:
    """Join the pieces of a line that pdfium has cut at a raised figure or a vowel sign."""
    spans = [line.span for line in lines[:1]]
    for one, other in pairwise(lines):
        if (
            abs(one.y - other.y) < 0.5 * one.size
            and -one.size < max(other.left - one.right, one.left - other.right) < 0.7 * one.size
            and one.is_level
            and other.is_level
            and one.text[-1] != BROKEN
        ):
            spans[-1] = spans[-1][0], other.span[1]
        else:
            spans.append(other.span)
    return spans
