"""Arabic and Hebrew lines in the order that they were typed.

A PDF holds them as they look, and pdfium's way of turning them round depends on its version and
on the file's producer. So the words are put in order by where they stand.
"""

from __future__ import annotations

import re
from collections.abc import Callable

_LETTERS = "\u0591-\u05f4\u0610-\u061a\u0620-\u065f\u066e-\u06d3\u06d5-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"  # noqa: E501
RIGHT_TO_LEFT = re.compile(f"[{_LETTERS}]")
_PIECE = re.compile(rf"([{_LETTERS}]+)|([^\W\d_{_LETTERS}]+)|(\d+)|[\ud800-\udfff]{{2}}|\S")
_ALEF_LAM = re.compile("[\u0622\u0623\u0625\u0627]\u0644")
# Over a letter for each piece: R and L for words of either direction, and 1 for digits.
_NUMBER = r"[$€£#]?1(?:[.,:/٫٬-]1)*%?"
_LEFT_TO_RIGHT = re.compile(rf"(?:{_NUMBER})?L(?:[^R]*L)?(?:[ .-]?{_NUMBER})?|{_NUMBER}")
_RIGHT_TO_LEFT = re.compile(r"R(?:[^L]*R)?")
_BRACKET = re.compile(r"(?<!\S)[)\]](?=\w)|(?<=\S)[(\[](?![\w\"“])")
_MIRRORED = str.maketrans("()[]", ")(][")


def in_logical_order(
    text: str, extent: Callable[[int], tuple[float, float]], size: float
) -> tuple[str, float, float]:
    """Return a line's text and its two edges. `extent` gives the edges of one character."""
    pieces = []
    for match in _PIECE.finditer(text):
        (start, stop), word = match.span(), match[0]
        first = extent(start)
        last = extent(stop - 1) if stop - start > 1 else first
        if match.lastindex == 1 and first[0] < last[0] and first[1] < last[1]:
            word = word[::-1]
        elif match.lastindex == 1:
            for pair in _ALEF_LAM.finditer(word):  # one glyph, whose two letters were swapped
                at = pair.start()
                if extent(start + at) == extent(start + at + 1):
                    word = word[:at] + pair[0][::-1] + word[at + 2 :]
        kind = " RL1"[match.lastindex] if match.lastindex else word[0]
        pieces.append((min(first[0], last[0]), max(first[1], last[1]), start, stop, word, kind))
    pieces.sort(key=lambda piece: piece[0] + piece[1])

    words, kinds = [], []
    for before, (left, _, start, stop, word, kind) in zip([None, *pieces], pieces, strict=False):
        if before:
            between = min(abs(start - before[3]), abs(before[2] - stop))
            gap = (left - before[1]) / size
            if gap > (0.4, 0.1, 0.2)[min(between, 2)]:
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
