"""The keys that an article is looked up by. Runs in a worker, which loads no database."""

from __future__ import annotations

from urllib.parse import urlsplit

from harvester.crawler.collect.likeness import Fields, without_numbers
from harvester.crawler.sources.listing import Entry
from harvester.crawler.store.keys import Keys, digest, place_key, url_key
from harvester.plumbing.urls import clean


def keys_of(fields: Fields, source: str, own_key: str, entry: Entry) -> Keys:
    """`own_key` stands for the URL that the article was in fact read from."""
    claimed, url = clean(fields.get("canonical_url") or ""), fields["url"] or ""
    parts = urlsplit(claimed or "")
    is_home = not (parts.path.strip("/") or parts.query or parts.fragment)
    text = " ".join(fields["text"].split())
    content = digest(source, str(fields["title"]), str(fields["published"]), text)
    return Keys(
        url=own_key,
        canonical=url_key(claimed) if claimed and not is_home else own_key,
        content=content if text else None,
        place=place_key(url) if url and url_key(url) == own_key else own_key,
        gist=digest(source, day_of(fields) or "", without_numbers(text)) if text else None,
        guid=guid_key(source, entry),
        former=_former_keys(url, entry),
    )


def guid_key(source: str, entry: Entry) -> str | None:
    return digest(source, entry.guid) if entry.guid else None


def day_of(fields: Fields) -> str | None:
    day: str | None = fields["published"] or fields["modified"]
    return day


def _former_keys(url: str, entry: Entry) -> tuple[str, ...]:
    """Stores of schema 1 know a link with a session id by its path, without the query.

    Feed entries that so came to share a link were told apart by title and day.
    """
    if "?" not in url:
        return ()
    bare = url_key(url.partition("?")[0])
    return bare, digest(bare, "", str(entry.title), str(entry.published)[:10])
