"""Where a story keeps its date and byline: the short lines around its headline and at its end."""

from __future__ import annotations

from harvester.blocks import Body
from harvester.page import Page
from harvester.tree import Role
from harvester.tree.text import LINE_BREAK

_PARAGRAPH = 160
_BEFORE, _AFTER, _PAST_END = 6, 40, 10
_FOREIGN = Role.COMMENT | Role.RELATED | Role.SIDEBAR | Role.CONSENT | Role.PROMO | Role.POPUP
_DOUBTFUL = Role.NAV | Role.ASIDE | Role.CAPTION | Role.FIGURE | Role.EMBED | Role.QUOTE


class Nearby:
    """`head` and `tail` are the blocks at the two ends of the story."""

    def __init__(self, page: Page, title: str | None, body: Body) -> None:
        self.tree = tree = page.tree
        self.span = span = body.span
        self.headline = headline = page.headline(title)
        self.anchor = anchor = span.start if headline is None else headline
        stop, paragraphs = anchor, 0
        for text in tree.texts[anchor : anchor + _AFTER]:
            stop += 1
            paragraphs += len(text) > _PARAGRAPH
            if paragraphs > 3:
                break
        if stop < span.start + 3 < stop + _AFTER:
            stop = min(span.start + 3, len(tree))
        self.head = range(max(anchor - _BEFORE, 0), stop)
        self.tail = range(max(span.stop - 3, stop), min(span.stop + _PAST_END, len(tree)))
        self._own_roles = int(tree.roles[anchor]) if anchor < len(tree) else 0
        self._story: range | None = None

    def parts(self, block: int) -> list[str]:
        """Return a block's text cut at its tags, since styles often set those parts apart."""
        tree = self.tree
        pieces = tree.pieces[tree.starts[block] : tree.stops[block]]
        return [
            " ".join(words) for piece in pieces if piece != LINE_BREAK and (words := piece.split())
        ]

    def nodes(self, blocks: range) -> range:
        """Return the nodes that start in or just around these blocks."""
        tree = self.tree
        if not blocks:
            return range(0)
        start = tree.stops[blocks.start - 1] if blocks.start else 0
        stop = tree.starts[blocks.stop] if blocks.stop < len(tree) else len(tree.pieces)
        return range(*tree.opens.searchsorted((start, stop)).tolist())

    def closeness(self, block: int) -> float:
        """Return how surely a block speaks of this story: about 1 at best, 0 or less if not."""
        offset = block - self.anchor
        if offset < 0:
            score = 0.9 + 0.08 * offset
        elif block < self.head.stop:
            score = 1 - 0.015 * min(offset, 25)
        else:
            score = 0.6 - 0.03 * max(block - self.span.stop, 0)
        roles = int(self.tree.roles[block]) & ~self._own_roles
        if roles & _FOREIGN:
            score -= 0.3 if 0 <= offset < 4 else 0.6
        if roles & _DOUBTFUL or (roles & Role.FOOTER and not roles & (Role.META | Role.STORY)):
            score -= 0.25
        if block not in self._story_blocks():
            score -= 0.45
        return score - 0.6 * self._is_in_teaser(block)

    def _story_blocks(self) -> range:
        """The blocks of the smallest element around the headline and the start of the text."""
        if self._story is None:
            tree, node = self.tree, int(self.tree.owner[self.anchor])
            last = max(self.anchor + 1, min(self.span.start + 2, self.span.stop - 1))
            while node and tree.stop[node] <= last:
                node = tree.parent[node]
            # A wrapper that adds only a few lines adds the story's own date and byline.
            while node and tree.first[node] - tree.first[up := tree.parent[node]] <= 3:
                if tree.stop[up] - tree.stop[node] > 25 or tree.depth[up] < 2:
                    break
                node = up
            self._story = range(tree.first[node], tree.stop[node])
        return self._story

    def _is_in_teaser(self, block: int) -> bool:
        """Whether a block shares a small box with the linked headline of another story."""
        tree, node = self.tree, int(self.tree.owner[block])
        box = range(0)
        while node and tree.stop[node] - tree.first[node] <= 5:
            if tree.first[node] <= self.anchor < tree.stop[node]:
                break
            box, node = range(tree.first[node], tree.stop[node]), tree.parent[node]
        return any(
            tree.link_share[other] > 0.7
            and len(tree.texts[other].encode()) > 30
            and not tree.roles[other]
            & (Role.BYLINE | Role.DATE | Role.META | Role.TAGS | Role.SHARE)
            and (other != block or tree.roles[other] & Role.LIST)
            for other in box
        )
