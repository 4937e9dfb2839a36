"""Measures of each block's characters that hold in any language."""

from __future__ import annotations

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from harvester.page.tree.outline import Flags, Floats, Ints

_SAMPLE = 80
_LARGEST = 2000  # past this, one block would outvote the rest of its page
_KIND_COUNT = 9
_OTHER, _DIGIT, _STOP, _COLON, _SEPARATOR, _WIDE, _MORE, _QUOTE, _THAI = range(_KIND_COUNT)
_KINDS = np.zeros(0x10000, np.uint8)
_KINDS[0x3040:0xA000] = _KINDS[0xAC00:0xD7A4] = _WIDE
_KINDS[0x0E00:0x0F00] = _THAI  # with Lao
for _kind, _characters in {
    _DIGIT: "0123456789٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹",
    _STOP: ".!?。．！？؟।۔։።",
    _COLON: ":：",
    _SEPARATOR: "|/·•｜>›©@ⓒ",
    _MORE: "…]→",
    _QUOTE: '"”“」',
}.items():
    _KINDS[list(map(ord, _characters))] = _kind


class Wording:
    """Statistics of the start and the end of each block."""

    def __init__(self, texts: list[str]) -> None:
        count = len(texts)
        lengths = np.fromiter(map(len, texts), np.int64, count)
        sampled = np.minimum(lengths, _SAMPLE)
        cells = np.arange(0, count * _KIND_COUNT, _KIND_COUNT).repeat(sampled)
        cells += _kinds("".join([text[:_SAMPLE] for text in texts]))
        shares = np.bincount(cells, minlength=count * _KIND_COUNT).reshape(count, -1).T / sampled
        # A Chinese, Japanese or Korean character says as much as two or three letters.
        self.size: Floats = np.minimum(lengths * (1 + 1.7 * shares[_WIDE]), _LARGEST)
        endings = _kinds("".join([text[-2:].rjust(2) for text in texts]))
        is_stop, last = endings == _STOP, endings[1::2]
        trails_off = (last == _MORE) | (is_stop[::2] & is_stop[1::2])
        self.ends_sentence: Flags = (is_stop[::2] | is_stop[1::2]) & ~trails_off
        self.ends_sentence |= (last == _THAI) & (lengths > 70)  # written without full stops
        self.has_label: Flags = (shares[_COLON] + shares[_SEPARATOR] > 0) & ~self.ends_sentence
        # A date, a time or a count, as comments and teasers carry.
        self.is_stamp: Flags = (shares[_DIGIT] > 0.15) & (lengths > 7) & (lengths < _SAMPLE)
        self.ends_quotation: Flags = last == _QUOTE
        self.introduces: Flags = last == _COLON
        copies = Counter(texts)
        self.copies: Ints = np.fromiter(map(copies.__getitem__, texts), np.int64, count)
        self.is_copy: Flags = self.copies > 1


def _kinds(text: str) -> NDArray[np.uint8]:
    kinds: NDArray[np.uint8] = _KINDS.take(
        np.frombuffer(text.encode("utf-32-le"), np.uint32), mode="clip"
    )
    return kinds
