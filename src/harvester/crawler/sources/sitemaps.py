"""Sitemaps: plain, news and index."""

from __future__ import annotations

import io
import re
import time
from collections.abc import Iterator

from lxml import etree

from harvester.crawler.sources.listing import (
    Child,
    Entry,
    Kind,
    Listing,
    ListingError,
    Rules,
    latest_time,
)
from harvester.crawler.sources.url_cues import is_asset, is_furniture
from harvester.crawler.store.keys import url_key
from harvester.dates import read_date
from harvester.plumbing.urls import clean

MAX_PARTS = 20
# An index often dates its parts by the day, or lags behind them.
_SETTLES_AFTER = 2 * 86400
_BARE_AMPERSAND = re.compile(rb"(<!\[CDATA\[[^<]*?]]>)|&(?!(?:amp|lt|gt|quot|apos|#\w+);)")


def read_sitemap(content: bytes, url: str, rules: Rules, depth: int) -> Listing:
    entries, parts = [], []
    for node in _nodes(content):
        location = _text(node, "{*}loc")
        link = clean(location, url) if location else None
        modified = read_date(_text(node, "{*}lastmod"), rules.timezone)
        if link is None or rules.excludes(link):
            continue
        if str(node.tag).endswith("sitemap"):
            parts.append((link, latest_time(modified)))
        elif rules.allows(link) and not is_asset(link):
            published = read_date(_text(node, "{*}news/{*}publication_date"), rules.timezone)
            image = _text(node, "{*}image/{*}loc")
            entry = Entry(
                key=url_key(link),
                url=link,
                title=_text(node, "{*}news/{*}title"),
                published=published.isoformat() if published else None,
                image=clean(image, url) if image else None,
                depth=depth,
                latest=latest_time(published or modified),
                doubtful=not published and (not modified or is_furniture(link)),
            )
            entries.append(entry)
    listing = Listing(Kind.SITEMAP, entries, _newest_parts(parts, depth))
    if len(parts) > MAX_PARTS:
        listing.warning = f"only the newest {MAX_PARTS} of its {len(parts)} sitemaps are read"
    return listing


def _nodes(content: bytes) -> Iterator[etree._Element]:
    # Real sitemaps hold bare ampersands, at which a parser would cut the URL short.
    events = etree.iterparse(
        io.BytesIO(_BARE_AMPERSAND.sub(lambda match: match[1] or b"&amp;", content.lstrip())),
        tag=("{*}url", "{*}sitemap"),
        recover=True,
        resolve_entities=False,
    )
    try:
        for _, node in events:
            yield node
            node.clear()
    except etree.XMLSyntaxError as error:
        raise ListingError(f"the sitemap is damaged: {error}") from None


def _text(node: etree._Element, path: str) -> str | None:
    return (node.findtext(path) or "").strip() or None


def _newest_parts(parts: list[tuple[str, float | None]], depth: int) -> list[Child]:
    def order(index: int) -> tuple[float, bool, int]:
        # Without dates, the newest part is at one end of the list or the other.
        url, modified = parts[index]
        is_news = "news" in url.rpartition("/")[2]
        return -(modified or now), not is_news, min(index, len(parts) - 1 - index)

    now = time.time()
    children: list[Child] = []
    for index in sorted(range(len(parts)), key=order)[:MAX_PARTS]:
        url, modified = parts[index]
        is_settled = children and modified and modified < now - _SETTLES_AFTER
        children.append(Child(url, depth, str(modified) if is_settled else None))
    return children
