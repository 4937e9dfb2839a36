"""Deciding whether an article is new, and what its id is.

Where the signs disagree an article counts as new: a repeat does less harm than a loss.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any, NamedTuple, Protocol
from urllib.parse import urlsplit

from harvester.crawler.store.keys import digest, url_key
from harvester.plumbing.urls import clean


class Stored(Protocol):
    """What is compared of a stored article."""

    id: str
    url_key: str
    content_key: str | None
    title: str | None
    published: date | None
    text: str


class Keys(NamedTuple):
    url: str
    canonical: str
    content: str | None

    @classmethod
    def of(cls, fields: Mapping[str, Any], source: str, own_key: str) -> Keys:
        """`own_key` stands for the URL that the article was in fact read from."""
        claimed = clean(fields.get("canonical_url") or "")
        parts = urlsplit(claimed or "")
        is_home = not (parts.path.strip("/") or parts.query or parts.fragment)
        text = " ".join(fields["text"].split())
        content = digest(source, str(fields["title"]), str(fields["published"]), text)
        canonical = url_key(claimed) if claimed and not is_home else own_key
        return cls(own_key, canonical, content if text else None)


def original_of(keys: Keys, fields: Mapping[str, Any], stored: Iterable[Stored]) -> Stored | None:
    """Return the stored article that this one repeats, if any."""
    return next((rival for rival in stored if _is_same(rival, keys, fields)), None)


def free_id(keys: Keys, stored: Iterable[Stored]) -> str:
    """Return the id to store a new article under."""
    taken = {key for rival in stored for key in (rival.id, rival.url_key)}
    return next(key for key in (keys.canonical, keys.url, digest(keys.url)) if key not in taken)


def _is_same(rival: Stored, keys: Keys, fields: Mapping[str, Any]) -> bool:
    if rival.url_key == keys.url or (keys.content and rival.content_key == keys.content):
        return True
    if {rival.id, rival.url_key}.isdisjoint((keys.url, keys.canonical)):
        return False
    # They share a canonical URL. Some sites give one to every page, so that proves nothing
    # alone; it weighs more if one of the two was read from that very URL.
    was_visited = rival.url_key == keys.canonical or rival.id == keys.url
    if rival.title != fields["title"]:
        return was_visited and bool(rival.text) and rival.text == fields["text"]
    same_day = str(rival.published) == str(fields["published"])
    return (was_visited and (same_day or not rival.published or not fields["published"])) or (
        same_day and _mostly_shared(rival.text, fields["text"])
    )


def _mostly_shared(first: str, second: str) -> bool:
    """Tell whether nearly all of the shorter text is in the other, paragraph by paragraph."""
    shorter, longer = (set(text.splitlines()) for text in sorted((first, second), key=len))
    return sum(map(len, shorter & longer)) > 0.9 * sum(map(len, shorter))
