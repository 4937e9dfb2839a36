"""What the scorer knows about each block. Training uses this same code.

Each function yields a name and one or more rows of values, with a column for each block.
Changing any of them means retraining the model.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from harvester.extractors.body.layout import Layout
from harvester.page.tree import Role, tags
from harvester.page.tree.masks import CHROME, DATELINE, TRIMMINGS
from harvester.page.tree.outline import Floats, Ints, running_total
from harvester.page.tree.tags import CODES

Rows: TypeAlias = Iterator[tuple[str, NDArray[Any]]]


def _column(*values: int) -> Ints:
    return np.array(values)[:, None]


_TAGS = _column(*(CODES[name] for name in ("p", "div", "li", "h1", "h2")))
_ROLES = _column(
    CHROME, Role.COMMENT, Role.RELATED, Role.SHARE | Role.TAGS, Role.CAPTION, Role.BYLINE,
    Role.DATE | Role.META, Role.NAV | Role.CONTENTS, Role.SIDEBAR | Role.ASIDE, Role.FOOTER,
    Role.HEADER, Role.ADVERT | Role.PROMO, Role.CONSENT | Role.POPUP, Role.BODY, Role.STORY,
    Role.TEASER, Role.MEDIA | Role.FIGURE, Role.FORM | Role.BUTTON, Role.NOTE | Role.CONTACT,
    Role.BOX, Role.HIDDEN, Role.ARTICLE, Role.LIST, Role.TABLE, Role.QUOTE, Role.CODE, Role.HEADING,
)  # fmt: skip
_CLOSE_ROLES = _column(CHROME, TRIMMINGS, Role.CAPTION, Role.LEAD, Role.BODY, Role.TITLE)
_OUTER_ROLES = _column(
    Role.ARTICLE, Role.MAIN, Role.ARTICLE_BODY, Role.BODY, Role.STORY, Role.COMMENT, Role.FOOTER
)
_MOST_ROWS = 200
_CONTROL = tags.tag_set("input button select textarea")


def feature_matrix(layout: Layout) -> Floats:
    """Return the features, one row each."""
    count = len(layout.size)
    matrix, row = np.empty((_MOST_ROWS, count), np.float32), 0
    for _, values in features(layout):
        start, row = row, row + values.size // count
        matrix[start:row] = values
    return matrix[:row]


def features(layout: Layout) -> Rows:
    yield from _own(layout)
    yield from _roles(layout)
    # A node's density score: the prose directly in it, and half of that one level further down.
    direct, nested = (
        np.bincount(nodes, layout.prose, len(layout.span)) for nodes in layout.containers[:2]
    )
    yield from _containers(layout, direct / (direct.max() + 1))
    yield from _groups_and_neighbours(layout)
    yield from _from_densest(layout, int((direct + 0.5 * nested).argmax()))
    yield from _from_headline(layout)


def _own(layout: Layout) -> Rows:
    tree, wording = layout.tree, layout.wording
    yield "size", layout.size
    yield "prose share", layout.prose / (layout.prose_before[-1] + 1)
    yield "link share", tree.link_share
    yield "character shares", wording.shares
    yield "ends a sentence", wording.ends_sentence
    yield "trails off", wording.trails_off
    yield "copies", wording.copies - 1
    yield "tag", layout.tag == _TAGS
    yield "bold", tree.share_inside(tags.BOLD[tree.tag])
    yield "italic", tree.share_inside(tags.ITALIC[tree.tag])
    yield "text nodes", tree.pieces_before[tree.stops] - tree.pieces_before[tree.starts]
    yield "depth", tree.depth[tree.owner]
    yield "has a class", tree.style[tree.inner] > 0
    yield "loose text", layout.span[tree.owner] > 1
    yield "described", layout.described
    gaps = np.concatenate((tree.starts, [len(tree.pieces)])) - np.concatenate(([0], tree.stops))
    yield "tags before", gaps[:-1]
    yield "tags after", gaps[1:]
    yield "follows a picture", layout.follows_picture


def _roles(layout: Layout) -> Rows:
    yield "roles", layout.roles & _ROLES != 0
    yield "close roles", layout.close_roles & _CLOSE_ROLES != 0
    outer = layout.roles_from(layout.tree.depth > 1) & _OUTER_ROLES != 0
    yield "outer roles", outer
    # Standing outside <article> means much if the prose is in one, and nothing if not.
    used = (outer[:3] * layout.prose).sum(1, keepdims=True) / (layout.prose_before[-1] + 1)
    yield "outside the marked story", used * ~outer[:3]


def _containers(layout: Layout, direct_prose: Floats) -> Rows:
    tree, nodes, size = layout.tree, layout.containers, layout.size
    first, stop = tree.first[nodes], tree.stop[nodes]
    blocks = stop - first

    def total(values: NDArray[Any]) -> Any:
        totals = running_total(values)
        return totals[stop] - totals[first]

    text = total(size)
    is_link, is_heading = tree.link_share > 0.8, layout.roles & Role.HEADING != 0
    yield "text amount", text
    yield "blocks", blocks
    yield (
        "text per text node",
        text / (tree.pieces_before[tree.closes[nodes]] - tree.pieces_before[tree.opens[nodes]]),
    )
    yield "link share of container", total(size * tree.link_share) / text
    yield "prose share of container", total(layout.prose) / (layout.prose_before[-1] + 1)
    yield "direct prose", direct_prose[nodes]
    yield "sentences", total(layout.wording.ends_sentence) / blocks
    yield "headings", total(is_heading) / blocks
    yield "linked headings", (total(is_heading & is_link) / blocks)[:2]
    yield "repeats", total(layout.wording.copies > 1) / blocks
    yield "datelines", total(layout.roles & DATELINE != 0) / blocks
    yield "holds the headline", layout.holds_anchor[nodes[:2]]
    yield "pictures", tree.count_inside(tree.tag == CODES["img"])[nodes[:2]] / blocks[:2]
    yield "controls", tree.count_inside(_CONTROL[tree.tag])[nodes[:2]] / blocks[:2]
    paths, wanted = np.sort(layout.path[layout.span > 0]), layout.path[nodes[:2]]
    yield "look-alikes", paths.searchsorted(wanted, "right") - paths.searchsorted(wanted)
    yield "blocks since the start", layout.index - first[0]
    yield "blocks to the end", stop[0] - layout.index


def _groups_and_neighbours(layout: Layout) -> Rows:
    tree, groups, size = layout.tree, layout.groups, layout.size

    def total(values: NDArray[Any]) -> Any:
        return np.bincount(groups.ravel(), np.concatenate([values] * len(groups)))[groups]

    members, text, prose = np.bincount(groups.ravel())[groups], total(size), total(layout.prose)
    rank = prose / (prose.max(1, keepdims=True) + 1)
    yield "group members", members
    yield "group size", text / members
    yield "group prose share", prose / (layout.prose_before[-1] + 1)
    yield "group rank", rank
    yield "group link share", total(size * tree.link_share) / text
    yield "group sentences", total(layout.wording.ends_sentence) / members

    padded = np.zeros((6, len(size) + 4), np.float32)
    is_chrome = layout.roles & CHROME != 0
    padded[:, 2:-2] = (
        rank[0],
        tree.link_share,
        size,
        is_chrome,
        layout.wording.introduces,
        layout.container + 1,
    )
    yield "previous", padded[:5, 1:-3]
    yield "next", padded[:4, 3:-1]
    yield "second previous", padded[:2, :-4]
    yield "second next", padded[:2, 4:]
    yield "previous is a sibling", padded[5, 1:-3] == padded[5, 2:-2]
    yield "next is a sibling", padded[5, 3:-1] == padded[5, 2:-2]
    before = layout.prose_before
    nearby = before.take(layout.index + _column(-10, -3, 4, 11), mode="clip")
    yield "prose behind", before[:-1] - nearby[:2]
    yield "prose ahead", nearby[2:] - before[1:]
    yield "prose share before", before[:-1] / (before[-1] + 1)
    yield "prose share after", (before[-1] - before[1:]) / (before[-1] + 1)


def _from_densest(layout: Layout, node: int) -> Rows:
    yield from _relative_to(layout, node, "densest node")
    is_apart = np.ones(len(layout.span), np.bool_)
    is_apart[layout.tree.lineage(node)] = False
    yield "roles apart from the densest node", layout.roles_from(is_apart) & _CLOSE_ROLES[:2] != 0


def _from_headline(layout: Layout) -> Rows:
    tree, anchor = layout.tree, layout.anchor or 0
    yield from _relative_to(
        layout, 0 if layout.anchor is None else int(tree.owner[anchor]), "headline"
    )
    yield "prose since the headline", layout.prose_before[:-1] - layout.prose_before[anchor]
    marks = np.array(
        [tree.link_share > 0.8, layout.tag == CODES["h1"], layout.roles & Role.COMMENT != 0]
    ).cumsum(1)
    yield "links, h1s and comments since the headline", marks - marks[:, anchor, None]
    article = tree.nearest(tree.tag == CODES["article"])[tree.owner]
    yield "in the headline's article", (article > 0) * (2 * layout.holds_anchor[article] - 1)


def _relative_to(layout: Layout, node: int, name: str) -> Rows:
    tree, index, before = layout.tree, layout.index, layout.prose_before
    first, stop, total = tree.first[node], tree.stop[node], before[-1] + 1
    shared = layout.common_ancestors(node)
    yield f"blocks from the {name}", np.minimum(index - first, 0) + np.maximum(index - stop + 1, 0)
    yield (
        f"prose from the {name}",
        (np.minimum(before[1:] - before[first], 0) + np.maximum(before[:-1] - before[stop], 0))
        / total,
    )
    yield (
        f"prose shared with the {name}",
        (before[tree.stop[shared]] - before[tree.first[shared]]) / total,
    )
    yield f"blocks shared with the {name}", layout.span[shared] / len(index)
    yield f"levels up from the {name}", tree.depth[node] - tree.depth[shared]
    yield f"levels down to the block, from the {name}", tree.depth[tree.owner] - tree.depth[shared]
