"""What the links of a pager say of themselves, under a story as under a listing."""

from __future__ import annotations

import re

from harvester.page.parsing import Element

_PAGER_CLASS = re.compile(r"pag(er|ing|inat|e[-_]?n)|nav-links|older", re.IGNORECASE)


def number_in(label: str) -> int | None:
    """Return the number that is all of a label, as in "[2]"."""
    digits = label.strip("[]() ")
    return int(digits) if digits.isdecimal() and len(digits) < 6 else None


def is_in_pager(link: Element) -> bool:
    classes = link.xpath("ancestor-or-self::*[position() < 4]/@class")
    return any(map(_PAGER_CLASS.search, classes))


def names_of(link: Element | None, label: str) -> list[str]:
    """Return a link's label and whatever else it is called, in lower case."""
    names = [] if link is None else link.xpath("@title | @aria-label | img/@alt")
    return [name.lower() for name in (label, *names)]
