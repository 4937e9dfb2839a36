"""The article links, sections and advertised feeds of a web page.

Leaving out an article loses it, while taking another page costs one download. So every
link counts unless it is plainly navigation.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from lxml import etree

from harvester.crawler.sources.listing import Child, Entry, Kind, Listing, Rules, latest_time
from harvester.crawler.sources.url_cues import (
    is_asset,
    is_document,
    is_furniture,
    looks_like_story,
    same_site,
)
from harvester.crawler.store.keys import url_key
from harvester.dates import day_in_url
from harvester.page.page import Page
from harvester.page.selectors import Selector
from harvester.plumbing.urls import clean

MAX_FEEDS = 5
MAX_SECTIONS = 50
_HEADLINE_BYTES = 24  # in UTF-8, so that a short Chinese headline is as long as an English one
_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/feed+json")
_COMMENTS = re.compile(r"\bcomments?[/ ]feed|feed[=/]comments|/comments/default", re.IGNORECASE)
_MENUS = (
    "//nav | //*[@role='navigation'] "
    "| //*[self::header or self::footer][not(ancestor::article or ancestor::main or ancestor::li)]"
)


def read_index(page: Page, rules: Rules, depth: int) -> Listing:
    """List a page's links. They are `depth` steps away from the site's own URL."""
    own_url = clean(page.url or "") or ""
    # The selector was written for the site's own page, and says exactly what is wanted there.
    chosen = rules.links if depth == 1 else None
    entries: dict[str, Entry] = {}
    others: dict[str, str] = {}
    for href, label, in_menu in _chosen_links(page, chosen) if chosen else _all_links(page):
        url = clean(page.absolute(href) or "")
        if url is None or rules.excludes(url):
            continue
        key, is_local = url_key(url), same_site(url, own_url)
        is_headline = len(label.encode()) >= _HEADLINE_BYTES or looks_like_story(url)
        is_wanted = chosen or rules.include or (is_local and not is_furniture(url))
        if not chosen and is_asset(url):
            continue
        if rules.allows(url) and is_wanted and (is_headline or not in_menu or rules.include):
            if key not in entries:
                entries[key] = Entry(key=key, url=url, depth=depth, doubtful=not chosen)
                entries[key].from_index, entries[key].is_file = True, is_document(url)
                entries[key].latest = latest_time(day_in_url(url))
            entries[key].title = max(entries[key].title or "", label, key=len) or None
            entries[key].doubtful &= in_menu or not is_headline
        elif is_local or chosen:
            others[key] = url
    for table in (entries, others):
        table.pop(url_key(own_url), None)

    listing = Listing(Kind.INDEX, list(entries.values()))
    if depth == 1 and not chosen:
        feeds = (url for url in dict.fromkeys(_feeds(page)) if not rules.excludes(url))
        listing.children += [Child(url, depth) for url in feeds][:MAX_FEEDS]
    if depth < rules.depth:
        sections = (url for key, url in others.items() if key not in entries)
        listing.children += [Child(url, depth + 1) for url in sections][:MAX_SECTIONS]
    if depth == 1 and not listing.entries and not listing.children:
        listing.warning = "`links` matches no link" if chosen else "the page lists no article"
    return listing


def _all_links(page: Page) -> Iterator[tuple[str, str, bool]]:
    in_menus = {link for menu in page.root.xpath(_MENUS) for link in menu.iter("a")}
    for link in page.root.iter("a"):
        if href := link.get("href"):
            label = etree.tostring(link, method="text", encoding="unicode", with_tail=False)
            yield href, " ".join(label.split()), link in in_menus


def _chosen_links(page: Page, expression: str) -> Iterator[tuple[str, str, bool]]:
    """Take the links that a selector matches, holds, sits in or gives the `@href` of."""
    selector = Selector(expression)
    elements = selector.elements(page.root)
    for element in elements:
        links = list(element.iter("a", "area")) or list(element.iterancestors("a"))
        for link in links:
            if href := link.get("href"):
                yield href, " ".join("".join(link.itertext()).split()), False
    if not elements:
        yield from ((href, "", False) for href in selector.strings(page.root))


def _feeds(page: Page) -> Iterator[str]:
    for link in page.root.iter("link"):
        href, kind = link.get("href", ""), link.get("type", "").partition(";")[0].strip().lower()
        is_feed = kind in _FEED_TYPES or (kind == "application/json" and "feed" in href)
        is_of_comments = _COMMENTS.search(f"{href} {link.get('title', '')}")
        if href and is_feed and not is_of_comments and (url := clean(page.absolute(href) or "")):
            yield url
