"""The authors: those the metadata names, checked against the byline that the page shows."""

from __future__ import annotations

from collections.abc import Iterator

from harvester.blocks import Body
from harvester.extractors.authors.bylines import find_bylines
from harvester.extractors.authors.names import distinct, is_account, split_names
from harvester.extractors.nearby import Nearby
from harvester.extractors.protocols import Found
from harvester.metadata.values import plain
from harvester.page import Page
from harvester.tree.text import letters

_META_TAGS = (
    "citation_author", "author", "article:author", "parsely-author", "sailthru.author",
    "dc.creator", "dcterms.creator", "dc:creator", "og:article:author", "dable:author", "byl",
    "cxenseparse:author", "authors",
)  # fmt: skip
_MOST = 100
_LEAST_WEIGHT = 0.7
_SURE_WEIGHT = 1.5


def extract_authors(page: Page, title: str | None, body: Body) -> Found[tuple[str, ...]]:
    site = page.metadata.site(page.url)
    near = Nearby(page, title, body)
    texts = page.tree.texts
    shown = " ".join([texts[block][:200] for block in (*near.head, *near.tail)]).casefold()
    person = publisher = None
    for source, names in _stated(page, body):
        if all(map(site.resemble, names)):
            publisher = publisher or Found(names, source)
        elif source == "JSON-LD author" and " " in names[0] and names[0].casefold() in shown:
            return Found(names, f"{source}, also shown")
        else:
            person = person or Found(names, source)
    byline = None
    for candidate in find_bylines(near):
        if candidate.weight > (byline.weight if byline else _LEAST_WEIGHT):
            byline = candidate
            if byline.weight > 2:
                break
    if person and byline:
        stated, seen = (set(map(letters, names)) for names in (person.value, byline.names))
        if stated < seen or (
            not stated & seen
            and byline.weight >= _SURE_WEIGHT
            and person.value[0].casefold() not in shown
        ):
            return Found(
                distinct([*byline.names, *(person.value if stated < seen else ())]), "byline"
            )
    if person:
        return person
    if byline:
        return Found(distinct(byline.names), "byline")
    return publisher or Found((), "no byline, and none in the metadata")


def _stated(page: Page, body: Body) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Yield each source's names, the most trusted source first."""
    for source, values in _statements(page, body):
        if source.endswith("citation_author"):  # "Family, Given"
            values = [" ".join(reversed(value.split(", ", 1))) for value in values]
        names = (
            name for value in values[:_MOST] for name in split_names(plain(value), is_stated=True)
        )
        if people := distinct(name for name in names if not is_account(name)):
            yield source, people


def _statements(page: Page, body: Body) -> Iterator[tuple[str, list[str]]]:
    metadata = page.metadata
    linked = metadata.linked
    yield "JSON-LD author", linked.names(linked.get("author") or linked.story.get("creator"))
    for name in _META_TAGS:
        if name in metadata.meta:
            yield f"meta tag {name}", metadata.meta[name]
    in_author = [
        (node, value)
        for node, value in metadata.microdata.get("name", [])[:30]
        if "author" in page.tree.elements[page.tree.parent[node]].get("itemprop", "")
    ]
    yield "microdata", [value for _, value in (metadata.microdata.get("author") or in_author)[:1]]
    if body.blocks and not body.span and (embedded := metadata.embedded_article):
        yield "application data", list(embedded.authors)
