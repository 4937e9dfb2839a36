"""Locating links and emphasis within the text of a block."""

from __future__ import annotations

from itertools import groupby, pairwise
from operator import itemgetter

from harvester.formats.blocks import Mark
from harvester.page.tree import DensityTree
from harvester.page.tree.outline import Ints
from harvester.page.tree.tags import CODES, tag_set
from harvester.page.tree.text import tidy

_TAGS = {"a": "a", "b": "strong", "strong": "strong", "i": "em", "em": "em"}
_TAGS |= dict.fromkeys(("code", "kbd", "samp"), "code")
_IS_MARK = tag_set(" ".join(_TAGS))
_BY_CODE = {CODES[name]: tag for name, tag in _TAGS.items()}


def find_marks(tree: DensityTree, blocks: Ints) -> list[tuple[Mark, ...]]:
    """Return the marks of each of `blocks`."""
    marks: list[tuple[Mark, ...]] = [()] * len(blocks)
    nodes = (_IS_MARK[tree.tag] & (tree.stop - tree.first == 1)).nonzero()[0]
    slots = blocks.searchsorted(tree.first[nodes]).clip(max=len(blocks) - 1)
    block = blocks[slots]
    wanted = (block == tree.first[nodes]) & (tree.tag[tree.owner[block]] != CODES["pre"])
    nodes, slots, block = nodes[wanted], slots[wanted], block[wanted]
    starts, stops = tree.starts[block], tree.stops[block]
    columns = (
        slots,
        block,
        starts,
        nodes,
        tree.tag[nodes],
        tree.opens[nodes].clip(min=starts),
        tree.closes[nodes].clip(max=stops),
    )
    rows = zip(*(column.tolist() for column in columns), strict=True)
    for (slot, number, start), run in groupby(rows, itemgetter(0, 1, 2)):
        found = list(run)
        text = tree.texts[number]
        cuts = sorted({start, *map(itemgetter(5), found), *map(itemgetter(6), found)})
        offsets = _offsets(tree.pieces, cuts, text)
        marks[slot] = tuple(
            Mark(
                begin,
                offsets[closes],
                tag,
                tree.elements[node].get("href", "") if tag == "a" else "",
            )
            for _, _, _, node, code, opens, closes in found
            for tag in (_BY_CODE[code],)
            if (begin := _skip_space(text, offsets[opens])) < offsets[closes]
        )
    return marks


def _offsets(pieces: list[str], cuts: list[int], text: str) -> dict[int, int]:
    """Map positions in the tree to where the text before them ends in the tidied `text`."""
    offset = 0
    offsets = {cuts[0]: 0}
    for start, stop in pairwise(cuts):
        if size := len(tidy("".join(pieces[start:stop]))):
            offset = _skip_space(text, offset) + size
        offsets[stop] = offset
    return offsets


def _skip_space(text: str, offset: int) -> int:
    return offset + text[offset : offset + 1].isspace()
