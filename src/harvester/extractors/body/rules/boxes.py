"""The rule that drops offers and biographies, which read like prose and may outweigh a story."""

from __future__ import annotations

import re

import numpy as np

from harvester.extractors.body import cues
from harvester.extractors.body.layout import Layout
from harvester.extractors.body.rules.thresholds import LINE, LONGEST_LABEL, PARAGRAPH, PHRASE
from harvester.page.tree import Role
from harvester.page.tree.masks import VERBATIM
from harvester.page.tree.outline import Flags, Floats
from harvester.page.tree.tags import ITALIC

_LARGEST_BOX = 1200
_SMALLEST_SHARE = 0.08  # of the kept text; the scores can be trusted with anything smaller
# Publishers give these names to the paid part of a story too, so a name alone proves nothing.
_BARRIER = re.compile("paywall|regwall|offer|subscri", re.IGNORECASE)


def offers_and_biographies(layout: Layout, kept: Flags, scores: Floats) -> Flags | None:
    """Drop a box below the story's opening that sells a subscription or presents the author."""
    tree, mass = layout.tree, layout.size * kept
    start = 0 if layout.headline is None else layout.headline + 1
    paragraphs = (mass[start:] > LINE).nonzero()[0] + start
    if not len(paragraphs):
        return None
    opening = int(paragraphs[0])
    # A box is the largest node around some text that does not hold the opening too.
    boxes = ((tree.first > opening) & (tree.first[tree.parent] <= opening)).nonzero()[0]
    totals = mass.cumsum()
    weight = totals[tree.stop[boxes] - 1] - totals[tree.first[boxes] - 1]
    boxes = boxes[(weight > _SMALLEST_SHARE * totals[-1]) & (tree.ink[boxes] < _LARGEST_BOX)]
    if not len(boxes):
        return None
    # Most of the nodes are plain paragraphs.
    is_box = (layout.span[boxes] > 1) | (tree.own_roles[boxes] & Role.BYLINE != 0)
    is_box |= ITALIC[tree.tag[tree.inner[tree.first[boxes]]]]
    drop = np.zeros(len(kept), np.bool_)
    for box in boxes[is_box].tolist():
        blocks = range(tree.first[box], tree.stop[box])
        if layout.roles[blocks[0]] & (VERBATIM | Role.QUOTE):
            continue
        if _is_offer(layout, box, blocks) or _is_biography(layout, box, blocks, opening):
            drop[blocks.start : blocks.stop] = True
    return drop


def _is_offer(layout: Layout, box: int, blocks: range) -> bool:
    tree = layout.tree
    is_pitch = layout.is_heading[blocks[0]] and layout.close_roles[blocks[-1]] & Role.BUTTON
    if is_pitch and _BARRIER.search(tree.classes[tree.style[box]]):
        return True
    lines = {block: tree.texts[block].lower() for block in blocks}
    selling = {block for block, line in lines.items() if cues.speaks_of_an_offer(line)}
    if not any(cues.is_appeal(lines[block]) for block in selling):
        return False
    # Lists of perks say anything; the paragraphs around them must be about the offer.
    prose = {b for b in blocks if layout.size[b] > PHRASE and not layout.roles[b] & Role.LIST}
    return bool(3 * layout.size[list(prose & selling)].sum() >= 2 * layout.size[list(prose)].sum())


def _is_biography(layout: Layout, box: int, blocks: range, opening: int) -> bool:
    tree = layout.tree
    paragraphs = [block for block in blocks if layout.size[block] > PARAGRAPH]
    if not 0 < len(paragraphs) <= 2:
        return False
    if tree.own_roles[box] & (Role.BYLINE | Role.BODY | Role.STORY) == Role.BYLINE:
        return True
    # It opens with the name that the byline gives.
    name = " ".join(tree.texts[paragraphs[0]].split(maxsplit=2)[:2])
    bylines = (layout.close_roles[:opening] & Role.BYLINE).nonzero()[0].tolist()
    return name.istitle() and any(
        name in tree.texts[block] and layout.size[block] < LONGEST_LABEL for block in bylines
    )
