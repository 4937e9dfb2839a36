"""Reading a field from what the caller's selector matched."""

from __future__ import annotations

from harvester.page import Page
from harvester.selectors import Selector


def select_field(page: Page, field: str, selector: Selector) -> object | None:
    """Return the value of any field but the body, or `None` if the selector yields none.

    `published` and `modified` give a date or datetime; `authors` and `tags` a tuple.
    """
    strings = selector.strings(page.root)
    return (tuple(strings) if field in ("authors", "tags") else strings[0]) if strings else None
