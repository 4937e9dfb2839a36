"""The lines of one page, each with its place and its type.

pdfium gives a page's text in one call. Only a few characters of each line are asked about.
"""

from __future__ import annotations

import ctypes
import math
import re
import unicodedata
from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import median
from typing import Any

import pypdfium2.raw as pdfium

from harvester.page.pdf.right_to_left import RIGHT_TO_LEFT, in_logical_order

BROKEN = "\ufffe"  # pdfium's sign for a hyphen at the end of a line

UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]"
)
_LINE = re.compile(r"[^\s\ufffe](?:[^\r\n\ufffe]*[^\s\ufffe])?\ufffe?")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_SPACE = re.compile(r" +")
_BOLD = re.compile(rb"(?i)bold|black|heavy|demi|-medi$|-?BX\d|-bd")
# Ligatures and the shapes of Arabic letters, and radicals that fonts give for Chinese characters.
_GLYPH_FORMS = re.compile("[\u2e80-\u2fdf\ufb00-\ufdff\ufe70-\ufefc]+")
# Where a syllable of an Indic script or Thai ends in a sign, and the next one starts.
_SIGNS = "".join(c for c in map(chr, range(0x900, 0xF00)) if unicodedata.category(c)[0] == "M")
_AFTER_A_SIGN = re.compile(rf"(?<=\S[{_SIGNS}]) ?(?=\S)")
_WIDE_SIGN = re.compile("[\u093e-\u0940\u0949-\u094c][\u0901\u0902]?")
_NOT_ALPHABETIC = re.compile("[\u0590-\u0eff\u2e80-\u2fdf\ud800-\udfff\ufb00-\ufefc]")
_COLUMN_LINE, _COLUMN_LINES = 22, 5


def _quick(function: Any, result: Any = ctypes.c_int) -> Any:
    """The function without argument checks, and keeping the GIL, which is slow to win back."""
    return ctypes.PYFUNCTYPE(result)(ctypes.cast(function, ctypes.c_void_p).value or 0)


_box = _quick(pdfium.FPDFText_GetCharBox)
_cell = _quick(pdfium.FPDFText_GetLooseCharBox)
_origin = _quick(pdfium.FPDFText_GetCharOrigin)
_matrix = _quick(pdfium.FPDFText_GetMatrix)
_font = _quick(pdfium.FPDFText_GetFontInfo)
_font_size = _quick(pdfium.FPDFText_GetFontSize, ctypes.c_double)
_character_at = _quick(pdfium.FPDFText_GetCharIndexFromTextIndex)


@dataclass(slots=True)
class Line:
    """In points, on a page turned so that its text is level. `y` is the baseline, from the top."""

    text: str
    left: float
    right: float
    y: float
    size: float
    is_bold: bool
    ends_in_space: bool = False


@dataclass(slots=True)
class Sheet:
    lines: list[Line]  # in the order that they were drawn
    sideways: list[Line]
    height: float
    is_scanned: bool = False


class TextPage:
    """Reads an open text page of pdfium, whose positions count UTF-16 units."""

    def __init__(self, handle: Any, count: int) -> None:
        self._handle = handle
        units = (ctypes.c_ushort * (2 * count + 1))()
        written = max(pdfium.FPDFText_GetText(handle, 0, count, units) - 1, 0)
        text = ctypes.string_at(units, 2 * written).decode("utf-16-le", "surrogatepass")
        self._text = text if len(text) == written else _ASTRAL.sub(_surrogates, text)
        self._is_shifted = written != count  # the text leaves out what has no Unicode value
        self._is_plain = not _NOT_ALPHABETIC.search(self._text)
        self.spans = [line.span() for line in _LINE.finditer(self._text)]
        self._numbers = (ctypes.c_double * 4)()
        self._out = [ctypes.byref(self._numbers, 8 * n) for n in range(4)]
        self._transform = (ctypes.c_float * 6)()
        self._name = ctypes.create_string_buffer(128)
        self._name_size = ctypes.c_ulong(len(self._name))
        self._bold_fonts: dict[bytes, bool] = {}
        self._turn = self._upright = 0  # of the lines, and of their letters
        self._is_right_to_left = not self._is_plain and len(self.spans) < 3 * sum(
            bool(RIGHT_TO_LEFT.search(self._text, *span)) for span in self.spans
        )

    def sheet(self, box: Any) -> Sheet:
        longest = sorted(self.spans, key=lambda span: span[0] - span[1])[:3]
        turns = Counter(self._direction(start) for start, _ in longest)
        self._turn = self._upright = (turns.most_common(1)[0][0] or 0) if turns else 0
        if longest and not self._turn and all(map(self._runs_down, longest)):
            self._turn = 3
        top, bottom = (
            (box.top, box.bottom),
            (-box.left, -box.right),
            (-box.bottom, -box.top),
            (box.right, box.left),
        )[self._turn]
        sheet = Sheet([], [], top - bottom)
        placed = [(span, *self._line(*span, top)) for span in self.spans]
        if len(spans := _mended(placed)) < len(placed):
            known = {span: rest for span, *rest in placed}
            placed = [(span, *(known.get(span) or self._line(*span, top))) for span in spans]
        if halves := self._halves([(span, line) for span, line, is_level in placed if is_level]):
            spans = [half for span in spans for half in halves.get(span, [span])]
            placed = [(span, *self._line(*span, top)) for span in spans]
        for _, line, is_level in placed:
            (sheet.lines if is_level else sheet.sideways).append(line)
        return sheet

    def _index(self, position: int) -> int:
        return _character_at(self._handle, position) if self._is_shifted else position

    def _direction(self, position: int) -> int | None:
        """Return the quarter turns of a character, or None for a slanting one."""
        _matrix(self._handle, self._index(position), self._transform)
        a, b = self._transform[:2]
        if abs(b) <= 0.2 * abs(a):
            return 0 if a >= 0 else 2
        return None if abs(a) > 0.2 * abs(b) else 1 if b > 0 else 3

    def _runs_down(self, span: tuple[int, int]) -> bool:
        """Whether upright characters stand one below another, as Japanese may."""
        (left, right), last = self._extent(span[0]), self._extent(span[1] - 1)
        is_narrow = abs(last[0] - left) < right - left
        return is_narrow and span[1] - span[0] > 8 and bool(UNSPACED.search(self._text, *span))

    def _extent(self, position: int) -> tuple[float, float]:
        _box(self._handle, self._index(position), *self._out)
        left, right, bottom, top = self._numbers[:]
        if not self._turn:
            return left, right
        return ((bottom, top), (-right, -left), (-top, -bottom))[self._turn - 1]

    def _room(self, position: int) -> tuple[float, float]:
        """As `_extent`, but with the white space that belongs to the character."""
        if self._turn:
            return self._extent(position)
        _cell(self._handle, self._index(position), self._transform)
        return self._transform[0], self._transform[2]

    def _is_bold(self, index: int) -> bool:
        _font(self._handle, index, self._name, self._name_size, None)
        name = self._name.value
        if (is_bold := self._bold_fonts.get(name)) is None:
            is_bold = self._bold_fonts[name] = bool(_BOLD.search(name))
        return is_bold

    def _line(self, start: int, stop: int, top: float) -> tuple[Line, bool]:
        """Return a line, and whether it runs the way that the page's text does."""
        handle, text = self._handle, self._text[start:stop]
        # The middle speaks for the line: a bullet, an initial or a note's number is at an end.
        middle = (start + stop) // 2
        while self._text[middle].isspace():
            middle += 1
        is_level = self._direction(middle) == self._upright
        index = self._index(middle)
        a, b, c, d = self._transform[:4]
        size = abs(_font_size(handle, index) * (a * d - b * c)) / (math.hypot(a, b) or 1)
        _origin(handle, index, self._out[0], self._out[1])
        x, y = self._numbers[:2]
        y = top - (y, -x, -y, x)[self._turn]
        is_bold = self._is_bold(index) and all(
            self._is_bold(self._index(position))
            for position in (start + len(text) // 4, stop - 1 - len(text) // 8)
            if not self._text[position].isspace()
        )
        if is_level and (
            self._is_right_to_left or (not self._is_plain and RIGHT_TO_LEFT.search(text))
        ):
            text, left, right = in_logical_order(
                text, lambda n: self._extent(start + n), lambda n: self._room(start + n), size
            )
        else:
            left, right = self._extent(start)[0], self._extent(stop - 1)[1]
            if not self._is_plain:
                text = _AFTER_A_SIGN.sub(lambda gap: self._space(start, gap, size), text)
        if not self._is_plain:
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
            text = _GLYPH_FORMS.sub(lambda forms: unicodedata.normalize("NFKC", forms[0]), text)
        if size < 2:  # a font of bitmaps, which has a scale of its own
            size = round(2 * abs(right - left) / (stop - start)) or 1
        text = text.replace("\r\n", " ") or "\ufffd"
        ends_in_space = self._text[stop : stop + 1] == " "
        return Line(
            text, left, max(left, right), y, round(size, 1), is_bold, ends_in_space
        ), is_level

    @cached_property
    def _omits_signs(self) -> bool:
        """Whether a syllable's box leaves out its vowel stroke, so that a space follows each."""
        after = [
            self._text[sign.end() : sign.end() + 1] for sign in _WIDE_SIGN.finditer(self._text)
        ]
        return sum(map(str.isalpha, after)) < len(after) / 20

    def _space(self, offset: int, gap: re.Match[str], size: float) -> str:
        """Where a file spells out its syllables, pdfium both adds spaces and loses them."""
        left, right = self._extent(sign := offset + gap.start() - 1)
        if self._omits_signs and _WIDE_SIGN.search(self._text, sign - 1, sign + 1):
            right += 0.27 * size
        space = " " if self._extent(offset + gap.end())[0] - right > 0.12 * size else ""
        if space == gap[0]:
            return space
        letter = self._extent(sign - 1)
        return space if abs(letter[1] - left) < 0.01 or letter == (left, right) else gap[0]

    def _halves(
        self, placed: list[tuple[tuple[int, int], Line]]
    ) -> dict[tuple[int, int], list[tuple[int, int]]]:
        """Cut the lines that pdfium has run together, where two columns were drawn row by row."""
        long = [(span, line) for span, line in placed if len(line.text) > 2 * _COLUMN_LINE]
        if len(long) < _COLUMN_LINES:
            return {}
        left, right = min(line.left for _, line in long), max(line.right for _, line in long)
        gutter = (left + right) / 2
        wide = [
            (span, line) for span, line in long if line.right - line.left > 1.4 * (gutter - left)
        ]
        if not any(self._cut(*one, gutter) for one in wide[len(wide) // 3 :: len(wide) // 3 + 1]):
            return {}
        halves = {span: cut for span, line in placed if (cut := self._cut(span, line, gutter))}
        if len(halves) < _COLUMN_LINES:
            return {}
        for side in zip(*halves.values(), strict=True):  # a table's rows stay whole
            cells = [self._text[start:stop] for start, stop in side]
            is_wordy = sum(map(str.isalpha, "".join(cells))) > 0.65 * sum(map(len, cells))
            if not is_wordy or median(map(len, cells)) < _COLUMN_LINE:
                return {}
        return halves

    def _cut(self, span: tuple[int, int], line: Line, x: float) -> list[tuple[int, int]] | None:
        if not line.left < x < line.right:
            return None
        spaces = list(_SPACE.finditer(self._text, *span))
        found = bisect_left(spaces, x, key=lambda space: self._extent(space.end())[0])
        if found == len(spaces):
            return None
        before, after = spaces[found].span()
        end, start = self._extent(before - 1)[1], self._extent(after)[0]
        is_gutter = start - end > 1.2 * line.size and end < x + line.size
        return [(span[0], before), (after, span[1])] if is_gutter else None


def _mended(placed: list[tuple[tuple[int, int], Line, bool]]) -> list[tuple[int, int]]:
    """Join the pieces of a line that pdfium has cut at a raised figure or a vowel sign."""
    spans = [span for span, _, _ in placed[:1]]
    for (_, one, _), (span, other, is_level) in pairwise(placed):
        if (
            abs(one.y - other.y) < 0.5 * one.size
            and -one.size < max(other.left - one.right, one.left - other.right) < 0.7 * one.size
            and is_level
            and one.text[-1] != BROKEN
        ):
            spans[-1] = spans[-1][0], span[1]
        else:
            spans.append(span)
    return spans


def _surrogates(character: re.Match[str]) -> str:
    high, low = divmod(ord(character[0]) - 0x10000, 0x400)
    return chr(0xD800 + high) + chr(0xDC00 + low)
