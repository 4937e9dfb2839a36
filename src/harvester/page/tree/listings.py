"""Making one `<pre>` of each listing of code, however a highlighter has laid it out."""

from __future__ import annotations

import re

import numpy as np

from harvester.page.tree.flow import Flow
from harvester.page.tree.outline import Flags, running_total
from harvester.page.tree.roles import Role
from harvester.page.tree.tags import CODES, tag_set
from harvester.page.tree.text import LINE_BREAK

_PRE, _CODE = CODES["pre"], CODES["code"]
_CELL = tag_set("td th")
_PROSE = tag_set("p h1 h2 h3 h4")
_NUMBERS = re.compile(r"[\d\s\0.:|]*")
_BREAK_IN_SOURCE = re.compile(r"[ \t]?\r?\n[ \t]*")
_NEW_LINE = ("\n", "\r", LINE_BREAK)


def write_listings(flow: Flow, named: int) -> None:
    counts = flow.tag_counts
    if not (counts[_PRE] or counts[_CODE] or named & (Role.LISTING | Role.CODE_LINE)):
        return
    is_listing = (flow.tag == _PRE) & flow.shown
    in_pre = flow.within(is_listing)
    is_other = (flow.own_roles & Role.LISTING != 0) & flow.is_block
    is_other &= flow.count_inside(is_listing) == 0
    is_other[_code_on_its_own(flow, in_pre)] = True
    is_line = flow.own_roles & Role.CODE_LINE != 0
    if not (is_listing | is_other | is_line).any():
        return
    is_text = flow.count_inside(_PROSE[flow.tag]) > 0
    is_listing |= is_other & ~is_text
    is_line &= flow.is_block & ~is_text
    _drop_trimmings(flow, is_listing | is_line)
    if is_line.any():
        is_listing |= _around_lines(flow, is_line)
    is_inside = flow.within(is_listing)[flow.parent]
    is_inside[0] = False
    has_blocks = flow.count_inside(flow.is_block & is_inside) > flow.is_block * is_inside
    for node in (is_listing & ~is_inside).nonzero()[0].tolist():
        if has_blocks[node]:
            _end_lines(flow, node, has_blocks)
        else:
            _mend_lines(flow, node)
    flow.tag[is_listing] = _PRE
    flow.own_roles[is_listing] |= Role.CODE
    flow.is_block |= is_listing
    # A token's class, such as "comment" or "title", says nothing of the page.
    flow.tag[is_inside & (flow.is_block | (flow.tag == CODES["br"]))] = 0
    flow.own_roles[is_inside] = flow.is_block[is_inside] = False


def _code_on_its_own(flow: Flow, in_pre: Flags) -> list[int]:
    """Return the `<code>` elements of several lines that are in no sentence."""
    nodes = ((flow.tag == _CODE) & ~in_pre & (flow.ink > 0)).nonzero()[0]
    if not len(nodes):
        return []
    edges = np.concatenate((flow.opens[flow.is_block], flow.closes[flow.is_block]))
    is_edge = np.zeros(flow.ink_before[-1] + 1, np.bool_)
    is_edge[flow.ink_before[edges]] = True
    starts = flow.ink_before[flow.opens[nodes]]
    is_alone = is_edge[starts] & is_edge[starts + flow.ink[nodes]]
    nodes = nodes[is_alone & (flow.tag[flow.parent[nodes]] != _CODE)]
    return [
        node
        for node in nodes.tolist()
        if "\n" in flow.raw_text(node).replace(LINE_BREAK, "\n").strip()
    ]


def _drop_trimmings(flow: Flow, is_code: Flags) -> None:
    """Remove the numbers of lines, and buttons such as "Copy"."""
    in_code, holds_code = flow.within(is_code), flow.count_inside(is_code) > 0
    is_beside = holds_code[flow.parent] | holds_code[flow.parent[flow.parent]]
    is_named = (flow.own_roles & Role.GUTTER != 0) & (in_code | is_beside)
    # The first of two cells, where the other holds the code.
    is_cell = _CELL[flow.tag] & (flow.parent == flow.index - 1) & holds_code[flow.parent]
    # A <pre> that asks for numbers bears the same names, and may hold nothing but figures.
    is_named &= (~is_code | in_code[flow.parent]) & (flow.tag != _CODE)
    is_button = (flow.tag == CODES["button"]) & in_code
    found = ((is_named | is_cell | is_button) & (flow.ink > 0)).nonzero()[0].tolist()
    is_changed, done = False, 0
    for node in found:
        if node < done:
            continue
        start, stop = flow.opens[node], flow.closes[node]
        if not is_button[node]:
            if not all(map(_NUMBERS.fullmatch, map(flow.pieces.__getitem__, range(start, stop)))):
                continue
            numbers = re.findall(r"\d+", " ".join(flow.pieces[start:stop]))
            if not is_named[node] and numbers != [str(n + 1) for n in range(max(len(numbers), 2))]:
                continue
        flow.rewrite(node)
        is_changed, done = True, flow.end[node]
    if is_changed:
        flow.measure_ink()


def _around_lines(flow: Flow, is_line: Flags) -> Flags:
    """Return the nodes that hold lines of code and nothing else."""
    totals = running_total(flow.piece_ink * flow.within(is_line)[flow.holder])
    is_all_code = totals[flow.closes] - totals[flow.opens] == flow.ink
    holders = flow.nearest(flow.count_inside(is_line) > 1)[is_line]
    found = is_line.copy()
    found[holders] |= is_all_code[holders] & (holders > 0)
    return found


def _end_lines(flow: Flow, listing: int, has_blocks: Flags) -> None:
    """End each line that is an element with one line break, and drop the space between them."""
    pieces, is_open = flow.pieces, False
    start, stop = int(flow.opens[listing]), int(flow.closes[listing])
    nodes = np.arange(listing + 1, flow.end[listing])
    blocks = nodes[flow.is_block[nodes]]
    is_line = ~has_blocks[blocks] & ~_CELL[flow.tag[blocks]] | (flow.tag[blocks] == CODES["tr"])
    # An empty element is an empty line, unless it only shares a row with the code.
    is_line &= ~_CELL[flow.tag[flow.parent[blocks]]] | (
        flow.end[flow.parent[blocks]] - flow.parent[blocks] > 2
    )
    edges = {*flow.opens[blocks].tolist(), *flow.closes[blocks].tolist()}
    line_starts = dict(
        zip(
            flow.closes[blocks[is_line]].tolist(), flow.opens[blocks[is_line]].tolist(), strict=True
        )
    )
    is_between = has_blocks[flow.holder[start:stop]].tolist()
    last_written = -1
    for position in range(start, stop):
        piece = pieces[position]
        if is_between[position - start] and not piece.strip():
            piece = ""
        is_empty_line = last_written < line_starts.get(position, -1)
        if (is_open and position in edges) or is_empty_line:
            piece = piece if piece.startswith(_NEW_LINE) else f"\n{piece}"
        if piece:
            is_open, last_written = not piece.endswith(_NEW_LINE), position
        pieces[position] = piece


def _mend_lines(flow: Flow, listing: int) -> None:
    start, stop = int(flow.opens[listing]), int(flow.closes[listing])
    text = flow.raw_text(listing)
    if LINE_BREAK in text:
        if flow.tag[listing] != _PRE:  # there, the line breaks of the source are not shown
            flow.pieces[start:stop] = [
                _BREAK_IN_SOURCE.sub("", one) for one in flow.pieces[start:stop]
            ]
    elif "\n" not in text.strip():  # a style sheet puts each line's span on its own line
        for node in range(listing + 1, flow.end[listing]):
            if "line" in flow.elements[node].get("class", "").replace("-", " ").split():
                flow.pieces[flow.closes[node]] += "\n"
