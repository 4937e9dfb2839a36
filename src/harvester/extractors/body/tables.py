"""Tables of data: telling them from page layout, and keeping their columns in line."""

from __future__ import annotations

from harvester.formats.blocks import Block, Group
from harvester.page.parsing import Element
from harvester.page.tree import DensityTree
from harvester.page.tree.outline import Flags
from harvester.page.tree.tags import CODES, tag_set

CELL = tag_set("td th")
_MAX_COLUMNS = 50  # that spans may add, so that a small page cannot describe a vast table


def data_tables(tree: DensityTree) -> Flags:
    """Return the tables that have several rows and columns, and no cell that is a page's worth."""
    is_table, is_cell = tree.tag == CODES["table"], CELL[tree.tag]
    rows = tree.count_inside(tree.tag == CODES["tr"])
    is_column = is_cell & ((tree.ink > 1500) | ((tree.stop - tree.first > 2) & (tree.ink > 300)))
    is_column &= tree.ink > 0.5 * tree.ink[tree.nearest(is_table)]
    is_data: Flags = is_table & (rows > 1) & (tree.count_inside(is_cell & (tree.ink > 0)) > rows)
    is_data &= tree.count_inside(is_table | is_column) == 1
    return is_data


def build_table(table: Element, contents: dict[Element, tuple[Block, ...]]) -> Group:
    """Lay out the cells' contents, with an empty cell wherever the page has or implies one."""
    rows = []
    covered_until: dict[int, int] = {}  # by column, the first row clear of a cell from above
    for number, row in enumerate(table.iter("tr")):
        cells, column = [], 0
        for cell in row.iterchildren("td", "th"):
            while covered_until.get(column, 0) > number:
                cells.append(Group("td", ()))
                column += 1
            width = 1
            if column < _MAX_COLUMNS and cell.keys():
                width = min(number_in(cell, "colspan") or 1, _MAX_COLUMNS - column)
                covered_until |= dict.fromkeys(
                    range(column, column + width), number + number_in(cell, "rowspan")
                )
            cells.append(Group("th" if cell.tag == "th" else "td", contents.get(cell, ()), width))
            column += width
        if any(cell.children for cell in cells):
            rows.append(Group("tr", tuple(cells)))
    return Group("table", tuple(rows))


def number_in(element: Element, attribute: str, default: int = 1) -> int:
    value = element.get(attribute, "").strip()
    return int(value) if value.isdecimal() and len(value) < 7 else default
