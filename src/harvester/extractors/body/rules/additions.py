"""Rules that keep blocks which scored too low."""

from __future__ import annotations

import numpy as np

from harvester.extractors.body import cues
from harvester.extractors.body.layout import Layout
from harvester.extractors.body.rules.thresholds import (
    CONCEIVABLE,
    EVEN_ODDS,
    HALF_LINKED,
    LONGEST_HEADING,
    MOSTLY_LINKED,
    PARAGRAPH,
    PHRASE,
)
from harvester.extractors.body.tables import CELL, data_tables
from harvester.page.tree import Role
from harvester.page.tree.masks import CHROME, NOT_A_STANDFIRST, TRIMMINGS
from harvester.page.tree.outline import Flags, Floats
from harvester.page.tree.tags import CODES, tag_set

_STRUCTURE = tag_set("ul ol dl blockquote")
# Some layouts put the standfirst in a column beside the story.
_NOT_A_STANDFIRST = NOT_A_STANDFIRST & ~Role.SIDEBAR | Role.HIDDEN
_NOT_TEXT = CHROME | TRIMMINGS | Role.MEDIA | Role.FIGURE

# The score that a block needs in each place. The more its place vouches for it, the less.
_BAR_FOR_A_LONE_LINE = 0.28
_BAR_FOR_A_STANDFIRST = 0.05
_BAR_FOR_A_CLOSING_ITEM = 0.08
_BAR_FOR_A_CLOSING_SENTENCE = 0.14
_BAR_FOR_OTHER_CLOSING_TEXT = 0.35
_BAR_FOR_A_STRUCTURE_AMONG_PARAGRAPHS = 0.03
_BAR_FOR_A_STRUCTURE_APART = 0.3

_MOST_LINKED_SENTENCE = 0.7
_SMALL_TABLE = 1500
_STANDFIRST_REACH = 12  # blocks below the headline


def holes(layout: Layout, kept: Flags, scores: Floats) -> Flags | None:
    """Keep sentences and code that stand between kept paragraphs of one container."""
    gaps = layout.between(kept) & ~kept
    if not np.count_nonzero(gaps):
        return None
    paragraphs, is_sentence = kept & (layout.size > PARAGRAPH), layout.wording.ends_sentence
    is_sibling = layout.sum_alike(layout.container, paragraphs) >= 2
    is_twin = layout.sum_alike(layout.template, paragraphs) >= 2
    # A headline that links elsewhere has no full stop; a sentence of the story has.
    is_text = np.where(
        layout.tree.link_share < MOSTLY_LINKED,
        (scores > CONCEIVABLE) & (is_twin | is_sentence),
        is_twin & (is_sentence | layout.wording.ends_quotation) & (layout.size > PHRASE),
    )
    is_text &= is_sibling
    # A lone line that nearly made it, with the story on either side, is part of it.
    is_lone = (scores > _BAR_FOR_A_LONE_LINE) & (layout.tree.link_share == 0)
    is_lone &= ~layout.follows_picture
    is_story = kept | layout.is_heading
    is_text[1:-1] |= is_lone[1:-1] & is_story[:-2] & is_story[2:]
    is_text &= layout.close_roles & (_NOT_TEXT & ~Role.HIDDEN | Role.HEADING) == 0
    is_code = (layout.tag == CODES["pre"]) & (layout.roles & CHROME == 0)
    keep: Flags = gaps & (is_text | is_code)
    return keep


def ending(layout: Layout, kept: Flags, scores: Floats) -> Flags | None:
    """Keep the short closing sections that run on in the story's own container."""
    tree = layout.tree
    box = np.bincount(layout.container, kept * layout.size).argmax()
    start = int(kept[: tree.stop[box]].nonzero()[0][-1]) + 1
    start -= int(layout.is_heading[start - 1])
    opens = layout.is_heading | layout.wording.introduces
    if start == tree.stop[box] or not opens[start]:
        return None
    is_sentence, link = layout.wording.ends_sentence, tree.link_share
    is_plain = (is_sentence | opens) & (link == 0)
    bar = np.where(is_plain, _BAR_FOR_A_CLOSING_SENTENCE, _BAR_FOR_OTHER_CLOSING_TEXT)
    is_text = ((layout.tag == CODES["p"]) | layout.is_heading) & (scores > bar)
    is_item = (layout.tag == CODES["li"]) & (scores > _BAR_FOR_A_CLOSING_ITEM)
    has_few_links = link < np.where(is_sentence, _MOST_LINKED_SENTENCE, HALF_LINKED)
    runs_on = (is_text | is_item) & has_few_links
    runs_on &= (layout.index < tree.stop[box]) & (layout.roles & _NOT_TEXT == 0)
    runs_on &= ~layout.follows_picture
    keep = np.zeros(len(kept), np.bool_)
    keep[start:] = np.logical_and.accumulate(runs_on[start:])
    opening = tree.texts[start][:LONGEST_HEADING].lower()
    is_section = keep.sum() > 1 and not cues.is_read_also(opening)
    return keep if is_section else None


def rest_of_structures(layout: Layout, kept: Flags, scores: Floats) -> Flags | None:
    """Decide a list, quote or table of data as a whole."""
    tree, size = layout.tree, layout.size
    is_open = layout.roles & (Role.LIST | Role.TABLE | Role.QUOTE) != 0
    is_open |= CELL[layout.tag]  # a table that is most of its page has lost its role
    is_open &= ~kept & (layout.roles & CHROME == 0)
    # Only one that touches the story can be a part of it.
    is_touching = layout.between(kept)
    is_touching[1:] |= is_touching[:-1]
    is_touching[:-1] |= kept[1:]
    if not np.count_nonzero(is_open & is_touching):
        return None
    is_table, is_whole = tree.tag == CODES["table"], _STRUCTURE[tree.tag]
    is_whole &= tree.tag[tree.parent] != CODES["li"]  # a nested list goes with the outer one
    if np.count_nonzero(is_table):
        # A small table with a header is data too, even if its cells hold tables.
        is_headed = is_table & (tree.count_inside(tree.tag == CODES["th"]) > 1)
        is_headed &= tree.ink < _SMALL_TABLE
        is_whole |= is_headed | (data_tables(tree) & ~tree.within(is_headed))
    whole = tree.nearest(is_whole & ~layout.holds_anchor)[tree.owner]
    previous = np.maximum(tree.first[whole] - 1, 0)
    is_sibling = kept[previous] & (tree.parent[whole] == layout.container[previous])
    is_expected = kept[previous] & (layout.wording.introduces[previous] | is_table[whole])
    is_expected |= is_sibling & (scores[previous] > EVEN_ODDS)
    text = layout.sum_alike(whole, size)
    is_mostly_kept = layout.sum_alike(whole, size * kept) > 0.5 * text
    candidates = (whole > 0) & is_open
    candidates &= layout.between(kept) | is_expected | is_mostly_kept
    if not np.count_nonzero(candidates):
        return None
    is_plain = layout.sum_alike(whole, size * tree.link_share) < HALF_LINKED * text
    is_plain &= layout.roles & TRIMMINGS == 0
    bar = np.where(is_expected, CONCEIVABLE, _BAR_FOR_A_STRUCTURE_APART)
    bar[is_sibling] = _BAR_FOR_A_STRUCTURE_AMONG_PARAGRAPHS  # short items score low
    is_likely = layout.sum_alike(whole, size * scores) > bar * text
    keep: Flags = candidates & (is_mostly_kept | (is_plain & is_likely))
    return keep


def standfirst(layout: Layout, kept: Flags, scores: Floats) -> Flags | None:
    """Keep the summary or lead paragraph that stands apart, just below the headline."""
    if layout.headline is None or layout.headline + 1 == len(kept):
        return None
    start = layout.headline + 1
    to_story = int((kept & (layout.size > PARAGRAPH))[start:].argmax())
    if not to_story or layout.size[start : start + to_story].max() <= PHRASE:
        return None
    is_near = (layout.index >= start) & (layout.index < start + min(to_story, _STANDFIRST_REACH))
    is_marked = (layout.described | (layout.close_roles & Role.LEAD != 0)) & (layout.size > PHRASE)
    is_marked &= layout.roles & _NOT_A_STANDFIRST == 0
    is_sentence = layout.wording.ends_sentence & (layout.size > PARAGRAPH)
    is_sentence &= scores > _BAR_FOR_A_STANDFIRST
    is_sentence &= (layout.roles & _NOT_TEXT == 0) & ~layout.follows_picture
    keep: Flags = is_near & (is_marked | is_sentence) & (layout.tree.link_share < HALF_LINKED)
    return keep


def subheadings(layout: Layout, kept: Flags, scores: Floats) -> Flags | None:
    """Keep a heading inside the story whose section is kept."""
    headings: Flags = layout.is_heading & (scores > CONCEIVABLE)
    headings |= layout.tag == CODES["summary"]
    headings &= ~kept & layout.between(kept)
    if not np.count_nonzero(headings):
        return None
    headings[:-1] &= kept[1:]
    headings &= (layout.roles & (CHROME | TRIMMINGS) == 0) & (layout.tree.link_share < HALF_LINKED)
    headings &= (layout.wording.copies == 1) & (layout.index != layout.headline)
    for block in headings.nonzero()[0].tolist():
        text = layout.tree.texts[block][:LONGEST_HEADING].lower()
        headings[block] = not (cues.is_read_also(text) or cues.is_filler(text))
    return headings
