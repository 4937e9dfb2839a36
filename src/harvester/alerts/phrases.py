"""Finding many names or keywords in a text at once, on word edges."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

from ahocorasick_rs import AhoCorasick

from harvester.alerts import endings
from harvester.alerts.text import UNSPACED, Text, fold, plain

T = TypeVar("T")

_UNSPACED = re.compile(f"[{UNSPACED}]")
_AMPERSAND_INITIAL = re.compile(" & [A-Z](?![A-Za-z])")
# In a shorter keyword an ending too often makes another word, as "ban" and "band" show.
_LONG_WORD = 6


class Phrase:
    """One way to write a name. It is empty, and false, if it has no letter or digit."""

    def __init__(self, spelling: str) -> None:
        spelling = plain(spelling)
        folded = fold(spelling)
        self.folded = folded.strip()
        self.spelling = spelling[len(folded) - len(folded.lstrip()) :][: len(self.folded)]
        self.is_short = len(self.spelling) <= 3
        self.needs_capitals = self.is_short and self.spelling.isupper()
        # The part that never changes, and that the automaton looks for.
        self.stem = self.folded
        self.declines = bool(endings.CYRILLIC_WORD.fullmatch(self.folded.partition(" ")[0]))
        if self.declines:
            self.stem = _cyrillic_stem(self.folded.partition(" ")[0])

    def __bool__(self) -> bool:
        return any(map(str.isalnum, self.folded))

    def end(self, text: Text, start: int) -> int | None:
        """Given that the stem is at `start`, return where the phrase ends, if it is there."""
        if self.declines:
            declined = self._declined.match(text.folded, start)
            return declined.end() if declined else None
        end = start + len(self.folded)
        if text.folded[end] != " " and not _UNSPACED.match(self.folded[-1]):
            ending = text.folded[end : text.folded.index(" ", end)]
            if not self._takes(ending, text, end):
                return None
        written = text.plain[start:end]
        if self.needs_capitals and not written.isupper():
            return None
        if len(written) <= 2 and _AMPERSAND_INITIAL.match(text.plain, end):
            return None  # KT&G is not KT
        return end if written.isascii() or self._accents_agree(written) else None

    def _takes(self, ending: str, text: Text, end: int) -> bool:
        if ending == "s":
            return not self.is_short or text.plain[end] == "s"
        if not ending.isascii():
            return bool(endings.PARTICLES.fullmatch(ending))
        return self._inflects(ending, text)

    def _inflects(self, ending: str, text: Text) -> bool:
        # Elsewhere these endings make other words: Metalle is German for metals.
        return bool(endings.FINNISH_CASE.fullmatch(ending)) and text.is_finnish

    def _accents_agree(self, written: str) -> bool:
        """Either side may leave an accent out, but lån is not län."""
        return all(
            ours == theirs or bare in (ours, theirs, " ")
            for ours, theirs, bare in zip(
                self.spelling.casefold(), written.casefold(), self.folded, strict=False
            )
        )

    @cached_property
    def _declined(self) -> re.Pattern[str]:
        words = (
            _cyrillic_stem(word) + endings.CYRILLIC_CASE
            if len(word) > 2 and endings.CYRILLIC_WORD.fullmatch(word)
            else re.escape(word)
            for word in self.folded.split()
        )
        return re.compile(" +".join(words) + "(?= )")


class Keyword(Phrase):
    """A topic, which inflects more freely than a name."""

    def _takes(self, ending: str, text: Text, end: int) -> bool:
        return super()._takes(ending, text, end) or bool(endings.KOREAN_VERB.fullmatch(ending))

    def _inflects(self, ending: str, text: Text) -> bool:
        if ending == "es" and self.folded.endswith(("s", "x", "ch", "sh")):
            return True
        return len(self.folded.rpartition(" ")[2]) >= _LONG_WORD and bool(
            endings.GERMANIC.fullmatch(ending) or endings.FINNISH_CASE.fullmatch(ending)
        )


class Prefix(Keyword):
    """A keyword whose last word may go on in any way."""

    def __init__(self, spelling: str) -> None:
        super().__init__(spelling)
        self.stem, self.declines = self.folded, False

    def _takes(self, ending: str, text: Text, end: int) -> bool:
        return True


class Hit(NamedTuple, Generic[T]):
    """Where something was found, and whose it is."""

    start: int
    end: int
    owner: T


class Finder(Generic[T]):
    """Finds phrases, each with its owner, in time that hardly depends on their number."""

    def __init__(self, phrases: Iterable[tuple[Phrase, T]]) -> None:
        anchors: dict[str, list[tuple[Phrase, T]]] = {}
        for phrase, owner in phrases:
            # With the space in the pattern, the automaton itself skips the insides of words.
            edge = "" if _UNSPACED.match(phrase.stem) else " "
            for prefix in endings.prefixes(phrase.stem):
                anchors.setdefault(edge + prefix + phrase.stem, []).append((phrase, owner))
        self._automaton = AhoCorasick(list(anchors), store_patterns=False)
        self._phrases = list(anchors.values())

    def find(self, text: Text) -> Iterator[Hit[T]]:
        """Yield every occurrence, including those inside a longer one."""
        anchors = self._automaton.find_matches_as_indexes(text.folded, overlapping=True)
        for index, _, stem_end in anchors:
            for phrase, owner in self._phrases[index]:
                start = stem_end - len(phrase.stem)
                if end := phrase.end(text, start):
                    yield Hit(start, end, owner)


def _cyrillic_stem(word: str) -> str:
    match = endings.CYRILLIC_STEM.fullmatch(word)
    return match[1] if match else word
