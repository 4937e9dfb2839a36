"""Cutting a page into blocks of text, and measuring the nodes that hold them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import compress, repeat

import numpy as np

from harvester.page.parsing import Element
from harvester.page.tree import tags
from harvester.page.tree.menus import find_menus
from harvester.page.tree.outline import Flags, Floats, Ints, Outline, running_total
from harvester.page.tree.roles import (
    TAG_ROLES,
    TELLING_ATTRIBUTES,
    Role,
    attribute_roles,
    label_roles,
)
from harvester.page.tree.tags import CODES
from harvester.page.tree.text import LINE_BREAK, SUPERSCRIPTS, tidy, tidy_code

_PHRASE = tags.tag_set("a b strong em code")
_CODE = tags.tag_set("code")
_NUMERIC = re.compile(r"[\d\s,+−-]{1,12}")
_TITLE_SEPARATOR = re.compile(r" (?:[-–—|»·]|::) ")
_PROSE_LENGTH = 40
_WRAPPER_SHARE = 0.7


def _replaced(root: Element) -> list[Element]:
    """Return struck-out text whose correction follows at once: read together, 40 and 30 is 4030."""
    return [
        old
        for old in root.iter("del")
        if not old.tail and (new := old.getnext()) is not None and new.tag == "ins"
    ]


class DensityTree(Outline):
    """Blocks (runs of inline text) in document order, and the nodes that cover ranges of them.

    By block: `texts`; `owner`, the block-level node around it; `link_share`; `roles`, a mask of
    what it and the nodes around it are for; `hidden`.
    By node: `tag` codes; `own_roles`; the blocks `first` to `stop - 1`; and `ink`, the amount
    of text. Any sum over a node's blocks is a difference of two running totals.
    """

    def __init__(
        self, roots: Sequence[Element], removed: Sequence[Element], wanted: Sequence[Element]
    ) -> None:
        super().__init__(roots, [*find_menus(roots[0], wanted), *_replaced(roots[0]), *removed])
        self.tag = tags.codes_of(self.elements)
        self.is_block: Flags = tags.BLOCK[self.tag]
        self.shown = ~self.within(tags.UNSEEN[self.tag])
        self.shown[self.closed] = False
        self._read_text()
        self._read_roles()
        self._drop_hidden_phrases()
        self._raise_superscripts()
        self._cut_blocks()

    def __len__(self) -> int:
        return len(self.texts)

    def element(self, block: int) -> Element:
        """Return the block-level element around a block."""
        return self.elements[int(self.owner[block])]

    def nodes_in(self, block: int) -> range:
        """Return the nodes that start inside a block: its links, spans, times and so on."""
        bounds = self.opens.searchsorted((self.starts[block] + 1, self.stops[block]))
        return range(*bounds.tolist())

    def node_text(self, node: int) -> str:
        """Return a node's visible text on one line."""
        if self.stop[node] - self.first[node] > 1:
            return " ".join(" ".join(self.texts[self.first[node] : self.stop[node]]).split())
        return tidy("".join(self.pieces[self.opens[node] : self.closes[node]])).replace("\n", " ")

    def sum_by_node(self, values: Floats | Ints | Flags) -> Floats:
        """Add up a value of each block over each node."""
        totals = running_total(values)
        sums: Floats = totals[self.stop] - totals[self.first]
        return sums

    def share_inside(self, marked: Flags) -> Floats:
        """Return how much of each block's text lies inside marked nodes."""
        totals = running_total(self._piece_ink * self.within(marked)[self._holder])
        shares: Floats = (totals[self.stops] - totals[self.starts]) / self.block_ink
        return shares

    @cached_property
    def link_share(self) -> Floats:
        return self.share_inside(self.tag == CODES["a"])

    @cached_property
    def pieces_before(self) -> Ints:
        """How many text nodes come before each position."""
        return running_total(self._piece_ink > 0)

    @cached_property
    def text_starts(self) -> Ints:
        """The position of each block's first text, which may come after a picture in the block."""
        return self._ink_before.searchsorted(self._ink_before[self.starts], "right") - 1

    @cached_property
    def inner(self) -> Ints:
        """The deepest node that holds most of each block's text."""
        nodes = (~self.is_block & (self.stop - self.first == 1)).nonzero()[0]
        nodes = nodes[self.ink[nodes] > 0.6 * self.block_ink[self.first[nodes]]]
        inner = self.owner.copy()
        np.maximum.at(inner, self.first[nodes], nodes)
        return inner

    @cached_property
    def is_wrapper(self) -> Flags:
        """Nodes that hold most of the page's prose, whose roles are not to be believed."""
        prose = self.sum_by_node(
            np.maximum(self.block_ink * (1 - self.link_share) - _PROSE_LENGTH, 0)
        )
        wrappers: Flags = (prose >= _WRAPPER_SHARE * prose[0]) & (self.stop - self.first > 2)
        return wrappers if prose[0] else self.depth < 2

    @cached_property
    def roles(self) -> Ints:
        return self.inherit(self.own_roles * ~self.is_wrapper, np.bitwise_or)[self.inner]

    @cached_property
    def hidden(self) -> Flags:
        """Blocks that styles hide. Scripts reveal some, such as tabs or even the whole page."""
        return self.within((self.own_roles & Role.HIDDEN != 0) & (self.depth > 1))[self.inner]

    def _read_text(self) -> None:
        """Fill `pieces` with the text at each position."""
        has_tail = self.shown[self.parent]
        has_tail[0] = False
        found = [element.text or "" for element in compress(self.elements, self.shown.tolist())]
        found += [element.tail or "" for element in compress(self.elements, has_tail.tolist())]
        positions = np.concatenate((self.opens[self.shown], self.closes[has_tail]))
        size = 2 * len(self.elements)
        pieces = np.empty(size, object)
        pieces.fill("")
        pieces[positions] = np.fromiter(found, object, len(found))
        pieces[self.opens[(self.tag == CODES["br"]) & self.shown]] = LINE_BREAK
        self.pieces: list[str] = pieces.tolist()
        self._piece_ink = np.zeros(size, np.int64)
        self._piece_ink[positions] = np.fromiter(
            map(len, map(str.strip, found)), np.int64, len(found)
        )
        self._holder = np.empty(size, np.int64)
        self._holder[self.opens] = self.index
        self._holder[self.closes] = self.parent
        self._measure_ink()

    def _measure_ink(self) -> None:
        self._ink_before = running_total(self._piece_ink)
        self.ink: Ints = self._ink_before[self.closes] - self._ink_before[self.opens]

    def _read_roles(self) -> None:
        """Fill `own_roles` and `style`, a number for each distinct class attribute."""
        # Links and emphasis within a paragraph, and the colouring of code, have no role to tell.
        is_phrase = _PHRASE[self.tag] & (self.ink[self.parent] > 200 + 2 * self.ink)
        is_phrase &= self.tag[self.parent] == CODES["p"]
        is_phrase |= _CODE[self.tag[self.parent]]
        wanted = (self.ink > 0) & ~is_phrase
        nodes = wanted.nonzero()[0]
        elements = list(compress(self.elements, wanted.tolist()))
        classes = list(map(Element.get, elements, repeat(b"class"), repeat("")))
        self.classes = list(dict.fromkeys(["", *classes]))
        numbers = dict(zip(self.classes, range(len(self.classes)), strict=True))
        self.style = np.zeros(len(self.elements), np.int64)
        self.style[nodes] = np.fromiter(map(numbers.__getitem__, classes), np.int64, len(classes))
        class_roles = np.fromiter(map(label_roles, self.classes), np.int64, len(self.classes))
        self.own_roles: Ints = TAG_ROLES[self.tag] | class_roles[self.style]
        plain = TELLING_ATTRIBUTES.isdisjoint
        nodes = nodes[~np.fromiter(map(plain, map(Element.keys, elements)), np.bool_, len(nodes))]
        others = map(attribute_roles, map(self.elements.__getitem__, nodes.tolist()))
        self.own_roles[nodes] |= np.fromiter(others, np.int64, len(nodes))

    def _drop_hidden_phrases(self) -> None:
        """Remove hidden text from inside sentences. Hidden blocks are left for the scorer."""
        phrases = (self.own_roles & Role.HIDDEN != 0) & ~self.is_block & (self.ink < 300)
        if phrases.any():
            gone = self.within(phrases & (self.count_inside(self.is_block) == 0))
            positions = (gone[self._holder] & (self._piece_ink > 0)).nonzero()[0]
            for position in positions.tolist():
                self.pieces[position] = ""
            self._piece_ink[positions] = 0
            self._measure_ink()

    def _raise_superscripts(self) -> None:
        """Write a raised number with raised digits, so that it cannot join the number before it."""
        raised = (self.tag == CODES["sup"]).nonzero()[0]
        if not len(raised):
            return
        raised = raised[self.end[raised] - raised < 12]
        for start, stop in zip(
            self.opens[raised].tolist(), self.closes[raised].tolist(), strict=True
        ):
            pieces = self.pieces[start:stop]
            if _NUMERIC.fullmatch("".join(pieces)):
                self.pieces[start:stop] = [piece.translate(SUPERSCRIPTS) for piece in pieces]

    def _breaks_below_headline(self, breaks: Ints, cuts: Ints) -> list[int]:
        """Return the <br>s that alone part a headline, and the short lines below it, from text."""
        starts = cuts[cuts.searchsorted(breaks) - 1]
        ink = self._ink_before[breaks] - self._ink_before[starts]
        is_first = np.concatenate(([True], starts[1:] != starts[:-1]))
        lines = (is_first & (ink > 11) & (ink < 200)).nonzero()[0][:20].tolist()
        if not lines:
            return []
        title = tidy((self.elements[0].findtext("head/title") or "")[:400])
        headline = max(_TITLE_SEPARATOR.split(title), key=len)
        for line in lines:
            if tidy("".join(self.pieces[starts[line] : breaks[line]])) != headline:
                continue
            if self.within(tags.HEADING[self.tag])[self._holder[breaks[line]]]:
                break
            found = [int(breaks[line])]
            for position in breaks[line + 1 : line + 4][
                starts[line + 1 : line + 4] == starts[line]
            ]:
                if self._ink_before[position] - self._ink_before[found[-1]] > _PROSE_LENGTH:
                    break
                found.append(int(position))
            return found
        return []

    def _cut_blocks(self) -> None:
        is_code, is_break = self.tag == CODES["pre"], self.tag == CODES["br"]
        if is_code.any():  # code is one block, even if each of its lines is an element
            in_code = self.within(is_code)[self.parent]
            for position in self.closes[self.is_block & in_code].tolist():
                if not self.pieces[position].startswith("\n"):
                    self.pieces[position] = "\n" + self.pieces[position]
            self.is_block &= ~in_code
            is_break &= ~in_code
        breaks = self.opens[is_break]
        ink_at_breaks = self._ink_before[breaks]
        is_cut = np.zeros(len(self.pieces), np.bool_)
        is_cut[self.opens[self.is_block]] = is_cut[self.closes[self.is_block]] = True
        is_cut[breaks[1:][ink_at_breaks[1:] == ink_at_breaks[:-1]]] = True  # <br><br>
        is_cut[0] = is_cut[-1] = True
        if len(breaks):
            is_cut[self._breaks_below_headline(breaks, is_cut.nonzero()[0])] = True
        cuts = is_cut.nonzero()[0]
        ink = self._ink_before[cuts[1:]] - self._ink_before[cuts[:-1]]
        inked = ink.nonzero()[0]
        starts, stops = cuts[inked], cuts[inked + 1]
        owner = self.nearest(self.is_block)[self._holder[starts]]
        pieces, join = self.pieces, "".join
        raw = [join(pieces[a:b]) for a, b in zip(starts.tolist(), stops.tolist(), strict=True)]
        texts = list(map(tidy, raw))
        for block in is_code[owner].nonzero()[0].tolist():
            texts[block] = tidy_code(raw[block])
        if not all(texts):  # some held only characters that print nothing
            real = np.array(list(map(bool, texts)))
            texts = list(filter(None, texts))
            starts, stops, owner, inked = starts[real], stops[real], owner[real], inked[real]
        self.texts: list[str] = texts
        self.starts: Ints = starts
        self.stops: Ints = stops
        self.owner: Ints = owner
        self.block_ink: Ints = ink[inked]
        # By ink, so that an inline node gets the blocks it has text in and no neighbour.
        self.first: Ints = self._ink_before[stops].searchsorted(
            self._ink_before[self.opens], "right"
        )
        self.stop: Ints = self._ink_before[starts].searchsorted(self._ink_before[self.closes])
        self.stop = np.where(self.ink > 0, self.stop, self.first)
