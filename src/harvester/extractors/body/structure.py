"""Rebuilding the chosen blocks as paragraphs, lists, quotes and tables."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import groupby

import numpy as np

from harvester.blocks import Block, Body, Group, Paragraph
from harvester.extractors.body.marks import find_marks
from harvester.extractors.body.pictures import find_pictures
from harvester.extractors.body.tables import CELL, data_tables
from harvester.parsing import Element
from harvester.tree import DensityTree
from harvester.tree.outline import Flags, Ints
from harvester.tree.tags import CODES, HEADING, NAMES, tag_set

_LIST = tag_set("ul ol")
_MAX_NESTING = 16
_MAX_SPAN = 50

# A block, after the nodes of the groups that it is in, outermost first.
_Placed = tuple[tuple[int, ...], Block]


def build_body(tree: DensityTree, kept: Flags, base_url: str | None, headline: int | None) -> Body:
    blocks = kept.nonzero()[0]
    if not len(blocks):
        return Body()
    leaves: list[Block] = list(
        map(
            Paragraph,
            [tree.texts[block] for block in blocks.tolist()],
            _tags(tree, blocks),
            find_marks(tree, blocks),
        )
    )
    nodes = tree.owner[blocks]
    kept_inside = tree.sum_by_node(kept)
    picture_nodes, pictures = find_pictures(tree, kept, kept_inside, headline)
    if pictures:
        positions = np.concatenate((tree.starts[blocks], tree.opens[picture_nodes]))
        order = positions.argsort(kind="stable")
        nodes = np.concatenate((nodes, picture_nodes))[order]
        leaves += pictures
        leaves = [leaves[index] for index in order.tolist()]
    is_group = _groups(tree, kept_inside, headline)
    if is_group.any():
        leaves = list(_nest(tree, zip(_paths(tree, is_group, nodes), leaves, strict=True), 0))
    return Body(tuple(leaves), base_url, range(blocks[0], blocks[-1] + 1))


def _tags(tree: DensityTree, blocks: Ints) -> list[str]:
    # A heading with many blocks in it was left unclosed, and they are not headings.
    is_special = (HEADING[tree.tag] & (tree.stop - tree.first <= 2)) | (tree.tag == CODES["pre"])
    nodes = tree.nearest(is_special)[tree.owner[blocks]]
    return [
        NAMES[code] for code in np.where(is_special[nodes], tree.tag[nodes], CODES["p"]).tolist()
    ]


def _groups(tree: DensityTree, kept_inside: np.ndarray, headline: int | None) -> Flags:
    """Return the nodes that structure the story, as opposed to laying out the page."""
    is_part = kept_inside > 0
    if headline is not None:
        is_part[tree.lineage(int(tree.owner[headline]))] = False
    is_frame = (kept_inside == kept_inside[0]) & (kept_inside > 3)
    items = (tree.tag == CODES["li"]) & is_part & ~is_frame
    items &= _LIST[tree.tag[tree.parent]] & is_part[tree.parent]
    groups: Flags = items | ((tree.tag == CODES["blockquote"]) & is_part & ~is_frame)
    groups[tree.parent[items]] = True
    tables = (tree.tag == CODES["table"]) & is_part
    if tables.any():
        tables &= data_tables(tree)
        rows = (tree.tag == CODES["tr"]) & tree.within(tables)
        groups |= tables | rows | (CELL[tree.tag] & rows[tree.parent])
    return groups


def _paths(tree: DensityTree, is_group: Flags, nodes: Ints) -> list[tuple[int, ...]]:
    """Return the groups around each node, leaving out any that is not where HTML allows it."""
    is_group[0] = False
    nearest = tree.nearest(is_group)
    groups = is_group.nonzero()[0]
    paths: dict[int, tuple[int, ...]] = {0: ()}
    for group, outer in zip(groups.tolist(), nearest[tree.parent[groups]].tolist(), strict=True):
        path = paths[outer]
        paths[group] = (*path, group) if len(path) < _MAX_NESTING else path
    return [paths[group] for group in nearest[nodes].tolist()]


def _nest(tree: DensityTree, placed: Iterable[_Placed], level: int) -> Iterator[Block]:
    for key, run in groupby(placed, lambda item: item[0][level : level + 1]):
        if not key:
            yield from (block for _, block in run)
            continue
        element = tree.elements[key[0]]
        if element.tag == "tr":
            yield from _row(tree, element, run, level + 1)
            continue
        children = tuple(_nest(tree, run, level + 1))
        if element.tag in ("ul", "ol", "table"):
            yield from _with_members_only(element, children)
        else:
            yield Group(NAMES[tree.tag[key[0]]], children)


def _row(tree: DensityTree, row: Element, placed: Iterable[_Placed], level: int) -> Iterator[Block]:
    """Yield a row with its empty cells, which keep the columns in line."""
    filled: dict[Element, tuple[Block, ...]] = {}
    for key, run in groupby(placed, lambda item: item[0][level : level + 1]):
        if key:
            filled[tree.elements[key[0]]] = tuple(_nest(tree, run, level + 1))
        else:
            yield from (block for _, block in run)
    if filled:
        cells = (
            Group(
                "th" if cell.tag == "th" else "td",
                filled.get(cell, ()),
                min(_number(cell, "colspan") or 1, _MAX_SPAN),
            )
            for cell in row.iterchildren("td", "th")
        )
        yield Group("tr", (*_cells_spanned_from_above(row), *cells))


def _cells_spanned_from_above(row: Element) -> list[Group]:
    return []


def _with_members_only(element: Element, children: tuple[Block, ...]) -> Iterator[Block]:
    """Yield a list or table, with anything that is not an item or a row moved out of it."""
    tag = str(element.tag)
    member = "tr" if tag == "table" else "li"
    number = _number(element, "start") if tag == "ol" else 1
    for is_member, run in groupby(
        children, lambda child: isinstance(child, Group) and child.tag == member
    ):
        members = tuple(run)
        if is_member:
            yield Group(tag, members, number)
            number += len(members) * (tag == "ol")
        else:
            yield from members


def _number(element: Element, attribute: str) -> int:
    value = element.get(attribute, "").strip()
    return int(value) if value.isdecimal() and len(value) < 7 else 1
