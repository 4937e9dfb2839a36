"""The links from an index page to its other pages."""

from __future__ import annotations

import re

from harvester import lexicon
from harvester.crawler.sources.page_links import PageLink
from harvester.page.page import Page

_LONGEST_LABEL = 30
_PAGER_CLASS = re.compile(r"pag(er|ing|inat|e[-_]?n)|nav-links|older", re.IGNORECASE)
_PAGE_NUMBER = re.compile(
    r"(?:/page/|[?&](?:\w*(?:page|pg)\w*|p|cp|pn)=|/(?:index|list)[_-])(\d{1,5})(?:[/&.?]|$)", re.I
)


def is_paging(link: PageLink, url: str, own_url: str) -> bool:
    """Tell a link to another page of the same list."""
    if link.has_headline or not _PAGE_NUMBER.search(url):
        return False
    # `?p=123` is as often a story's id, so there the label must bear it out.
    is_same_list = _unpaged(url) == _unpaged(own_url) and not re.search(r"[?&]p=|[_-]\d+\.", url)
    return is_same_list or _shows_page_number(link)


def _unpaged(url: str) -> list[str]:
    return re.findall(r"[^/?&]+", _PAGE_NUMBER.sub("/", url))


def _shows_page_number(link: PageLink) -> bool:
    label = link.label.strip("[]() ")
    return label.isdecimal() and label in _PAGE_NUMBER.findall(link.href or "")


def next_page(page: Page, links: list[PageLink], number: int) -> str | None:
    """Return the `href` of the page that follows this one, which is page `number` of its list."""
    links = [link for link in links if link.href and len(link.label) <= _LONGEST_LABEL]
    wanted = str(number + 1)
    # A number goes first: on many boards "next" skips ten pages.
    for link in links:
        if link.label.strip("[]() ") == wanted and (_shows_page_number(link) or _in_pager(link)):
            return link.href
    for element in page.root.xpath("(//link | //a)[@rel and @href]"):
        if "next" in element.get("rel").lower().split():
            return str(element.get("href"))
    says_next = lexicon.pattern(r"\W*(?:{next_page}|{older_page})\W*").fullmatch
    # "Next" and "More" also lead to single stories, and to other sections.
    paged = (link for link in links if _PAGE_NUMBER.search(link.href or "") or _in_pager(link))
    return next((link.href for link in paged if any(map(says_next, _names(link)))), None)


def _in_pager(link: PageLink) -> bool:
    classes = _values(link, "ancestor-or-self::*[position() < 4]/@class")
    return any(map(_PAGER_CLASS.search, classes))


def _names(link: PageLink) -> list[str]:
    names = _values(link, "@title | @aria-label | img/@alt")
    return [name.lower() for name in (link.label, *names)]


def _values(link: PageLink, path: str) -> list[str]:
    return [] if link.element is None else link.element.xpath(path)
