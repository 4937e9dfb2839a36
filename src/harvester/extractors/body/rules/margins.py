"""Rules that drop what stands at either end of a story with no markup to tell it apart."""

from __future__ import annotations

import re

import numpy as np

from harvester.extractors.body import cues
from harvester.extractors.body.layout import Layout
from harvester.extractors.body.rules.thresholds import (
    HALF_LINKED,
    LONGEST_NOTE,
    PARAGRAPH,
    PHRASE,
)
from harvester.lexicon import pattern
from harvester.page.tree import Role
from harvester.page.tree.outline import Flags, Floats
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


def datelines(layout: Layout, kept: Flags, scores: Floats) -> Flags | None:
    """Drop the date and the byline between the headline and the first paragraph."""
    texts, is_sentence = layout.tree.texts, layout.wording.ends_sentence
    is_paragraph = (layout.size > _LONGEST_DATELINE) | (is_sentence & (layout.size > PHRASE))
    start = int((kept & is_paragraph).argmax())
    blocks = kept[:start].nonzero()[0]
    if not 0 < len(blocks) <= _LINES_AT_AN_END:
        return None
    # In a timeline or a diary, the first date is one of many.
    later = (kept & (layout.size < PHRASE))[start:].nonzero()[0][:30] + start
    is_timeline = sum(_is_date(texts[block]) for block in later.tolist()) > 1
    drop = np.zeros(len(kept), np.bool_)
    for block in blocks[layout.close_roles[blocks] & _STRUCTURED == 0].tolist():
        text = texts[block]
        if layout.wording.introduces[block] or _is_term(text) or _is_prose(layout, block):
            continue
        is_byline = not is_sentence[block] and pattern(_BYLINE).match(text)
        drop[block] = is_byline or (_is_date(text) and not is_timeline)
    return drop


def board_rows(layout: Layout, kept: Flags, scores: Floats) -> Flags | None:
    """Drop the labelled rows that file a notice on its board, told by their count of views."""
    start = int((kept & (layout.size > PHRASE) & layout.wording.ends_sentence).argmax())
    if not np.count_nonzero(kept[:start]):
        return None
    first = max(start - _MOST_ROWS, 0, layout.headline or 0)
    is_row = _CELL[layout.tag] & (layout.size < PARAGRAPH)
    rows, texts = (is_row[first:start].nonzero()[0] + first).tolist(), layout.tree.texts
    counts = (f"{texts[row - 1]} {texts[row]}".lower() for row in rows if texts[row][-1].isdigit())
    if not any(map(pattern("{view_counts}").search, counts)):
        return None
    drop = np.zeros(len(kept), np.bool_)
    drop[rows] = [not (_is_term(texts[row]) or _is_term(texts[row - 1])) for row in rows]
    return drop


def _is_term(text: str) -> bool:
    """A date that the reader must act on, or a fact of the case, is part of what a notice says."""
    return bool(pattern("(?i){terms}").search(text))


def _is_date(text: str) -> bool:
    return bool(_DAY.search(text)) and sum(map(str.isdecimal, text)) > _DIGITS_IN_A_DATE * len(text)


def _is_prose(layout: Layout, block: int) -> bool:
    """Whether a line is a sentence, rather than names and dates with a full stop after them."""
    return bool(layout.wording.ends_sentence[block] and _CLAUSE.search(layout.tree.texts[block]))


def signatures(layout: Layout, kept: Flags, scores: Floats) -> Flags | None:
    """Drop editors' names, tags and stamps among the first and last lines."""
    blocks, texts = kept.nonzero()[0].tolist(), layout.tree.texts
    drop = np.zeros(len(kept), np.bool_)
    for block in {*blocks[:2], *blocks[-_LINES_AT_AN_END:]}:
        if layout.size[block] < LONGEST_NOTE and not layout.close_roles[block] & _STRUCTURED:
            text = texts[block].lower().replace("\n", " ")
            # An address on its own signs a story, unless the line above leads up to it.
            is_wanted = "@" in text and not layout.wording.ends_sentence[block - 1]
            drop[block] = not is_wanted and cues.is_signature(text) and not _is_prose(layout, block)
    return drop


def comments(layout: Layout, kept: Flags, scores: Floats) -> Flags | None:
    """Drop all that follows a heading such as "3 comments", and the note on the author."""
    paragraphs = (kept & (layout.size > PARAGRAPH)).nonzero()[0]
    if len(paragraphs) < 2 or layout.is_forum or layout.is_live_blog:
        return None
    start, stop = paragraphs[0], paragraphs[-1]
    if not np.count_nonzero(layout.is_heading[start:stop]):
        return None
    headings = layout.is_heading & (layout.tree.link_share <= HALF_LINKED)
    drop = np.zeros(len(kept), np.bool_)
    for block in (headings[start:stop].nonzero()[0][:100] + start).tolist():
        text = layout.tree.texts[block][:LONGEST_NOTE].lower()
        if block > paragraphs[1] and (cues.heads_comments(text) or _replies(layout, text)):
            drop[block:] = True
        elif block >= paragraphs[-2] and cues.heads_biography(text):
            drop[block : stop + 1] = True
    return drop


def _replies(layout: Layout, heading: str) -> bool:
    """Whether a heading is "Re:" and the story's own headline. A letter's "Re:" names a case."""
    if layout.headline is None or not _REPLY.match(heading):
        return False
    return layout.tree.texts[layout.headline].lower() in heading
