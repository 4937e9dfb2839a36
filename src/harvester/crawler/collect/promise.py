"""Whether a page is what its link's text or its feed entry's title promised."""

from __future__ import annotations

import re
from enum import Enum, auto

# Pairs of characters stand for words in Thai, Chinese, Japanese and Korean.
_TELLING_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\ud7a3]{2}|[^\W\u0e00-\u0e7f\u3040-\ud7a3]{4,}")
_NO_LETTER = re.compile(r"[\W_]+")
_TRIMMINGS = re.compile(
    r"^\s*[\[【(][^\]】)]*[\]】)]|\d{1,4}[-./]\d\d?[-./]\d{1,4}"
)  # a label, a date
_HEADLINE_BYTES = 32
_LEAST_BYTES = 15  # of a headline that is told by being part of another text


class Promise(Enum):
    HEADING = auto()  # the page's heading is what the listing said
    TOPIC = auto()  # it has most of those words
    UNKNOWN = auto()
    BROKEN = auto()  # it hardly has any


def telling_words(text: str | None) -> set[str]:
    return set(_TELLING_WORD.findall((text or "").casefold()))


def is_same_headline(said: str | None, heading: str | None) -> bool:
    """A link may cut its headline short, or add a label, a date or a teaser to it."""
    link, head = _letters(said), _letters(heading)
    if not link or not head:
        return False
    if head in (link, _letters(_TRIMMINGS.sub("", said or ""))):
        return True
    if link in head:
        return len(link) >= _LEAST_BYTES
    # An error page is often headed by the site's name, which many of its headlines hold.
    return head in link and len(head) >= max(_LEAST_BYTES, min(len(link) / 2, _HEADLINE_BYTES))


def _letters(text: str | None) -> bytes:
    return _NO_LETTER.sub("", (text or "").casefold()).encode()


def by_topic(said: str | None, text: str, *, least_words: int = 1) -> Promise:
    words, text = telling_words(said), text.casefold()
    if len(words) < least_words:
        return Promise.UNKNOWN
    found = sum(word in text for word in words)
    if 3 * found < len(words):
        return Promise.BROKEN
    return Promise.TOPIC if 2 * found > len(words) else Promise.UNKNOWN
