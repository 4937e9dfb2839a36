from __future__ import annotations

from harvester.blocks import Body
from harvester.page import Page


def is_index(page: Page, title: str | None, body: Body) -> bool:
    return False
