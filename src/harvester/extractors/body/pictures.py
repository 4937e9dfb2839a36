"""Choosing the pictures that belong to the story."""

from __future__ import annotations

import numpy as np

from harvester.extractors.body.rules.thresholds import NEARLY_ALL_LINKED
from harvester.formats.blocks import Picture
from harvester.page.pictures import picture_source
from harvester.page.tree import DensityTree, Role
from harvester.page.tree.masks import INSERTS
from harvester.page.tree.outline import Flags, Floats, Ints
from harvester.page.tree.tags import CODES
from harvester.page.tree.text import tidy

_FURNITURE = INSERTS | Role.TEASER
_ILLUSTRATION = Role.FIGURE | Role.MEDIA | Role.CAPTION
_BLOCKS_IN_A_CAPTION = 3


def find_pictures(
    tree: DensityTree, kept: Flags, kept_inside: Floats, headline: int | None
) -> tuple[Ints, list[Picture]]:
    """Return the nodes and pictures that stand among the kept blocks, alone or with a caption."""
    blocks = kept.nonzero()[0]
    first, last = blocks[0], blocks[-1]
    container = np.flatnonzero(kept_inside == kept_inside[0])[-1]
    if tree.stop[container] - tree.first[container] == 1:
        container = tree.parent[tree.owner[first]]
    start = tree.opens[container] if headline is None or headline > first else tree.starts[headline]
    stop = tree.starts[last + 1] if last + 1 < len(tree) else len(tree.pieces)
    nodes = ((tree.tag == CODES["img"]) & tree.shown).nonzero()[0]
    nodes = nodes[
        (tree.opens[nodes] > start) & (tree.opens[nodes] < min(stop, tree.closes[container]))
    ]
    if not len(nodes):
        return nodes, []
    # Text beside a picture that was dropped is a caption, or else shows it to be a teaser.
    is_dropped = kept_inside == 0
    has_caption_only = (tree.stop - tree.first <= _BLOCKS_IN_A_CAPTION) & (
        tree.sum_by_node(tree.link_share > NEARLY_ALL_LINKED) == 0
    )
    is_other = (tree.own_roles & _FURNITURE != 0) | ~(
        has_caption_only | (tree.own_roles & _ILLUSTRATION != 0)
    )
    holder = tree.nearest(tree.ink > 0)[nodes]
    is_furniture = tree.within(is_dropped & (tree.own_roles & _FURNITURE != 0))[holder]
    nodes = nodes[~is_furniture & ~(is_dropped & is_other)[holder]]
    found: dict[str, tuple[int, Picture]] = {}
    for node in nodes.tolist():
        image = tree.elements[node]
        if source := picture_source(image):
            found.setdefault(source, (node, Picture(source, tidy(image.get("alt", "")))))
    return np.array([node for node, _ in found.values()], np.int64), [
        picture for _, picture in found.values()
    ]
