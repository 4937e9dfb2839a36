"""The part of a page that a story takes up, for the fields that are read from its links."""

from __future__ import annotations

from harvester.formats.blocks import Body
from harvester.page.page import Page
from harvester.page.tree import DensityTree


def story_blocks(page: Page, title: str | None, body: Body) -> range:
    """Return the blocks from the headline to the end of the text; with neither, the first."""
    headline, span = page.headline(title), body.span
    if not span:
        return range(headline or 0, (headline or 0) + 1)
    return range(span.start if headline is None else min(headline, span.start), span.stop)


def nodes_around(tree: DensityTree, first: int, stop: int) -> range:
    """Return the nodes that start in the blocks `first` to `stop - 1`, or just around them."""
    start = tree.stops[first - 1] if first else 0
    end = tree.starts[stop] if stop < len(tree) else len(tree.pieces)
    return range(*tree.opens.searchsorted((start, end)).tolist())
