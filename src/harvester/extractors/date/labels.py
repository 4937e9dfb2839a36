"""The words that say what a date is the date of."""

from __future__ import annotations

from harvester.dates import Mention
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
