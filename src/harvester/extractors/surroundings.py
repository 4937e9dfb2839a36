"""The part of a page that a story takes up, for the fields that are read from its links."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import repeat

from harvester.formats.blocks import Body
from harvester.page.page import Page
from harvester.page.parsing import Element
from harvester.page.tree import DensityTree
from harvester.page.tree.outline import Ints
from harvester.page.tree.tags import CODES

_MOST_LINKS = 5000


def story_blocks(page: Page, title: str | None, body: Body) -> range:
    """Return the blocks from the headline to the end of the text; with neither, the first."""
    headline, span = page.headline(title), body.span
    if not span:
        return range(headline or 0, (headline or 0) + 1)
    return range(span.start if headline is None else min(headline, span.start), span.stop)


def nodes_around(tree: DensityTree, first: int, stop: int) -> range:
    """Return the nodes that start in the blocks `first` to `stop - 1`, or just around them."""
    start = tree.stops[first - 1] if first else 0
    end = tree.starts[stop] if stop < len(tree.texts) else len(tree.pieces)
    return nodes_between(tree, start, end)


def nodes_between(tree: DensityTree, start: int, stop: int) -> range:
    """Return the nodes that start at the positions `start` to `stop - 1`."""
    return range(tree.opens.searchsorted(start), tree.opens.searchsorted(stop))


def links_among(tree: DensityTree, nodes: range) -> Ints:
    found: Ints = (tree.tag[nodes.start : nodes.stop] == CODES["a"]).nonzero()[0] + nodes.start
    return found[-_MOST_LINKS:]


def hrefs_of(links: Iterable[Element]) -> list[str]:
    return list(map(Element.get, links, repeat(b"href"), repeat("")))
