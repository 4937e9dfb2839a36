"""Rules that drop what stands at either end of a story with no markup to tell it apart."""

from __future__ import annotations

import re

from harvester.extractors.body import cues
from harvester.extractors.body.layout import Layout
from harvester.extractors.body.rules.draft import Blocks, Draft, blocks_of
from harvester.extractors.body.rules.thresholds import (
    HALF_LINKED,
    LONGEST_NOTE,
    PARAGRAPH,
    PHRASE,
)
from harvester.lexicon import pattern
from harvester.page.tree import Role
from harvester.page.tree.tags import tag_set

_STRUCTURED = Role.CODE | Role.TABLE | Role.LIST | Role.QUOTE
_LINES_AT_AN_END = 5
_LONGEST_DATELINE = 100
_DIGITS_IN_A_DATE = 0.2  # as a share of its line
_DAY = re.compile(
    r"\b\d\d?(?:\D{1,16}|[./-]\d\d?[./-])(?:19|20)\d\d\b|(?:19|20)\d\d ?[-./年년] ?\d\d?\D{1,2}\d"
)
_CLAUSE = re.compile(r"(?: [a-zà-ÿа-я]+\b,?){4}")
_BYLINE = (
    r"{byline_starts} [A-Z]\S+ [A-Z]|(?i:{author_labels}|{by}) ?[:：＝] ?[^\d:：]{2,40}$"
    r"|\w{0,4}{reporter_before_names} [\w ]{2,20}$|\w{2,4} {reporter_after_name}(?: \S+@\S+)?$"
)
_REPLY = re.compile(r"\W{0,2}re ?[:：]")
_CELL = tag_set("dt dd th td li")
_MOST_ROWS = 20  # labels and values, counted apart


def datelines(layout: Layout, draft: Draft) -> Blocks:
    """Drop the date and the byline between the headline and the first paragraph."""
    texts, is_sentence = layout.tree.texts, layout.wording.ends_sentence
    size = layout.size
    paragraphs = (
        block
        for block in draft.blocks[: _LINES_AT_AN_END + 1]
        if size[block] > (PHRASE if is_sentence[block] else _LONGEST_DATELINE)
    )
    start = next(paragraphs, 0)
    bylines: list[int] = []
    dates: list[int] = []
    for block in draft.before(start):
        text = texts[block]
        if layout.close_roles[block] & _STRUCTURED or layout.wording.introduces[block]:
            continue
        is_byline = not is_sentence[block] and pattern(_BYLINE).match(text)
        if (is_byline or _is_date(text)) and not (_is_term(text) or _is_prose(layout, block)):
            (bylines if is_byline else dates).append(block)
    if not dates:
        return bylines
    # In a timeline or a diary, the first date is one of many.
    later = [block for block in draft.since(start) if size[block] < PHRASE][:30]
    is_timeline = sum(_is_date(texts[block]) for block in later) > 1
    return bylines if is_timeline else bylines + dates


def board_rows(layout: Layout, draft: Draft) -> Blocks:
    """Drop the labelled rows that file a notice on its board, told by their count of views."""
    size, is_sentence = layout.size, layout.wording.ends_sentence
    start = next((b for b in draft.blocks if is_sentence[b] and size[b] > PHRASE), draft.first)
    if start == draft.first:
        return ()
    first = max(start - _MOST_ROWS, 0, layout.headline or 0)
    texts = layout.tree.texts
    rows = [row for row in range(first, start) if _CELL[layout.tag[row]] and size[row] < PARAGRAPH]
    counts = (f"{texts[row - 1]} {texts[row]}".lower() for row in rows if texts[row][-1].isdigit())
    if not any(map(pattern("{view_counts}").search, counts)):
        return ()
    return [row for row in rows if not (_is_term(texts[row]) or _is_term(texts[row - 1]))]


def _is_term(text: str) -> bool:
    """A date that the reader must act on, or a fact of the case, is part of what a notice says."""
    return bool(pattern("(?i){terms}").search(text))


def _is_date(text: str) -> bool:
    return bool(_DAY.search(text)) and sum(map(str.isdecimal, text)) > _DIGITS_IN_A_DATE * len(text)


def _is_prose(layout: Layout, block: int) -> bool:
    """Whether a line is a sentence, rather than names and dates with a full stop after them."""
    return bool(layout.wording.ends_sentence[block] and _CLAUSE.search(layout.tree.texts[block]))


def signatures(layout: Layout, draft: Draft) -> Blocks:
    """Drop editors' names, tags and stamps among the first and last lines."""
    blocks, texts = draft.blocks, layout.tree.texts
    drop = []
    for block in {*blocks[:2], *blocks[-_LINES_AT_AN_END:]}:
        if layout.size[block] < LONGEST_NOTE and not layout.close_roles[block] & _STRUCTURED:
            text = texts[block].lower().replace("\n", " ")
            # An address on its own signs a story, unless the line above leads up to it.
            is_wanted = "@" in text and not layout.wording.ends_sentence[block - 1]
            if not is_wanted and cues.is_signature(text) and not _is_prose(layout, block):
                drop.append(block)
    return drop


def comments(layout: Layout, draft: Draft) -> Blocks:
    """Drop all that follows a heading such as "3 comments", and the note on the author."""
    paragraphs = draft.paragraphs
    if len(paragraphs) < 2 or layout.is_forum or layout.is_live_blog:
        return ()
    start, stop = paragraphs[0], paragraphs[-1]
    headings = (start + offset for offset in blocks_of(layout.is_heading[start:stop]))
    drop: list[int] = []
    for block in [one for one in headings if layout.tree.link_share[one] <= HALF_LINKED][:100]:
        text = layout.tree.texts[block][:LONGEST_NOTE].lower()
        if block > paragraphs[1] and (cues.heads_comments(text) or _replies(layout, text)):
            return drop + draft.since(block)
        if not drop and block >= paragraphs[-2] and cues.heads_biography(text):
            drop += range(block, stop + 1)
    return drop


def _replies(layout: Layout, heading: str) -> bool:
    """Whether a heading is "Re:" and the story's own headline. A letter's "Re:" names a case."""
    if layout.headline is None or not _REPLY.match(heading):
        return False
    return layout.tree.texts[layout.headline].lower() in heading
