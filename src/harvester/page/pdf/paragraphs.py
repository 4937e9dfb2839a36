"""Lines into paragraphs, across columns and pages."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from harvester.page.pdf.hyphens import HYPHENS, Hyphens
from harvester.page.pdf.lines import UNSPACED, Line, Sheet
from harvester.page.pdf.right_to_left import RIGHT_TO_LEFT

_STOPS = tuple(".!?:。！？：؟।…")
_CLOSERS = "\"'”’»)」』）"
_BULLET = re.compile("[•◦▪■●○□◆◇※‣➢✓ㅇ①-⑳\ue000-\uf8ff]")
_ITEM = re.compile(
    r"(?:[-–*]|\(?(?:\d{1,3}|[a-z]|[ivx]{1,4})[.)]|\d{1,2}(?:\.\d{1,2})+\.?|\[\w{1,8}\]) "
)
_FIGURES = re.compile(r"\d%? (?:- )?[-+(]?\d")  # side by side, as in a table's row
_SECTION = re.compile(r"(?:[IVX]+|\d\d?)\.? \D{4,80}")
_LONGEST_HEADING = 200
_SAMPLE = 40


class Typography:
    """How most of a document's text is set."""

    def __init__(self, sheets: list[Sheet]) -> None:
        sample = [line for sheet in sheets[:: len(sheets) // _SAMPLE + 1] for line in sheet.lines]
        sample = sample or [line for sheet in sheets for line in sheet.lines]
        looks: dict[tuple[float, bool], int] = {}
        for line in sample:
            look = line.size, line.is_bold
            looks[look] = looks.get(look, 0) + len(line.text)
        self.size, self.is_bold = max(looks, key=looks.__getitem__)
        much = max(sum(looks.values()) / 7, 150)
        self._text_sizes = {
            size
            for (size, is_bold), count in looks.items()
            if count > much and not is_bold and size < 13
        }
        body = [line for line in sample if line.size == self.size]
        steps = Counter([round(below.y - line.y) for line, below in pairwise(body)])
        usual = [step for step in steps if 0.9 * self.size < step < 2.7 * self.size]
        most = max(map(steps.__getitem__, usual), default=0)
        # Where paragraphs are short, the step between them may be the commonest.
        self.leading = min((n for n in usual if steps[n] > most / 4), default=1.3 * self.size)
        self.width = sorted([line.right - line.left for line in body])[len(body) * 4 // 5]
        some = body[:: len(body) // 20 + 1]
        self.is_right_to_left = 2 * sum(bool(RIGHT_TO_LEFT.search(x.text)) for x in some) > len(
            some
        )

    def is_display(self, size: float) -> bool:
        """Whether a size is larger than the text's, which tables or small print may outweigh."""
        return size > 1.08 * self.size and size not in self._text_sizes

    def is_body(self, line: Line) -> bool:
        return abs(line.size - self.size) < 0.04 * self.size


@dataclass(slots=True)
class Paragraph:
    text: str
    lines: list[Line]
    page: int = 0

    @classmethod
    def of(cls, line: Line) -> Paragraph:
        return cls(line.text, [line])

    @property
    def look(self) -> tuple[int, bool]:
        return round(self.lines[0].size), self.lines[0].is_bold and self.lines[-1].is_bold

    @property
    def is_sentence(self) -> bool:
        return self.text.rstrip(_CLOSERS).endswith((".", "。")) and (
            self.text.count(" ") > 5 or ("。" in self.text and len(self.text) > 20)
        )

    def stands_out(self, style: Typography) -> bool:
        size = self.lines[0].size
        is_bolder = self.look[1] and not style.is_bold
        return style.is_display(size) or (is_bolder and size > 0.95 * style.size)

    def is_heading(self, style: Typography) -> bool:
        if len(self.text) > _LONGEST_HEADING:
            return False
        if not self.stands_out(style):
            return bool(_SECTION.fullmatch(self.text)) and self.text.isupper()
        is_large = self.lines[0].size > 1.08 * style.size
        is_prose = self.is_sentence and not (is_large and self.look[1])
        is_row = len(_FIGURES.findall(self.text)) > 2
        return not (is_prose or is_row) and any(map(str.isalpha, self.text))


def paragraphs_of(pages: list[list[Line]], style: Typography, hyphens: Hyphens) -> list[Paragraph]:
    paragraphs: list[Paragraph] = []
    # The last paragraph of the text proper, which notes or a caption may interrupt.
    open_one: Paragraph | None = None
    open_is_full = is_full = False
    indents = flush = 0
    for number, lines in enumerate(pages):
        for run in _runs(lines, style):
            starts, fulls, indented = _breaks(run, style)
            for line, starts_anew, is_indented, fills in zip(
                run, starts, indented, fulls, strict=True
            ):
                is_body = style.is_body(line)
                if line is run[0]:
                    last = open_one if is_body else paragraphs[-1] if paragraphs else None
                    was_full = open_is_full if is_body else is_full
                    goes_on = last and was_full and not is_indented
                    if last and goes_on and _resumes(last, line, number, indents > flush):
                        current, starts_anew = last, False
                elif starts_anew and is_body:
                    indents, flush = indents + is_indented, flush + (not is_indented)
                if starts_anew:
                    paragraphs.append(current := Paragraph("", [line], number))
                    flush += line is run[0] and is_body and not is_indented and not line.is_bold
                else:
                    current.lines.append(line)
                is_full = fills
                if line.size > 0.96 * style.size:
                    open_one, open_is_full = current, fills
    for paragraph in paragraphs:
        paragraph.text = hyphens.join(paragraph.lines)
    return paragraphs


def _runs(lines: list[Line], style: Typography) -> list[list[Line]]:
    """Cut wherever the type changes, or the next line is not just below."""
    runs = [lines[:1]] if lines else []
    spacing = 1.2 * style.leading / style.size
    for above, line in pairwise(lines):
        size, step = line.size, line.y - above.y
        if (
            abs(size - above.size) < 0.25 * size
            and 0.5 * size < step <= size * (spacing if size <= style.size else max(spacing, 1.6))
            and line.left < above.right + 2 * size
            and above.left < line.right + 4 * size
            and (_are_alike(above, line) or _runs_on(above.text, line.text))
        ):
            runs[-1].append(line)
        else:
            runs.append([line])
    return runs


def _breaks(run: list[Line], style: Typography) -> tuple[list[bool], list[bool], list[bool]]:
    """Return for each line whether it starts a paragraph, is full, and is indented."""
    if style.is_right_to_left:
        opens, ends = [-line.right for line in run], [-line.left for line in run]
    else:
        opens, ends = [line.left for line in run], [line.right for line in run]
    size, count, widest = run[0].size, len(run), max(ends)
    is_display = style.is_display(size) and count < 7
    starts, fulls, indented = [True], [], []
    for n, line in enumerate(run):
        near = slice(max(n - 3, 0), n + 4)
        margin = min(opens[near])
        edge = max(ends[near])
        if edge - margin < 0.75 * style.width:  # a list, or an address
            least = margin + (0.9 if count < 3 else 0.45) * style.width
            edge = max(edge, least, min(widest, margin + style.width))
        room = edge - ends[n]
        fulls.append(room < 0.2 * (edge - margin))
        inset = opens[n] - opens[n + 1 if n + 1 < count else n - 1]
        indented.append(0.7 * size < inset < 5 * size)
        if n + 1 == count:
            break
        text, below = line.text, run[n + 1].text
        if text.endswith(HYPHENS) or (is_display and not _ITEM.match(below)):
            starts.append(False)
            continue
        has_ended = text.rstrip(_CLOSERS).endswith(_STOPS)
        is_short = False
        if room > 1.2 * size:
            word = 2 if UNSPACED.match(below) else len(below.partition(" ")[0]) + 1
            needed = word * (ends[n + 1] - opens[n + 1]) / len(below)
            is_short = room > (1.1 if has_ended else 1.5) * needed + 0.5 * size
        steps_in = 0.7 * size < opens[n + 1] - opens[n] < 5 * size and (
            has_ended or room > size if n + 2 == count else opens[n + 1] - opens[n + 2] > 0.7 * size
        )
        if _BULLET.match(below) or (_ITEM.match(below) and (has_ended or text[-1] == ";")):
            starts.append(True)
        elif not has_ended and below[0].islower():
            starts.append(is_short and bool(_ITEM.match(below)))
        else:
            is_hanging = (
                starts[n] and not has_ended and bool(_ITEM.match(text) or _BULLET.match(text))
            )
            is_row = _FIGURES.search(text) and (text[-1].isdecimal() or _FIGURES.search(below))
            starts.append(is_short or (steps_in and not is_hanging) or bool(is_row))
    return starts, fulls, indented


def _are_alike(one: Line, other: Line) -> bool:
    return one.is_bold == other.is_bold and abs(one.size - other.size) < 0.06 * one.size


def _runs_on(text: str, below: str) -> bool:
    return text.endswith(HYPHENS) or (below[0].islower() and not text.endswith(_STOPS))


def _resumes(paragraph: Paragraph, line: Line, page: int, are_indented: bool) -> bool:
    """Whether a full line at the foot of a column or page goes on at the head of the next."""
    last = paragraph.lines[-1]
    if not _are_alike(last, line):
        return False
    if line.y > last.y - line.size and (page == paragraph.page or line.y - last.y < 4 * line.size):
        return (
            _runs_on(last.text, line.text)
            and line.y - last.y < 3 * line.size
            and not _ITEM.match(line.text)
        )
    if _BULLET.match(line.text) or _ITEM.match(line.text) or _FIGURES.search(last.text):
        return False
    return are_indented or not last.text.rstrip(_CLOSERS).endswith(_STOPS)
