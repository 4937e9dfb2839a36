"""Joining a paragraph's lines, and the words that were broken at their ends.

There is no dictionary: the document's other words tell "investi-gation" from "well-known".
"""

from __future__ import annotations

import re
from functools import cached_property
from itertools import pairwise

from harvester import lexicon
from harvester.page.pdf.lines import BROKEN, Line

HYPHENS = (BROKEN, "-", "\u2010", "\xad")
UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]"
)
_TYPESET = ("\u2010", "\xad")  # hyphens that a program adds, and that people do not type
_PUNCTUATION = ".,;:!?()[]\"'“”„‘’«»"
_DASHES = "–—/"


class Hyphens:
    def __init__(self, pages: list[list[Line]]) -> None:
        self._texts = [line.text for lines in pages for line in lines]

    def join(self, texts: list[str]) -> str:
        parts: list[str] = []
        for text, below in pairwise(texts):
            end = text[-1]
            if end in HYPHENS and text[-2:-1].strip():
                parts += text[:-1], self._hyphen(text, below)
            elif end in _DASHES and text[-2:-1].strip():
                parts.append(text)
            elif end > "\u0dff" or below[0] > "\u0dff":
                is_unspaced = UNSPACED.match(end) or UNSPACED.match(below)
                parts += text, "" if is_unspaced else " "
            else:
                parts += text, " "
        return "".join([*parts, texts[-1]]).replace(BROKEN, "-")

    def _hyphen(self, text: str, below: str) -> str:
        """Return what stands between the two halves."""
        start, rest = _halves(text, below)
        if text[-1] == "\xad":
            return ""
        if not (start[-1:].isalpha() and rest[:1].isalpha()):
            return "-"
        if rest[0].isupper() != start.isupper() and len(start) > 1:
            return "-"
        start, rest = start.lower(), rest.lower()
        if start + rest in self._words:
            return ""
        if f"{start}-{rest}" in self._words:
            return "-"
        if text[-1] in _TYPESET:
            return ""
        if rest in lexicon.words("after_open_hyphen"):
            return "- "
        first, second = start.rpartition("-")[2], rest.partition("-")[0]
        if first in lexicon.words("compound_starts") or second in lexicon.words("compound_ends"):
            return "-"
        known = sum(len(half) > 2 and half in self._parts for half in (first, second))
        if self._breaks_words:
            return "-" if known == 2 or (known and "-" in start + rest) else ""
        return "-" if known or "-" in start + rest or self._breaks_words is False else ""

    @cached_property
    def _words(self) -> set[str]:
        """The words that stand whole on a line."""
        text = " ".join([f"{one}\0" if one[-1] in HYPHENS else one for one in self._texts])
        whole = text.lower().replace("\0 ", "\0").split()
        return {word.strip(_PUNCTUATION) for word in set(whole)}

    @cached_property
    def _parts(self) -> set[str]:
        compounds = [word for word in self._words if "-" in word and "\0" not in word]
        return self._words.union(*(word.split("-") for word in compounds))

    @cached_property
    def _breaks_words(self) -> bool | None:
        """Whether the producer breaks words with a plain hyphen; None if the text is too short."""
        breaks = [pair for pair in pairwise(self._texts) if pair[0][-1] in HYPHENS]
        plain = ["".join(_halves(*pair)).lower() for pair in breaks if pair[0][-1] not in _TYPESET]
        if 2 * len(plain) < len(breaks):
            return False
        if sum(word in self._words for word in plain) > len(plain) / 12:
            return True
        return False if len(self._texts) > 30 * len(plain) + 20 else None


def _halves(text: str, below: str) -> tuple[str, str]:
    start, rest = text[:-1].rpartition(" ")[2], below.partition(" ")[0]
    return start.lstrip(_PUNCTUATION), rest.rstrip(_PUNCTUATION)
