"""Deciding whether an article is new, and what its id is.

Where the signs disagree an article counts as new: a repeat does less harm than a loss.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import sqlalchemy as sa

from harvester.crawler.store.tables import articles
from harvester.crawler.urls import clean, digest, url_key

_RIVALS = sa.select(
    articles.c.id,
    articles.c.url_key,
    articles.c.content_key,
    articles.c.title,
    articles.c.published,
    articles.c.text,
).where(
    articles.c.id.in_([sa.bindparam("url"), sa.bindparam("canonical")])
    | articles.c.url_key.in_([sa.bindparam("url"), sa.bindparam("canonical")])
    | (articles.c.content_key == sa.bindparam("content"))
)


@dataclass(frozen=True)
class Keys:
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


def new_id(connection: sa.Connection, keys: Keys, fields: Mapping[str, Any]) -> str | None:
    """Return the id to store an article under, or None if it is stored already."""
    values = {"url": keys.url, "canonical": keys.canonical, "content": keys.content}
    rivals = connection.execute(_RIVALS, values).all()
    if any(_is_same(rival, keys, fields) for rival in rivals):
        return None
    taken = {key for rival in rivals for key in (rival.id, rival.url_key)}
    return next(key for key in (keys.canonical, keys.url, digest(keys.url)) if key not in taken)


def _is_same(rival: Any, keys: Keys, fields: Mapping[str, Any]) -> bool:
    if rival.url_key == keys.url or (keys.content and rival.content_key == keys.content):
        return True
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
