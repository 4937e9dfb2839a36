"""Telling tables of data from tables that lay out a page."""

from __future__ import annotations

from harvester.tree import DensityTree
from harvester.tree.outline import Flags
from harvester.tree.tags import CODES, tag_set

CELL = tag_set("td th")


def data_tables(tree: DensityTree) -> Flags:
    """Return the tables that have several rows and columns, and no cell that is a page's worth."""
    is_table, is_cell = tree.tag == CODES["table"], CELL[tree.tag]
    rows = tree.count_inside(tree.tag == CODES["tr"])
    is_column = is_cell & ((tree.ink > 1500) | ((tree.stop - tree.first > 2) & (tree.ink > 300)))
    is_column &= tree.ink > 0.5 * tree.ink[tree.nearest(is_table)]
    return (
        is_table
        & (rows > 1)
        & (tree.count_inside(is_cell & (tree.ink > 0)) > rows)
        & (tree.count_inside(is_table | is_column) == 1)
    )
