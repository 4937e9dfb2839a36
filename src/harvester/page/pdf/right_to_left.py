"""Arabic and Hebrew lines in the order that they were typed.

A PDF holds them as they look, and pdfium's way of turning them round depends on its version and
on the file's producer. So the words are put in order by where they stand.
"""

from __future__ import annotations

import re
from collections.abc import Callable

Extent = Callable[[int], tuple[float, float]]

_HEBREW = "\u0591-\u05bd\u05bf-\u05f2\ufb1d-\ufb4f"
_ARABIC = (
    "\u0610-\u061a\u0620-\u065f\u066e-\u06d3\u06d5-\u06ef\u06fa-\u08ff\ufb50-\ufdff\ufe70-\ufefc"
)
_LETTERS = _HEBREW + _ARABIC
RIGHT_TO_LEFT = re.compile(f"[{_LETTERS}]")
_PIECE = re.compile(rf"([{_LETTERS}\u200c]+)|([^\W\d_{_LETTERS}]+)|(\d+)|[\ud800-\udfff]{{2}}|\S")
# Lam with alef, or a letter with a non-joiner, may be one glyph, whose characters come swapped.
_ONE_GLYPH = re.compile("[\u0622\u0623\u0625\u0627]\u0644|.\u200c")
# Where Persian may stop two letters from joining: after a prefix or a silent h, and before an ending.
_SEAM = re.compile("(?:^ن?می|^بی|(?<=.)ه|[^اآأإدذرزژوؤءة\u200c](?=ها|تر|ای$))(?=\\w)")
_VOWEL_SIGN = re.compile("[\u0591-\u05c7\u064b-\u065f\u0670]")
# Over a letter for each piece: R and L for words of either direction, and 1 for digits.
_NUMBER = r"[$€£#]?1(?:[.,:/٫٬-]1)*%?"
_LEFT_TO_RIGHT = re.compile(rf"(?:{_NUMBER})?L(?:[^R]*L)?(?:[ .-]?{_NUMBER})?|{_NUMBER}")
_RIGHT_TO_LEFT = re.compile(r"R(?:[^L]*R)?")
_BRACKET = re.compile(r"(?<!\S)[)\]»](?=\w)|(?<=\S)[(\[«](?![\w\"“])")
_LONGEST_WORD = 60
_MIRRORED = str.maketrans("()[]«»", ")(][»«")


def in_logical_order(
    text: str, extent: Extent, room: Extent, size: float
) -> tuple[str, float, float]:
    """Return a line's text and its two edges.

    `extent` gives the edges of one character's ink, and `room` those of its place on the line.
    """
    pieces = []
    for match in _PIECE.finditer(text):
        (start, stop), word = match.span(), match[0]
        first = extent(start)
        last = extent(stop - 1) if stop - start > 1 else first
        if match.lastindex == 1 and _VOWEL_SIGN.search(word):
            edges = [extent(position) for position in range(start, stop)]
            word, first, last = _vowelled(word, edges), min(edges), max(edges)
        elif match.lastindex == 1 and first[0] < last[0] and first[1] < last[1]:
            word = _with_non_joiners(word[::-1], range(stop - 1, start - 1, -1), extent, size)
        elif match.lastindex == 1:
            for pair in _ONE_GLYPH.finditer(word):
                at = pair.start()
                if extent(start + at) == extent(start + at + 1):
                    word = word[:at] + pair[0][::-1] + word[at + 2 :]
            word = _with_non_joiners(word, range(start, stop), extent, size)
        if match.lastindex != 1:
            first, last = room(start), room(stop - 1)
        kind = " RL1"[match.lastindex] if match.lastindex else word[0]
        pieces.append((min(first[0], last[0]), max(first[1], last[1]), start, stop, word, kind))
    pieces.sort(key=lambda piece: piece[0] + piece[1])

    words, kinds = [], []
    for before, (left, _, start, stop, word, kind) in zip([None, *pieces], pieces, strict=False):
        if before:
            between = min(abs(start - before[3]), abs(before[2] - stop))
            gap = (left - before[1]) / size
            # pdfium's spaces are a hint, except by brackets and vowel signs.
            is_hint = between < 2 and kind not in "()[]" and before[5] not in "()[]"
            is_hint &= not (between and _VOWEL_SIGN.search(word + before[4]))
            if gap > ((0.4, 0.1)[between] if is_hint else 0.23):
                words.append(" ")
                kinds.append(" ")
        words.append(word)
        kinds.append(kind)
    shown = "".join(kinds)
    is_mainly_so = 2 * shown.count("R") >= shown.count("L")
    for run in (_LEFT_TO_RIGHT if is_mainly_so else _RIGHT_TO_LEFT).finditer(shown):
        words[run.start() : run.end()] = words[run.start() : run.end()][::-1]
    line = "".join(words[::-1] if is_mainly_so else words)
    line = _BRACKET.sub(lambda bracket: bracket[0].translate(_MIRRORED), line)
    return line, pieces[0][0], pieces[-1][1]


def _with_non_joiners(word: str, positions: range, extent: Extent, size: float) -> str:
    """Most producers leave out the non-joiner, which shows only as a gap in the stroke."""

    def mended(seam: re.Match[str]) -> str:
        gap = extent(positions[seam.end() - 1])[0] - extent(positions[seam.end()])[1]
        return seam[0] + "\u200c" * (gap > 0.04 * size)

    return _SEAM.sub(mended, word)


def _vowelled(word: str, edges: list[tuple[float, float]]) -> str:
    """Put each letter in its place, and after it the signs that stand over or under it."""
    # A glyph that is drawn in parts repeats its characters.
    placed = list(dict.fromkeys(zip(map(sum, edges), word, strict=True)))[::-1]
    letters = sorted((one for one in placed if not _VOWEL_SIGN.match(one[1])), key=lambda x: -x[0])
    if not letters or len(word) > _LONGEST_WORD:
        return word
    clusters = [letter for _, letter in letters]
    for centre, sign in placed:
        if _VOWEL_SIGN.match(sign):
            distances = [abs(centre - other) for other, _ in letters]
            clusters[distances.index(min(distances))] += sign
    return "".join(clusters)
