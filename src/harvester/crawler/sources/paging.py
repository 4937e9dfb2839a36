"""The links from an index page to its other pages."""

from __future__ import annotations

import re

from harvester import lexicon
from harvester.crawler.sources.page_links import PageLink
from harvester.page.page import Page

_LONGEST_LABEL = 30
_PAGE_NUMBER = re.compile(
    r"(?:/page/|[?&](?:\w*(?:page|pg)\w*|p|cp|pn)=|/(?:index|list)[_-])(\d{1,4})(?:[/&.?]|$)", re.I
)


def is_page_number(link: PageLink) -> bool:
    label = link.label.strip("[]() ")
    return label.isdecimal() and label in _PAGE_NUMBER.findall(link.href or "")


def next_page(page: Page, links: list[PageLink], number: int) -> str | None:
    """Return the `href` of the page that follows this one, which is page `number` of its list."""
    links = [link for link in links if link.href and len(link.label) <= _LONGEST_LABEL]
    wanted = str(number + 1)
    # A number goes first: on many boards "next" skips ten pages.
    for link in links:
        if link.label.strip("[]() ") == wanted and (is_page_number(link) or _in_pager(link)):
            return link.href
    for element in page.root.xpath("(//link | //a)[@rel and @href]"):
        if "next" in element.get("rel").lower().split():
            return str(element.get("href"))
    says_next = lexicon.pattern(r"\W*(?:{next_page}|{older_page})\W*").fullmatch
    # "Next" and "More" also lead to single stories, and to other sections.
    paged = (link for link in links if _PAGE_NUMBER.search(link.href or "") or _in_pager(link))
    return next((link.href for link in paged if any(map(says_next, _names(link)))), None)


def _in_pager(link: PageLink) -> bool:
    around = (
        link.element.xpath("ancestor-or-self::*[position() < 4]/@class")
        if link.element is not None
        else []
    )
    return (
        re.search(r"pag(er|ing|inat|e[-_]?n)|nav-links|older", " ".join(around), re.I) is not None
    )


def _names(link: PageLink) -> list[str]:
    found = (
        link.element.xpath("@title | @aria-label | img/@alt") if link.element is not None else []
    )
    return [name.lower() for name in (link.label, *found)]
