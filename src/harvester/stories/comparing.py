"""Whether one text is a copy of another.

Sharing most words is not enough, since form letters do. A copy may lack or add anything, but
where it says something else in the same place, that must not be another name, sum or date.
A false join hides an alert and a missed one only repeats it, so doubt means no.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from harvester.stories.sketches import SHINGLE, WEIGHT, Sketch
from harvester.stories.words import FACT, PERHAPS, PLAIN, POINT, Flags, is_among

_OF_SHORTER, _OF_LONGER = 0.6, 0.2  # the least shares of their words that are in the other
_PASSAGE = 30  # words
_NAME = 10
_SHORT_TEXT = 80
_EDITS = 3  # so many unlike changes show an editor's hand; a form has fewer blanks for names


class _Gap(NamedTuple):
    """Words in a row that the other text lacks."""

    words: list[int]
    before: tuple[int, ...]  # the hashes around it
    after: tuple[int, ...]
    closes: bool  # it is in the last line, or runs to the end
    rest: int  # words from its start to the text's end


def is_copy(one: Sketch, other: Sketch) -> bool:
    """Whether two articles are one story. Their order does not matter."""
    if len(one.words) > len(other.words):
        one, other = other, one
    first = _first_difference(one, other)
    if first >= FACT or (shared := _shared(one, other)).mean() < _OF_SHORTER:
        return False
    if (others_shared := _shared(other, one)).mean() < _OF_LONGER or _differ_in_title(one, other):
        return False
    of_one_site = _of_one_site(one, other)
    is_doubtful, edits = first == PERHAPS, set[tuple[int, ...]]()
    swaps = deque[set[int]](maxlen=_EDITS)
    for ours, theirs in _paired(_gaps(one, shared), _gaps(other, others_shared)):
        if not theirs:
            if ours.before and ours.after and (of_one_site or not ours.closes):
                edits.add((ours.words[0] >> 2,))
                is_doubtful |= _may_be_name(ours)
            continue
        weight = _replaced(ours.words, theirs.words)
        if _is_footer(ours, theirs) or _is_footer(theirs, ours):
            if weight == POINT and of_one_site:
                return False
            continue
        if ours.closes and theirs.closes and not of_one_site:  # two footers
            if weight == POINT:
                return False
            continue
        shorter = min(len(ours.words), len(theirs.words))
        edit = ours.words[0] >> 2, theirs.words[0] >> 2
        if weight >= FACT or shorter > _PASSAGE or (weight == PERHAPS and edit in edits):
            return False
        is_doubtful |= weight == PERHAPS or (_may_be_name(ours) and _may_be_name(theirs))
        if of_one_site:  # a name may be in lower case, as a web shop's is
            changed = set(ours.words) ^ set(theirs.words)
            is_doubtful |= changed in swaps or _heaviest([*changed]) >= FACT
            swaps.append(changed)
        edits.add(edit)
    return not is_doubtful or len(edits) >= _EDITS


def _of_one_site(one: Sketch, other: Sketch) -> bool:
    """If so, a footer is no reason for their endings to differ."""
    return one.site == other.site != 0


def _is_footer(gap: _Gap, other: _Gap) -> bool:
    """Whether a text was cut and given a footer, where the other goes on."""
    return not gap.after and gap.rest > SHINGLE and other.rest > max(_PASSAGE, 2 * gap.rest)


def _shared(one: Sketch, other: Sketch) -> Flags:
    found = is_among(one.shingles, np.sort(other.shingles))
    return np.convolve(found, np.ones(SHINGLE, bool))


def _gaps(text: Sketch, shared: Flags) -> list[_Gap]:
    padded = np.concatenate([[True], shared, [True]])
    edges = np.flatnonzero(padded[1:] != padded[:-1]).reshape(-1, 2).tolist()
    if not edges:
        return []
    words, hashes = text.words.tolist(), text.hashes.tolist()
    return [
        _Gap(
            words[start:stop],
            before=tuple(hashes[max(start - 3, 0) : start]),
            after=tuple(hashes[stop : stop + 3]),
            closes=start >= text.last_line or stop == len(words),
            rest=len(words) - start,
        )
        for start, stop in edges
    ]


def _paired(ours: list[_Gap], theirs: list[_Gap]) -> Iterator[tuple[_Gap, _Gap | None]]:
    """Yield each gap with the other text's gap in the same place, if it has one."""
    places: dict[object, list[int]] = {}
    for number, gap in reversed(list(enumerate(theirs))):
        for place in _places(gap):
            places.setdefault(place, []).append(number)
    left = dict(enumerate(theirs))
    for gap in ours:
        match = None
        for place in _places(gap):
            numbers = places.get(place)
            while numbers and not match:
                match = left.pop(numbers.pop(), None)
        yield gap, match
    for gap in left.values():
        yield gap, None


def _places(gap: _Gap) -> tuple[object, ...]:
    return (gap.before, gap.after), (gap.before, None), (None, gap.after)


def _heaviest(words: list[int]) -> int:
    return max((word & WEIGHT for word in words), default=PLAIN)


def _replaced(ours: list[int], theirs: list[int]) -> int:
    """Return the greatest weight at which each side says something that the other does not."""
    for weight in POINT, FACT, PERHAPS:
        if _lacks(ours, theirs, weight) and _lacks(theirs, ours, weight):
            return weight
    return PLAIN


def _lacks(words: list[int], wanted: list[int], weight: int) -> bool:
    rest = (word >> 2 for word in words)  # order counts: 3 April is not 4 March
    return not all(word >> 2 in rest for word in wanted if word & WEIGHT >= weight)


def _may_be_name(gap: _Gap) -> bool:
    """Or a part of one: Quay Marine Ltd is not Quay Ltd."""
    return len(gap.words) <= _NAME and all(word & WEIGHT for word in gap.words)


def _first_difference(one: Sketch, other: Sketch) -> int:
    """Weigh the first difference, if the texts go on alike after it.

    This spares most form letters the rest, and shows what leaves no gap: a name that stands
    elsewhere in the text too.
    """
    differs = one.hashes != other.hashes[: len(one.hashes)]
    place = int(differs.argmax())
    if not differs[place]:
        return PLAIN
    closes = place + SHINGLE >= min(one.last_line, other.last_line)
    window = differs[place : place + 2 * SHINGLE]
    if 2 * window.sum() < len(window):
        weight = min(int(text.words[place]) & WEIGHT for text in (one, other))
        return PLAIN if closes and weight < POINT else weight
    for short, long in ((one, other), (other, one)) if place and not closes else ():
        after = short.shingles[place : place + 1]
        shifts = np.flatnonzero(is_among(long.shingles[place + 1 : place + 1 + _NAME], after))
        if len(shifts) and (long.words[place : place + shifts[0] + 1] & WEIGHT).all():
            return PERHAPS
    return PLAIN


def _differ_in_title(one: Sketch, other: Sketch) -> bool:
    """Whether only the titles say who is meant, as over "see the attached decision"."""
    ours, theirs = ({word >> 2: word for word in each.title.tolist()} for each in (one, other))
    if ours.keys() <= theirs.keys() or theirs.keys() <= ours.keys():
        return False
    said = {*one.hashes.tolist(), *other.hashes.tolist()}
    is_form = 2 * len(ours.keys() & theirs.keys()) >= min(len(ours), len(theirs))
    is_aside = all(4 * len(title.keys() & said) < len(title) for title in (ours, theirs))
    is_stock = (is_form or is_aside) and len(other.words) <= _SHORT_TEXT
    least = PERHAPS if is_stock and _of_one_site(one, other) else POINT
    return all(
        _heaviest([own[each] for each in own.keys() - rest.keys() - said]) >= least
        for own, rest in ((ours, theirs), (theirs, ours))
    )
