"""Telling feeds, sitemaps and pages apart by their content. Runs in a worker process."""

from __future__ import annotations

import codecs
import re

from w3lib.encoding import html_to_unicode

from harvester.crawler.sources.feeds import read_json_feed, read_xml_feed
from harvester.crawler.sources.index_pages import read_index
from harvester.crawler.sources.listing import Entry, Listing, ListingError, Rules, describe
from harvester.crawler.sources.sitemaps import read_sitemap
from harvester.crawler.store.keys import digest
from harvester.extractors.kinds import PageKind
from harvester.fetch import Response
from harvester.page.page import Page
from harvester.plumbing.compression import gunzip

MAX_LISTING_BYTES = 50 * 2**20  # what the sitemap protocol allows, unpacked

_MARK = 8
_COMMENT = re.compile(r"<!--.*?(-->|$)", re.DOTALL)
_FIRST_TAG = re.compile(r"<(?:[\w.-]+:)?([A-Za-z]\w*)")
# A server's warning may come out above the XML. An XML declaration inside a page is no such case.
_START = re.compile(rb"(<\?xml[^<]*<(?:rss|feed|rdf|urlset|sitemapindex))|<html|<body", re.I)


def parse_changes(
    response: Response, rules: Rules, depth: int, seen: bytes
) -> tuple[Listing, bytes]:
    """Return a listing less the entries that it had last time, and the next call's `seen`.

    That is a few bytes of each entry's key, small enough to keep for thousands of sites.
    """
    listing = parse_listing(response, rules, depth)
    before = {seen[start : start + _MARK] for start in range(0, len(seen), _MARK)}
    marked = [(_mark(entry), entry) for entry in listing.entries]
    listing.entries = [entry for mark, entry in marked if mark not in before]
    return listing, b"".join(mark for mark, _ in marked)


def _mark(entry: Entry) -> bytes:
    return bytes.fromhex(digest(entry.key, entry.guid) if entry.guid else entry.key)[:_MARK]


def parse_listing(response: Response, rules: Rules, depth: int) -> Listing:
    content = gunzip(response.content, MAX_LISTING_BYTES)
    url, content_type = response.url, response.content_type
    start = _START.search(content, 0, 16384)
    if start and start[1] and content[: start.start()].strip(codecs.BOM_UTF8):
        content = content[start.start() :]
    opening = _COMMENT.sub("", html_to_unicode(None, content[:16384])[1]).lstrip()
    if opening.startswith("{"):
        return read_json_feed(content, url, rules)
    first_tag = _FIRST_TAG.search(opening)
    root = first_tag[1].lower() if first_tag else ""
    if root in ("rss", "feed", "rdf"):
        return read_xml_feed(content, url, content_type, rules)
    if root in ("urlset", "sitemapindex"):
        return read_sitemap(content, url, rules, depth)
    if not root:
        raise ListingError("this is not a feed, a sitemap or a web page")
    listing = read_index(Page(content, url=url, content_type=content_type), rules, depth)
    if not listing.children and all(entry.doubtful for entry in listing.entries):
        _refuse_stand_in(response, has_links=bool(listing.entries))
    return listing


def _refuse_stand_in(response: Response, *, has_links: bool) -> None:
    """A page that only stands in for the site must not pass for a site without news."""
    kind = response.to_article().page_kind
    if kind.is_obstacle or (kind is PageKind.SCRIPT_SHELL and not has_links):
        raise ListingError(f"got {describe(kind)}")
