"""Lines into paragraphs, across columns and pages."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from harvester.page.pdf.hyphens import Hyphens
from harvester.page.pdf.lines import Line
from harvester.page.pdf.runs import (
    CLOSERS,
    FIGURES,
    are_alike,
    has_ended,
    is_item,
    runs_of,
    runs_on,
)
from harvester.page.pdf.typography import Typography

_SECTION = re.compile(r"(?:[IVX]+|\d\d?)\.? \D{4,80}")
_LONGEST_HEADING = 200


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
        return self.text.rstrip(CLOSERS).endswith((".", "。")) and (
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
        is_row = len(FIGURES.findall(self.text)) > 2
        return not (is_prose or is_row) and any(map(str.isalpha, self.text))


class _Unfinished(NamedTuple):
    """A paragraph whose run ended on a full line, on this page."""

    paragraph: Paragraph
    page: int

    def goes_on_at(self, line: Line, page: int, *, are_indented: bool) -> bool:
        last = self.paragraph.lines[-1]
        if not are_alike(last, line) or is_item(line.text):
            return False
        if page == self.page and line.y > last.y - line.size:  # further down the same column
            return runs_on(last.text, line.text) and line.y - last.y < 3 * line.size
        return not FIGURES.search(last.text) and (are_indented or not has_ended(last.text))


def paragraphs_of(pages: list[list[Line]], style: Typography) -> list[Paragraph]:
    paragraphs: list[Paragraph] = []
    # Notes or a caption may interrupt the text proper, so that has an open end of its own.
    open_text = open_any = None
    indented: Counter[bool] = Counter()
    for page, lines in enumerate(pages):
        for run in runs_of(lines, style):
            first, is_text = run.lines[0], style.is_body(run.lines[0])
            before: _Unfinished | None = open_text if is_text else open_any
            if (
                before
                and not run.is_indented(0)
                and before.goes_on_at(first, page, are_indented=indented[True] > indented[False])
            ):
                (current := before.paragraph).lines.append(first)
            else:
                paragraphs.append(current := Paragraph("", [first], page))
                indented[run.is_indented(0)] += is_text and not first.is_bold
            for n, line in enumerate(run.lines[1:], 1):
                if run.starts_paragraph(n):
                    paragraphs.append(current := Paragraph("", [], page))
                    indented[run.is_indented(n)] += is_text
                current.lines.append(line)
            open_any = _Unfinished(current, page) if run.ends_full() else None
            if first.size > 0.96 * style.size:
                open_text = open_any
    hyphens = Hyphens(pages)
    for paragraph in paragraphs:
        paragraph.text = hyphens.join(paragraph.lines)
    return paragraphs
