"""From scores to a decision for each block.

The model finds the story. The rules then hold it to the definition of a body, which the
training labels follow only loosely.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from harvester.extractors.body.layout import Layout
from harvester.extractors.body.rules import (
    additions,
    boundaries,
    boxes,
    captions,
    filler,
    margins,
    markup,
    rescues,
    teasers,
)
from harvester.page.tree.outline import Flags, Floats

Rule = Callable[[Layout, Flags, Floats], Flags | None]
_KEEP, _DROP = True, False
_SHARE_OF_BEST_SCORE, _SHARE_OF_F1, _LOWEST_CUT = 0.45, 0.44, 0.08

# In order: the reason to give, whether the blocks that the rule names are kept, and the rule.
RULES: tuple[tuple[str, bool, Rule], ...] = (
    ("copy of a kept sentence", _KEEP, rescues.refrains),
    ("between paragraphs of the story", _KEEP, additions.holes),
    ("closing section", _KEEP, additions.ending),
    ("carries on from the story", _KEEP, rescues.continuation),
    ("part of a list, table or quote", _KEEP, additions.rest_of_structures),
    ("leads into kept text", _KEEP, rescues.introductions),
    ("standfirst", _KEEP, additions.standfirst),
    ("headline or kicker", _DROP, boundaries.headline),
    ("another article", _DROP, boundaries.other_articles),
    ("comments or author's note", _DROP, margins.comments),
    ("offer or biography", _DROP, boxes.offers_and_biographies),
    ("outside the story", _DROP, boundaries.stragglers),
    ("hidden", _DROP, markup.hidden),
    ("marked as something else", _DROP, markup.by_role),
    ("caption", _DROP, captions.captions),
    ("teasers after the story", _DROP, teasers.closing_teasers),
    ("teaser", _DROP, teasers.teasers),
    ("stock phrase", _DROP, filler.stock_phrases),
    ("notice board's rows", _DROP, margins.board_rows),
    ("date or byline", _DROP, margins.datelines),
    ("signature", _DROP, margins.signatures),
    ("repeated", _DROP, filler.repeats),
    ("heads kept text", _KEEP, additions.subheadings),
    ("heads nothing", _DROP, filler.stray_headings),
)


@dataclass(frozen=True)
class Selection:
    scores: Floats
    kept: Flags
    overruled: list[tuple[str, Flags]]  # each rule's reason, and the blocks whose fate it changed


def select(layout: Layout, scores: Floats) -> Selection:
    kept = scores > threshold(scores, layout.size)
    overruled = []
    if not np.count_nonzero(kept & ~layout.is_heading):
        prose = rescues.only_prose(layout)
        overruled.append(("the page's only prose", prose))
        kept |= prose
    is_any_kept = np.count_nonzero(kept)
    for reason, keeps, rule in RULES:
        if not is_any_kept:
            break
        if (named := rule(layout, kept, scores)) is not None:
            changed = named & ~kept if keeps else named & kept
            if np.count_nonzero(changed):
                kept = kept ^ changed
                overruled.append((reason, changed))
                is_any_kept = np.count_nonzero(kept)
    return Selection(scores, kept, overruled)


def threshold(scores: Floats, size: Floats) -> float:
    """Return a little under half the F1 to be expected, the cut that maximises it."""
    mass = scores * size
    likely = scores >= _SHARE_OF_BEST_SCORE * scores.max()
    expected = 2 * mass[likely].sum() / (size[likely].sum() + mass.sum())
    return max(float(_SHARE_OF_F1 * expected), _LOWEST_CUT)
