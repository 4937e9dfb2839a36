"""The rule that drops the captions and credits of pictures."""

from __future__ import annotations

import numpy as np

from harvester.extractors.body import cues
from harvester.extractors.body.layout import Layout
from harvester.extractors.body.rules.thresholds import (
    CERTAIN,
    LINE,
    LONGEST_ASIDE,
    LONGEST_LABEL,
    LONGEST_NOTE,
    SURE,
)
from harvester.page.tree import Role
from harvester.page.tree.masks import VERBATIM
from harvester.page.tree.outline import Flags, Floats
from harvester.page.tree.tags import CODES

_LONGEST_CAPTION = 600


def captions(layout: Layout, kept: Flags, scores: Floats) -> Flags | None:
    """Drop text that is marked as a caption, is framed with a picture, or credits one."""
    tree, size, after = layout.tree, layout.size, layout.follows_picture
    drop = _set_apart(layout, kept, scores)
    is_near = after | np.concatenate(([False], after[:-1]))
    is_free = kept & ~drop & (layout.roles & (VERBATIM | Role.LIST) == 0)
    is_free |= kept & ~drop & after & (layout.close_roles & Role.TABLE != 0)  # a frame, not data
    may_be_credit = is_free & (size < np.where(is_near, LONGEST_ASIDE, LINE))
    for block in may_be_credit.nonzero()[0].tolist():
        drop[block] = cues.is_credit(tree.texts[block].lower(), anywhere=after[block])
    is_label = is_free & after & (size < LONGEST_LABEL) & (scores < SURE)
    is_label &= ~(layout.wording.ends_sentence | layout.wording.introduces | layout.is_heading)
    for block in is_label.nonzero()[0].tolist():
        is_set_apart = tree.elements[tree.inner[block]].tag in ("em", "i", "small")
        drop[block] |= is_set_apart and not cues.is_quotation(tree.texts[block])
    return drop


def _set_apart(layout: Layout, kept: Flags, scores: Floats) -> Flags:
    """Return the kept text that its markup shows to be a caption."""
    tree, size, after = layout.tree, layout.size, layout.follows_picture & kept
    is_marked = (layout.roles | layout.close_roles) & Role.CAPTION != 0
    drop: Flags = kept & is_marked & (size < _LONGEST_CAPTION)
    if np.count_nonzero(after & (scores < CERTAIN)):
        is_in_figure = layout.close_roles & (Role.MEDIA | Role.FIGURE) != 0
        drop |= after & is_in_figure & (size < LONGEST_ASIDE) & (scores < SURE)
        # Text that shares its box with a picture, in a template used for nothing else.
        pictures = tree.count_inside(tree.tag == CODES["img"])
        outer = tree.parent[tree.owner]
        is_boxed = pictures[np.where(layout.span[outer] == 1, outer, tree.owner)] > 0
        is_boxed &= after & (size < LONGEST_NOTE) & (layout.roles & (Role.LIST | Role.TABLE) == 0)
        drop |= is_boxed & ~layout.shares_template_with(kept & ~after) & (scores < CERTAIN)
    if np.count_nonzero(drop):
        drop &= layout.roles & (Role.CODE | Role.QUOTE | Role.HEADING) == 0
        mass = size * kept
        is_gallery = layout.sum_alike(layout.template, mass) >= 0.5 * mass.sum()
        drop &= ~is_gallery
    return drop
