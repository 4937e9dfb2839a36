"""The spaces of Indic scripts and Thai, which pdfium both adds and loses after a vowel sign."""

from __future__ import annotations

import re
import unicodedata
from functools import cached_property

from harvester.page.pdf.characters import Characters
from harvester.page.pdf.lines import Span

_SIGNS = "".join(c for c in map(chr, range(0x900, 0xF00)) if unicodedata.category(c)[0] == "M")
_AFTER_A_SIGN = re.compile(rf"(?<=\S[{_SIGNS}]) ?(?=\S)")
_STROKE = re.compile("[\u093e-\u0940\u0949-\u094c][\u0901\u0902]?")
_STROKE_WIDTH, _NARROWEST_SPACE = 0.27, 0.12  # of the type's size


class Syllables:
    def __init__(self, characters: Characters) -> None:
        self._characters = characters

    def respaced(self, span: Span, size: float) -> str:
        """Return a line's text, with a space after a sign only where the page shows one."""
        text, ink = self._characters.text, self._characters.ink

        def space(gap: re.Match[str]) -> str:
            left, right = ink(sign := span[0] + gap.start() - 1)
            unseen = self._omits_strokes and _STROKE.search(text, sign - 1, sign + 1)
            width = (ink(span[0] + gap.end())[0] - right) / (size or 1)
            shown = " " * (width > _NARROWEST_SPACE + (_STROKE_WIDTH if unseen else 0))
            if shown == gap[0]:
                return shown
            # Only a sign that shares its letter's box tells where the syllable ends.
            letter = ink(sign - 1)
            return shown if abs(letter[1] - left) < 0.01 or letter == (left, right) else gap[0]

        return _AFTER_A_SIGN.sub(space, text[slice(*span)])

    @cached_property
    def _omits_strokes(self) -> bool:
        """Whether a syllable's box leaves out its vowel's stroke, so that a space follows each."""
        text = self._characters.text
        after = [text[stroke.end() : stroke.end() + 1] for stroke in _STROKE.finditer(text)]
        return sum(map(str.isalpha, after)) < len(after) / 20
