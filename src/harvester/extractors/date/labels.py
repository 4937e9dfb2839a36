"""The words that say what a date is the date of."""

from __future__ import annotations

import re

from harvester.dates import Mention
from harvester.extractors.date.setting import column_heading
from harvester.extractors.nearby import Nearby
from harvester.lexicon import pattern

_LABEL = (
    "(?P<published>{published_labels})|(?P<modified>{modified_labels})"
    "|(?P<unrelated>{unrelated_labels})"
)


def label_of(before: str) -> str | None:
    """Return what the words that lead up to a date call it."""
    words = before[-40:].lower()
    labels = [match.lastgroup for match in pattern(_LABEL).finditer(words)]
    return labels[-1] if labels else None


def labels_of(mentions: list[Mention]) -> list[str | None]:
    """Return what a line calls each of its dates. Japanese and Korean may put that after them."""
    if mentions and not mentions[0].before.strip():
        ending = mentions[-1].after.strip()
        if len(ending) < 8 and not ending.isascii() and label_of(ending):
            return [label_of(mention.after[:8]) for mention in mentions]
    return [label_of(mention.before) for mention in mentions]


def label_above(near: Nearby, block: int) -> str | None:
    """Return what the line, or the table heading, above a date calls it."""
    tree = near.tree
    if label := label_of(column_heading(tree, block)):
        return label
    above = tree.texts[block - 1] if block and block - 1 != near.headline else ""
    is_label = len(above) < 25 and len(above.split()) <= 3 and not re.search(r"\d\d|年", above)
    if not is_label or not (label := label_of(above)):
        return None
    if above.endswith((":", "：")) or tree.element(block - 1).tag in ("th", "dt"):
        return label
    # "Updates" above a date is a section, and "Photos" a link.
    return None if label == "unrelated" or above.endswith("s") else label
