"""Telling a page that lists other pages from one that tells a story.

The weights are those of a logistic regression on the labelled pages, rounded.
"""

from __future__ import annotations

import re
from collections import Counter
from itertools import islice
from math import log1p

import numpy as np

from harvester.formats.blocks import Body
from harvester.page.page import Page
from harvester.page.tree import Role
from harvester.page.tree.masks import (
    ELSEWHERE,
)

_AROUND = ELSEWHERE & ~Role.PROMO  # an index may call its own teasers promos
_LISTING_PATH = re.compile(
    r"/(?:collections?|categor\w+|tags?|topics?|sections?|c|shop|search|page|browse|authors?)(?:/|$)"
)
_ORIGIN = re.compile(r"^\w+://[^/]*")
_NUMBER = re.compile(r"^[^?]*\d{4}|(?:id|no|[?&]p)=\d\d")
_WORD = re.compile(r"[^\W_]+")
_USUAL_PATH = "/two-words"
_BIAS, _BEYOND_DOUBT = 2.1, -5.5
_LEAST_TEASERS = 4


def is_index(page: Page, title: str | None, body: Body) -> bool:
    score = _BIAS + _stated_score(page, title)
    paragraphs = sum(len(one.text) > 100 for one in islice(body.paragraphs(), 200))
    score -= 0.7 * log1p(paragraphs)
    if score < _BEYOND_DOUBT:
        return False
    tree, top = page.tree, page.headline(title) or 0
    ink = tree.block_ink * (tree.roles & _AROUND == 0)
    prose = ink * ((ink > 80) & (tree.link_share < 0.4))
    is_link = (ink > 12) & (tree.link_share > 0.6)
    # Teasers are made from one template, so share a class and a depth.
    owners = tree.owner[is_link]
    templates = Counter(zip(tree.style[owners].tolist(), tree.depth[owners].tolist(), strict=True))
    teasers = max(templates.values(), default=0)
    owner = tree.owner[top]
    is_one_of_many = is_link[top] and templates[tree.style[owner], tree.depth[owner]] > 3
    is_paged = any("pagina" in name or "pager" in name for name in tree.classes)
    labels = " ".join([text for text in tree.texts if len(text) < 30])
    prices = sum(map(labels.count, "$€£"))
    story = slice(body.span.start, body.span.stop)
    score += (
        0.9 * log1p(teasers)
        + 1.0 * is_paged
        + 3.5 * is_one_of_many
        + 0.12 * np.count_nonzero((is_link & (ink > 20))[top + 1 : top + 30])
        + 1.8 * (ink @ (tree.roles & Role.TEASER != 0)) / (ink.sum() + 1)
        + 0.6 * log1p(prices)
        - 0.4 * log1p(prose[top : top + 20].sum() / 100)
        - 0.85 * prose[story].sum() / (tree.block_ink[story].sum() + 1)
        - 0.9 * (tree.roles[max(top - 3, 0) : top + 8] & (Role.BYLINE | Role.DATE)).any()
    )
    # A short notice may stand between a long menu and a few links to other stories.
    is_notice = paragraphs < 4 and ((ink > 50) & ~is_link)[top + 1 : top + 4].any()
    if is_notice and np.count_nonzero(is_link[top:]) + prices < 2 * _LEAST_TEASERS:
        return False
    return bool(score > 0 and np.count_nonzero(is_link) + prices >= _LEAST_TEASERS)


def _stated_score(page: Page, title: str | None) -> float:
    """Score the address, the title and the metadata: a story's are long, numbered and typed."""
    metadata = page.metadata
    path = _ORIGIN.sub("", (page.url or metadata.own_url or _USUAL_PATH)[:500])
    folders = path.partition("?")[0].rstrip("/")
    return (
        1.1 * bool(_LISTING_PATH.search(folders))
        - 0.6 * min(len(_WORD.findall(folders.rpartition("/")[2])), 7)
        - 2.2 * bool(_NUMBER.search(path))
        - 0.035 * min(len((title or "").encode()), 70)
        - 1.4 * ("author" in metadata.meta)
        - 0.9 * (metadata.first("og:type") == "article")
        - 1.5 * metadata.linked.has_story
    )
