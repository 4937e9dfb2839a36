"""Telling feeds, sitemaps and pages apart by their content. Runs in a worker process."""

from __future__ import annotations

import codecs
import re
from collections.abc import Callable
from dataclasses import dataclass

from w3lib.encoding import html_to_unicode

from harvester.crawler.sources.feeds import read_json_feed, read_xml_feed
from harvester.crawler.sources.index_pages import read_index
from harvester.crawler.sources.listing import Entry, Kind, Listing, ListingError, Rules, describe
from harvester.crawler.sources.overlap import Trace, awaited, newer_than, remembered
from harvester.crawler.sources.page_links import all_links
from harvester.crawler.sources.paging import next_page
from harvester.crawler.sources.sitemaps import is_text_sitemap, read_sitemap, read_text_sitemap
from harvester.crawler.store.keys import digest
from harvester.extractors.kinds import PageKind
from harvester.fetch import Response
from harvester.page.page import Page
from harvester.plumbing.compression import gunzip
from harvester.plumbing.urls import absolute

MAX_LISTING_BYTES = 50 * 2**20  # what the sitemap protocol allows, unpacked

_MARK = 8
_COMMENT = re.compile(r"<!--.*?(-->|$)", re.DOTALL)
_FIRST_TAG = re.compile(r"<(?:[\w.-]+:)?([A-Za-z]\w*)")
# A server's warning may come out above the XML. An XML declaration inside a page is no such case.
_START = re.compile(rb"(<\?xml[^<]*<(?:rss|feed|rdf|urlset|sitemapindex))|<html|<body", re.I)


@dataclass(slots=True)
class Changes:
    """A listing less the entries that it had last time, and what to tell the next parse."""

    listing: Listing
    seen: bytes  # a few bytes of each entry, small enough to keep for thousands of sites
    top: list[Trace]
    awaited: set[int]  # see `overlap.awaited`


def parse_changes(
    response: Response, rules: Rules, depth: int, seen: bytes, top: list[Trace]
) -> Changes:
    before = {seen[start : start + _MARK] for start in range(0, len(seen), _MARK)}
    listing = parse_listing(response, rules, depth, lambda entry: _mark(entry) in before)
    marks = list(map(_mark, listing.entries))
    missing = awaited(top, listing)
    changes = Changes(listing, b"".join(marks), remembered(top, listing, missing), missing)
    if missing:
        _find_next_page(listing, response, 1)
    pairs = zip(marks, listing.entries, strict=True)
    listing.entries, listing.main = [entry for mark, entry in pairs if mark not in before], []
    return changes


def parse_next_page(
    response: Response, rules: Rules, depth: int, number: int, wanted: set[int]
) -> tuple[Listing, bool]:
    """Return what page `number` has that is newer than the last round, and whether it got there."""
    listing = parse_listing(response, rules, depth)
    listing.entries = newer_than(wanted, listing)
    _find_next_page(listing, response, number)
    return listing, len(listing.entries) < len(listing.main)


def _find_next_page(listing: Listing, response: Response, number: int) -> None:
    href = listing.next_page
    if listing.kind is Kind.INDEX:  # parsed again, as few rounds have a gap
        page = _page(gunzip(response.content, MAX_LISTING_BYTES), response)
        href = page.absolute(next_page(page, all_links(page), number))
    listing.next_page = absolute(href, response.url)


def _mark(entry: Entry) -> bytes:
    # A feed may use one link for story after story.
    told = (entry.guid, entry.title, entry.published) if entry.from_feed else ()
    return bytes.fromhex(digest(entry.key, *map(str, told)) if told else entry.key)[:_MARK]


def _page(content: bytes, response: Response) -> Page:
    return Page(content, url=response.url, content_type=response.content_type or "text/html")


def parse_listing(
    response: Response,
    rules: Rules,
    depth: int,
    is_known: Callable[[Entry], bool] = lambda _: False,
) -> Listing:
    content = gunzip(response.content, MAX_LISTING_BYTES)
    url, content_type = response.url, response.content_type
    start = _START.search(content, 0, 16384)
    if start and start[1] and content[: start.start()].strip(codecs.BOM_UTF8):
        content = content[start.start() :]
    opening = _COMMENT.sub("", html_to_unicode(None, content[:16384])[1]).lstrip()
    if opening.startswith("{"):
        return read_json_feed(content, url, rules)
    if is_text_sitemap(opening):
        return read_text_sitemap(content, rules, depth)
    first_tag = _FIRST_TAG.search(opening)
    root = first_tag[1].lower() if first_tag else ""
    if root in ("rss", "feed", "rdf"):
        return read_xml_feed(content, url, content_type, rules)
    if root in ("urlset", "sitemapindex"):
        return read_sitemap(content, url, rules, depth)
    if not root:
        raise ListingError("this is not a feed, a sitemap or a web page")
    listing = read_index(_page(content, response), rules, depth, is_known)
    if not (listing.children or listing.flaw) and all(entry.doubtful for entry in listing.entries):
        _refuse_stand_in(response, has_links=bool(listing.entries))
    return listing


def _refuse_stand_in(response: Response, *, has_links: bool) -> None:
    """A page that only stands in for the site must not pass for a site without news."""
    kind = response.to_article().page_kind
    if kind.is_obstacle or (kind is PageKind.SCRIPT_SHELL and not has_links):
        raise ListingError(f"got {describe(kind)}")
