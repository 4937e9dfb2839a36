"""From scores to a decision for each block.

The model finds the story. The rules then hold it to the definition of a body, which the
training labels follow only loosely.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from harvester.extractors.body import additions, margins, removals
from harvester.extractors.body.layout import Layout
from harvester.page.tree.outline import Flags, Floats

Rule = Callable[[Layout, Flags, Floats], Flags | None]

# In order: the reason to give, whether the blocks that the rule names are kept, and the rule.
RULES: tuple[tuple[str, bool, Rule], ...] = (
    ("between paragraphs of the story", True, additions.holes),
    ("closing section", True, additions.ending),
    ("part of a list, table or quote", True, additions.rest_of_structures),
    ("standfirst", True, additions.standfirst),
    ("headline or kicker", False, removals.headline),
    ("another article", False, removals.other_articles),
    ("comments or author's note", False, margins.comments),
    ("outside the story", False, removals.stragglers),
    ("hidden", False, removals.hidden),
    ("marked as something else", False, removals.by_role),
    ("caption", False, removals.captions),
    ("teaser", False, removals.teasers),
    ("stock phrase", False, removals.stock_phrases),
    ("date or byline", False, margins.datelines),
    ("signature", False, margins.signatures),
    ("repeated", False, removals.repeats),
    ("heads kept text", True, additions.subheadings),
    ("heads nothing", False, removals.stray_headings),
)


@dataclass(frozen=True)
class Selection:
    scores: Floats
    kept: Flags
    overruled: list[tuple[str, Flags]]  # each rule's reason, and the blocks whose fate it changed


def select(layout: Layout, scores: Floats) -> Selection:
    kept = scores > threshold(scores, layout.size)
    overruled = []
    for reason, keeps, rule in RULES:
        if kept.any() and (named := rule(layout, kept, scores)) is not None:
            changed = named & (kept != keeps)
            kept = kept ^ changed
            overruled.append((reason, changed))
    return Selection(scores, kept, overruled)


def threshold(scores: Floats, size: Floats) -> float:
    """Return a little under half the F1 to be expected, the cut that maximises it."""
    mass = scores * size
    likely = scores >= 0.45 * scores.max()
    expected = 2 * mass[likely].sum() / (size[likely].sum() + mass.sum())
    return max(float(0.44 * expected), 0.08)
