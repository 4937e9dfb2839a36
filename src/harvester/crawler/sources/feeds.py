"""RSS, Atom and JSON Feed."""

from __future__ import annotations

import io
import json
import math
import re
from collections.abc import Iterator
from html import escape, unescape
from typing import Any
from urllib.parse import urldefrag

import feedparser
from w3lib.encoding import html_to_unicode
from w3lib.html import remove_tags

from harvester.crawler.sources.listing import (
    Entry,
    Kind,
    Listing,
    ListingError,
    Rules,
    latest_time,
)
from harvester.crawler.sources.url_cues import is_document
from harvester.crawler.store.keys import digest, url_key
from harvester.dates import read_date
from harvester.plumbing.urls import clean

# Left to itself, feedparser makes "AT&T;" of a bare ampersand.
_BARE_AMPERSAND = re.compile(r"(<!\[CDATA\[.*?(?:]]>|\Z))|&(?!#?\w+;)", re.DOTALL)


def read_xml_feed(content: bytes, url: str, content_type: str | None, rules: Rules) -> Listing:
    text = html_to_unicode(content_type, content)[1].lstrip()
    # Entries' markup goes through the article extractor, which makes it safe and absolute.
    feed = feedparser.parse(
        io.BytesIO(_BARE_AMPERSAND.sub(lambda match: match[1] or "&amp;", text).encode()),
        response_headers={"content-type": "application/xml; charset=utf-8"},
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    return _listing([_xml_item(item) for item in feed.entries], url, rules)


def read_json_feed(content: bytes, url: str, rules: Rules) -> Listing:
    try:
        feed = json.loads(content)
    except (ValueError, RecursionError):
        raise ListingError("the JSON is damaged") from None
    if not isinstance(feed.get("items"), list):
        raise ListingError("this JSON is not a JSON Feed: it has no list of `items`")
    return _listing([_json_item(item) for item in _only(dict, feed["items"])], url, rules)


def _xml_item(item: Any) -> dict[str, Any]:
    links = item.get("links", [])
    guid = item.get("id") or ""
    link = item.get("link")
    # Where there is no link, feedparser takes the guid for one, even a bare number.
    if link == guid and "://" not in guid and not any(each.get("href") == guid for each in links):
        link = None
    enclosure = next((each.get("href") for each in links if each.get("rel") == "enclosure"), None)
    title = item.get("title", "")
    if "html" in item.get("title_detail", {}).get("type", ""):
        title = unescape(remove_tags(title))
    return {
        "guid": guid,
        "link": item.get("feedburner_origlink") or link or enclosure,
        "title": title,
        "date": item.get("published") or dict.get(item, "updated"),
        "summary": _markup(item.get("summary_detail")),
        "content": max(filter(None, map(_markup, item.get("content", []))), key=len, default=None),
        "image": next(filter(None, _xml_images(item)), None),
        "authors": [author.get("name") for author in item.get("authors", [])],
        "tags": [tag.get("term") for tag in item.get("tags", [])],
    }


def _xml_images(item: Any) -> Iterator[str | None]:
    for media in (*item.get("media_content", []), *item.get("links", [])):
        if (media.get("type") or media.get("medium") or "image").startswith("image"):
            yield media.get("url") or media.get("href")
    for thumbnail in item.get("media_thumbnail", []):
        yield thumbnail.get("url")


def _markup(detail: Any) -> str | None:
    if not detail or not detail.get("value"):
        return None
    value: str = detail["value"]
    return value if "html" in (detail.get("type") or "") else _text_as_markup(value)


def _json_item(item: dict[str, Any]) -> dict[str, Any]:
    def text(name: str) -> str:
        return value if isinstance(value := item.get(name), str) else ""

    people = _only(dict, item.get("authors") or [item.get("author")])
    return {
        "guid": str(item.get("id", "")),
        "link": text("url") or text("external_url") or ("://" in text("id") and text("id")),
        "title": text("title"),
        "date": text("date_published") or text("date_modified"),
        "summary": _text_as_markup(text("summary")),
        "content": text("content_html") or _text_as_markup(text("content_text")),
        "image": text("image") or text("banner_image"),
        "authors": [person.get("name") for person in people],
        "tags": item.get("tags"),
    }


def _only(kind: type, values: object) -> list[Any]:
    return [each for each in values if isinstance(each, kind)] if isinstance(values, list) else []


def _text_as_markup(text: str) -> str | None:
    return "".join(f"<p>{escape(line)}</p>" for line in text.split("\n\n") if line.strip()) or None


def _listing(items: list[dict[str, Any]], url: str, rules: Rules) -> Listing:
    entries = []
    for item in items:
        entry = _entry(item, url, rules)
        has_substance = entry.url or entry.title or entry.summary or entry.content
        if has_substance and rules.allows(entry.url or url):
            entries.append((entry, item))
    entries.sort(key=lambda pair: -(pair[0].latest or math.inf))
    _tell_apart([(entry, urldefrag(item["link"]).fragment) for entry, item in entries if entry.url])
    return Listing(Kind.FEED, [entry for entry, _ in entries])


def _tell_apart(entries: list[tuple[Entry, str]]) -> None:
    """Give notices that share one page keys of their own. They come newest first, with anchors.

    The oldest keeps the link's key, which it had while it was alone.
    """
    owners: dict[str, tuple[Entry, str, str]] = {}
    for entry, anchor in reversed(entries):
        identity = digest(entry.key, anchor, str(entry.title), str(entry.published)[:10])
        owner, owner_anchor, owner_identity = owners.setdefault(
            entry.key, (entry, anchor, identity)
        )
        if identity != owner_identity:
            entry.key, entry.has_page = identity, False
            owner.has_page = not owner_anchor


def _entry(item: dict[str, Any], feed_url: str, rules: Rules) -> Entry:
    url = clean(item["link"], feed_url) if item["link"] else None
    published = read_date(item["date"], rules.timezone)
    name = item["guid"] or f"{item['title']} {item['date']} {item['summary'] or item['content']}"
    return Entry(
        key=url_key(url) if url else digest(url_key(feed_url), name),
        url=url,
        guid=item["guid"].strip() or None,
        is_file=url is not None and is_document(url),
        title=" ".join(item["title"].split()) or None,
        published=published.isoformat() if published else None,
        summary=item["summary"],
        content=item["content"],
        image=clean(item["image"], feed_url) if item["image"] else None,
        authors=_only(str, item["authors"]),
        tags=_only(str, item["tags"]),
        from_feed=True,
        has_page=url is not None,
        latest=latest_time(published),
    )
