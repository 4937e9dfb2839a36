"""How most of a document's text is set, which is what titles, notes and gaps stand out from."""

from __future__ import annotations

from collections import Counter
from itertools import pairwise

from harvester.page.pdf.lines import Line, Sheet
from harvester.page.pdf.right_to_left import RIGHT_TO_LEFT

_SAMPLE = 40  # pages


class Typography:
    """`leading` is the step from one line to the next, and `width` that of a full line."""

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
