"""The body: score the blocks of the density tree, choose among them, keep their structure."""

from __future__ import annotations

import numpy as np

from harvester.blocks import Body
from harvester.extractors.body.structure import build_body
from harvester.extractors.protocols import Found
from harvester.page import Page
from harvester.parsing import Element
from harvester.tree import Role


def extract_body(page: Page, title: str | None) -> Found[Body]:
    tree = page.tree
    kept = (
        (tree.block_ink > 50)
        & (tree.link_share < 0.5)
        & (
            tree.roles
            & (
                Role.FOOTER
                | Role.ASIDE
                | Role.COMMENT
                | Role.SIDEBAR
                | Role.RELATED
                | Role.HEADER
                | Role.CAPTION
                | Role.CONSENT
            )
            == 0
        )
    )
    if (headline := page.headline(title)) is not None:
        kept[: headline + 1] = False
    return Found(build_body(tree, kept, page.base_url, headline), "density")


def body_of(page: Page, elements: list[Element], title: str | None) -> Body:
    """Return all the visible text of `elements` as a body."""
    tree = page.tree
    chosen = np.zeros(len(tree.elements), np.bool_)
    chosen[[tree.numbers[element] for element in elements if element in tree.numbers]] = True
    # What the caller points at counts as shown, even if the page hides it.
    concealed = tree.within(tree.within(chosen) & ~chosen & (tree.own_roles & Role.HIDDEN != 0))
    kept = (tree.share_inside(chosen) > 0) & ~concealed[tree.inner]
    headline = page.headline(title)
    if headline is not None and kept.sum() > 1:
        kept[headline] = False
    return build_body(tree, kept, page.base_url, None)
