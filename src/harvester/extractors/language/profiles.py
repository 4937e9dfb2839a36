"""Scoring a text against langdetect's n-gram profiles in one pass, with no sampling."""

from __future__ import annotations

import json
import unicodedata
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from harvester.plumbing.package_data import package_folder

_UNSEEN = 1e-5  # the share given to an n-gram that a profile lacks
_BITS = 16
_FOLDED_BELOW = 0x2000
_FIRST_TRIPLE = 1 << 2 * _BITS
# A profile fits if it knows this share of a text's triples, and its commonest ones turn up.
_KNOWN_TRIPLES = 0.6
_COMMON, _SEEN_OF_EXPECTED = 100, 0.5


class Profiles:
    """The log frequency of each letter, pair and triple in each of some languages."""

    def __init__(self, languages: tuple[str, ...]) -> None:
        self.languages = languages
        folder = package_folder("langdetect", "profiles")
        keys, shares = zip(*(_read_profile(folder / each) for each in languages), strict=True)
        self._keys, rows = np.unique(np.concatenate(keys), return_inverse=True)
        columns = np.repeat(np.arange(len(languages)), list(map(len, keys)))
        cells = rows * len(languages) + columns
        table = np.bincount(cells, np.concatenate(shares), len(self._keys) * len(languages))
        self._table = np.zeros((len(self._keys), len(languages)), np.float32)
        self._table.put(cells, np.log1p(table[cells].astype(np.float32) / _UNSEEN))
        self._commonest = cache(self._commonest_triples)

    def rank(self, text: str) -> tuple[dict[str, float], bool]:
        """Return each language's score, and whether the best one fits the text well."""
        codes = _fold(np.frombuffer(f" {text} ".encode("utf-32-le", "replace"), np.uint32))
        is_letter = codes != ord(" ")
        pairs = codes[:-1] << _BITS | codes[1:]
        triples = (pairs[:-1] << _BITS | codes[2:])[is_letter[1:-1]]
        keys = np.sort(
            np.concatenate((codes[is_letter], pairs[is_letter[:-1] | is_letter[1:]], triples))
        )
        rows = self._keys.searchsorted(keys) % len(self._keys)
        known = self._keys[rows] == keys
        scores = self._table[rows[known]]
        totals = scores.sum(axis=0)
        best = totals.argmax()
        found = rows[known & (keys >= _FIRST_TRIPLE)]
        coverage = np.count_nonzero(self._table[found, best]) / max(len(triples), 1)
        # Zulu is spelt much as Swahili is, but lacks what any Swahili text of its length has.
        common = self._commonest(int(best))
        shares = np.expm1(self._table[common, best]) * _UNSEEN
        expected = -np.expm1(-len(triples) * shares).sum()
        seen = len(set(common.tolist()).intersection(found.tolist()))
        fits = bool(coverage >= _KNOWN_TRIPLES and seen >= _SEEN_OF_EXPECTED * expected)
        return dict(zip(self.languages, totals.tolist(), strict=True)), fits

    def _commonest_triples(self, column: int) -> NDArray[np.intp]:
        first = self._keys.searchsorted(_FIRST_TRIPLE)
        return first + self._table[first:, column].argpartition(-_COMMON)[-_COMMON:]


@cache
def profiles(languages: tuple[str, ...]) -> Profiles:
    return Profiles(languages)


def _read_profile(path: Path) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    profile = json.loads(path.read_bytes())
    grams = profile["freq"]
    letters = np.array(list(grams), "U3").view(np.uint32).reshape(-1, 3)
    lengths = 1 + (letters[:, 1] > 0) + (letters[:, 2] > 0)
    codes = _fold(letters)
    keys = (codes[:, 0] << 2 * _BITS | codes[:, 1] << _BITS | codes[:, 2]) >> _BITS * (3 - lengths)
    counts = np.fromiter(grams.values(), np.float64, len(grams))
    return keys, counts / np.array(profile["n_words"])[lengths - 1]


def _fold(codes: NDArray[np.uint32]) -> NDArray[np.int64]:
    return _folding()[np.minimum(codes, _FOLDED_BELOW)]


@cache
def _folding() -> NDArray[np.int64]:
    """Map letters to lower case and all else to a space, merging those that the profiles merge."""
    table = np.full(_FOLDED_BELOW + 1, ord(" "))
    for code in (*range(0x980), *range(0x1E00, 0x1EA0)):
        if unicodedata.category(chr(code))[0] in "LM":
            table[code] = ord(chr(code).lower()[0])
    table[0x1EA0:0x1F00] = ord("ể")
    for letter, same in zip("șȘțȚی", "şşţţي", strict=True):
        table[ord(letter)] = ord(same)
    return table
