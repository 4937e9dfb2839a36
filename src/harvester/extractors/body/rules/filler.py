"""Rules that drop what tells the reader nothing: stock phrases, copies and empty headings."""

from __future__ import annotations

import numpy as np

from harvester.extractors.body import cues
from harvester.extractors.body.layout import Layout
from harvester.extractors.body.rules.thresholds import (
    EVEN_ODDS,
    LINE,
    LONGEST_ASIDE,
    LONGEST_HEADING,
    LONGEST_LABEL,
    MOSTLY_LINKED,
    PARTLY_LINKED,
    PHRASE,
    SURE,
)
from harvester.page.tree import Role
from harvester.page.tree.masks import VERBATIM
from harvester.page.tree.outline import Flags, Floats
from harvester.page.tree.tags import CODES

_QUOTED = Role.QUOTE | Role.BOX
_SHORTEST_READ_ALSO, _SHORTEST_APPEAL = 30, 15
_MOST_COPIED = 0.7  # of the text; three copies, for three sizes of screen, stay under it
_CLOSING_LINES = 3  # where an appeal is likely, whatever its score


def stock_phrases(layout: Layout, kept: Flags, scores: Floats) -> Flags | None:
    """Drop "read also" links, advert labels and appeals to subscribe."""
    texts, size, link = layout.tree.texts, layout.size, layout.tree.link_share
    is_link = np.concatenate((link > MOSTLY_LINKED, [False]))
    is_free = kept & (size < LONGEST_ASIDE) & (layout.roles & VERBATIM == 0)
    drop = np.zeros(len(kept), np.bool_)
    is_short = is_free & (size < LINE) & (layout.roles & Role.LIST == 0)
    for block in is_short.nonzero()[0].tolist():
        drop[block] = cues.is_filler(texts[block].lower())
    is_label = (size < LINE) & (link == 0) & is_link[1:]
    is_line = (size > _SHORTEST_READ_ALSO) & (size < LONGEST_LABEL)
    is_line &= (layout.tag == CODES["p"]) & layout.wording.has_label
    for block in (is_free & ((link > PARTLY_LINKED) | is_label | is_line)).nonzero()[0].tolist():
        if cues.is_read_also(texts[block].lower()):
            stop = block + 1
            while is_label[block] and is_link[stop]:
                stop += 1
            drop[block:stop] = True
    is_doubtful = scores < SURE
    is_doubtful[kept.nonzero()[0][-_CLOSING_LINES:]] = True
    is_doubtful &= is_free & (size > _SHORTEST_APPEAL) & ~layout.is_heading
    for block in is_doubtful.nonzero()[0][-20:].tolist():
        drop[block] |= cues.is_appeal(texts[block].lower())
    return drop


def repeats(layout: Layout, kept: Flags, scores: Floats) -> Flags | None:
    """Drop second copies of a passage, made for other screen sizes or as pull quotes."""
    texts, parents = layout.tree.texts, layout.container
    if not np.count_nonzero(kept & ((layout.wording.copies > 1) | (layout.roles & _QUOTED != 0))):
        return None
    passages = kept & (layout.size > PHRASE) & (layout.roles & (VERBATIM | Role.LIST) == 0)
    drop = np.zeros(len(kept), np.bool_)
    copied = (passages & (layout.wording.copies > 1) & (layout.size > LINE)).nonzero()[0]
    originals: dict[str, int] = {}
    is_doubtful = layout.tree.hidden[copied] | (scores[copied] < EVEN_ODDS)
    for block in copied[np.argsort(is_doubtful, kind="stable")].tolist():
        original = originals.setdefault(texts[block], block)
        # Within one container, repeating is the author's choice.
        drop[block] = parents[original] != parents[block]
    # Repeating is also meant where one template makes a page of little else.
    is_alike = layout.sum_alike(layout.template, passages & ~drop) == 1
    if layout.size[drop & is_alike].sum() > _MOST_COPIED * layout.size[passages].sum():
        drop &= ~is_alike
    quotes = passages & ~drop & (layout.size < LONGEST_ASIDE)
    quotes &= layout.roles & _QUOTED != 0
    if np.count_nonzero(quotes):
        others = (passages & ~quotes & ~drop).nonzero()[0][:500].tolist()
        story = "\n".join([texts[block] for block in others])
        for block in quotes.nonzero()[0][:50].tolist():
            drop[block] = texts[block].strip("\"'“”„«»‘’.,… ")[1:] in story
    return drop


def stray_headings(layout: Layout, kept: Flags, scores: Floats) -> Flags | None:
    """Drop headings after the last kept text, and those that head only dropped links."""
    is_title = kept & layout.is_heading
    if not np.count_nonzero(is_title):
        return None
    is_title &= (layout.size < LONGEST_HEADING) & ~layout.wording.ends_sentence
    text = (kept & ~is_title).nonzero()[0]
    if not len(text):
        return None
    is_dropped_link = (layout.tree.link_share > MOSTLY_LINKED) & ~kept
    heads_links = np.concatenate((is_dropped_link[1:], [False]))
    is_empty = layout.sum_alike(layout.is_heading.cumsum(), kept) <= 1
    drop: Flags = (layout.index > text[-1]) | (heads_links & is_empty & (layout.index > text[0]))
    drop &= is_title
    return drop
