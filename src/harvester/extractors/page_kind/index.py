"""Telling a page that lists other pages from one that tells a story.

The weights are those of a logistic regression on the labelled pages, rounded.
"""

from __future__ import annotations

import re
from math import log1p

import numpy as np

from harvester.page import Page
from harvester.tree import Role

_AROUND = (
    Role.NAV | Role.FOOTER | Role.SIDEBAR | Role.COMMENT | Role.CONSENT | Role.POPUP | Role.RELATED
    | Role.ASIDE
)  # fmt: skip
_LISTING_PATH = re.compile(
    r"/(?:collections?|categor\w+|tags?|topics?|sections?|c|shop|search|page|browse|authors?)(?:/|$)"
)
_PATH = re.compile(r"^\w+://[^/]*")
_NUMBER = re.compile(r"\d{4}")
_WORD = re.compile(r"[^\W_]+")
_LEAST_TEASERS = 4


def is_index(page: Page, title: str | None) -> bool:
    tree = page.tree
    is_own = tree.roles & _AROUND == 0
    ink = tree.block_ink * is_own
    is_prose = (ink > 80) & (tree.link_share < 0.4)
    is_teaser = (ink > 20) & (tree.link_share > 0.6)
    top = page.headline(title) or 0
    metadata = page.metadata
    path = _PATH.sub("", page.url or metadata.own_url or "/a/usual-address", 1)[:300]
    folders = path.partition("?")[0].rstrip("/")
    teasers = np.count_nonzero(is_teaser)
    score = (
        1.3
        + 0.75 * log1p(teasers)
        + 0.14 * np.count_nonzero(is_teaser[top + 1 : top + 30])
        + 1.1 * bool(_LISTING_PATH.search(folders))
        - 0.6 * log1p(ink[top : top + 20] @ is_prose[top : top + 20] / 100)
        - 0.85 * log1p(np.count_nonzero(is_prose[1:] & is_prose[:-1]))
        - 0.65 * min(len(_WORD.findall(folders.rpartition("/")[2])), 7)
        - 2.1 * bool(_NUMBER.search(path))
        - 0.036 * min(len((title or "").encode()), 70)
        - 1.1 * bool((tree.roles[max(top - 3, 0) : top + 8] & (Role.BYLINE | Role.DATE)).any())
        - 1.1 * (metadata.first("og:type") == "article")
        - 1.3 * metadata.linked.has_story
    )
    if score < -5:
        return False
    labels = " ".join([text for text in tree.texts if len(text) < 30])
    prices = sum(map(labels.count, "$€£"))
    in_cards = ink @ (tree.roles & Role.TEASER != 0) / (ink.sum() + 1)
    score += 0.55 * log1p(prices) + 1.5 * in_cards
    return bool(score > 0 and teasers + prices >= _LEAST_TEASERS)
