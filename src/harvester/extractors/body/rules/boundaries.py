"""Rules that drop what lies above the story, after it or outside its frame."""

from __future__ import annotations

import numpy as np

from harvester.extractors.body.layout import Layout
from harvester.extractors.body.rules.rescues import sentences_after
from harvester.extractors.body.rules.thresholds import (
    ENOUGH_STORY,
    LIKELY,
    LINE,
    LONGEST_NOTE,
    NEARLY_ALL_LINKED,
    PARAGRAPH,
    PHRASE,
)
from harvester.page.tree import Role
from harvester.page.tree.outline import Flags, Floats
from harvester.page.tree.tags import CODES
from harvester.page.tree.text import letters

_MOST_ABOVE_A_HEADLINE = 500  # letters of kept text


def headline(layout: Layout, kept: Flags, scores: Floats) -> Flags | None:
    """Drop the headline, its copies, and the kickers and datelines above it."""
    block, size = layout.headline, layout.size
    if block is None:
        return None
    drop: Flags = layout.index == block
    is_above_the_story = (size[:block] * kept[:block]).sum() < _MOST_ABOVE_A_HEADLINE
    if is_above_the_story:
        drop[:block] = size[:block] < PARAGRAPH
    if layout.wording.copies[block] > 1:
        title = layout.tree.texts[block]
        drop |= np.array([text == title for text in layout.tree.texts])
    return drop


def other_articles(layout: Layout, kept: Flags, scores: Floats) -> Flags | None:
    """Drop the stories that endless scrolling appends: each has a headline like the first."""
    tree, headline = layout.tree, layout.headline
    if headline is None or layout.is_live_blog:
        return None
    twins = (layout.styling == layout.styling[headline]) | (layout.tag == CODES["h1"])
    twins[: headline + 1] = False
    if not np.count_nonzero(twins):
        return None
    told = (layout.size * (kept & (layout.size > LINE) & (layout.index > headline))).cumsum()
    line = tree.lineage(int(tree.owner[headline]))
    roles = tree.own_roles[line]
    stories = line[(roles & (Role.ARTICLE | Role.STORY) != 0) & (roles & Role.HEADER == 0)]
    stories = stories[told[tree.stop[stories] - 1] > ENOUGH_STORY]
    for block in twins.nonzero()[0][:20].tolist():
        if letters(tree.texts[block]) in letters(tree.texts[headline]):
            continue
        own = tree.lineage(int(tree.owner[block]))
        own = own[~layout.holds_anchor[own]]
        if not len(own):
            continue
        ended = stories[tree.stop[stories] <= block]
        # An <article> is a new story after another one, or after a whole story under an <h1>.
        is_second = CODES["article"] in tree.tag[ended] or (
            layout.tag[block] == layout.tag[headline] == CODES["h1"]
            and CODES["article"] not in tree.tag[line]
            and told[tree.first[own[0]] - 1] > 2 * ENOUGH_STORY
        )
        is_alike = not set(layout.look[own].tolist()).isdisjoint(layout.look[ended].tolist())
        if is_alike or (is_second and CODES["article"] in tree.tag[own]):
            after: Flags = layout.index >= tree.first[own[0]]
            return after
    return None


def stragglers(layout: Layout, kept: Flags, scores: Floats) -> Flags | None:
    """Drop stray links and footers outside the part of the page that holds headline and story."""
    if layout.headline is None:
        return None
    tree, is_link = layout.tree, layout.tree.link_share > NEARLY_ALL_LINKED
    is_foot = (layout.index >= len(kept) - 2) & (layout.size < LONGEST_NOTE)
    is_doubtful = kept & (is_foot | is_link | (scores < LIKELY))
    if not np.count_nonzero(is_doubtful):
        return None
    text = kept & ~is_link & (layout.size > PHRASE) & (layout.index > layout.headline)
    line = tree.lineage(int(tree.owner[layout.headline]))
    inside = tree.sum_by_node(text)[line]
    # The smallest frame that leaves out no more than a block or two.
    frames = line[inside >= max(inside[0] - 2, 0.5 * inside[0], 1)]
    if not len(frames) or tree.own_roles[frames[-1]] & Role.HEADER:
        return None
    outside = (layout.index < tree.first[frames[-1]]) | (layout.index >= tree.stop[frames[-1]])
    if not np.count_nonzero(outside & is_doubtful):
        return None
    is_apart = ~layout.shares_template_with(text & ~outside)
    is_apart |= tree.tag[frames[-1]] == CODES["td"]  # in a table layout, all paths look alike
    drop: Flags = outside & is_apart & is_doubtful
    drop[_second_half(layout, kept, int(tree.stop[frames[-1]]))] = False
    return drop


def _second_half(layout: Layout, kept: Flags, end: int) -> range:
    """Return the sentences that an advert, or a stray end tag, has cut off from their frame."""
    run, tree = sentences_after(layout, end - 1), layout.tree
    if len(run) < 2 or not kept[end - 1] or layout.tag[run.start] != layout.tag[end - 1]:
        return range(0)
    is_loose = tree.tag[tree.parent[tree.owner[run.start]]] == CODES["body"]
    is_cut_off = run.start > end or is_loose
    return run if is_cut_off else range(0)
