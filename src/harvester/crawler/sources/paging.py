"""The links from an index page to its other pages."""

from __future__ import annotations

import re

from harvester import lexicon
from harvester.crawler.sources.page_links import PageLink
from harvester.page.page import Page
from harvester.page.pagers import is_in_pager, names_of, number_in

_LONGEST_LABEL = 30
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
    # A number goes first: on many boards "next" skips ten pages.
    for link in links:
        if number_in(link.label) == number + 1 and (_shows_page_number(link) or _in_pager(link)):
            return link.href
    for element in page.root.xpath("(//link | //a)[@rel and @href]"):
        if "next" in element.get("rel").lower().split():
            return str(element.get("href"))
    says_next = lexicon.pattern(r"\W*(?:{next_page}|{older_page})\W*").fullmatch
    # "Next" and "More" also lead to single stories, and to other sections.
    paged = (link for link in links if _PAGE_NUMBER.search(link.href or "") or _in_pager(link))
    return next((link.href for link in paged if any(map(says_next, _names(link)))), None)


def _in_pager(link: PageLink) -> bool:
    return link.element is not None and is_in_pager(link.element)


def _names(link: PageLink) -> list[str]:
    return names_of(link.element, link.label)
