"""The authors: those the metadata names, checked against the byline that the page shows."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain

from harvester.extractors.authors.bylines import Byline, find_bylines
from harvester.extractors.authors.east_asian import is_outlet
from harvester.extractors.authors.names import after_cue, distinct, is_account, split_names
from harvester.extractors.authors.unlabelled import credited_again
from harvester.extractors.nearby import Nearby
from harvester.extractors.protocols import Found
from harvester.formats.blocks import Body
from harvester.lexicon import pattern, words
from harvester.page.metadata.site import title_ending
from harvester.page.metadata.values import plain
from harvester.page.page import Page
from harvester.page.tree.text import letters

_META_TAGS = (
    "citation_author", "author", "article:author", "parsely-author", "sailthru.author",
    "dc.creator", "dcterms.creator", "dc:creator", "og:article:author", "dable:author", "byl",
    "cxenseparse:author", "authors", "articleauthor", "article:author_name",
)  # fmt: skip
_JOINER = "(?:,| {clear_and}| {and_or_particle})"
_JOINED_TO_ANOTHER = rf"\0{_JOINER} [^\0]|(?:&|{_JOINER}) \0"
# One name, as in "Office for Fraud and Risk".
_INSTITUTION = r"^(?:\w+ ){1,3}{institution_links} [\w ]+ {clear_and} [\w ]+$"
_INITIALS = re.compile(r"[a-z]{2,3}|(?:[A-Z]\.? ?){2,3}")
_MOST = 100
_LEAST_WEIGHT = 0.7
_SURE_WEIGHT = 1.5


def extract_authors(page: Page, title: str | None, body: Body) -> Found[tuple[str, ...]]:
    site = page.metadata.site(page.url)
    near = Nearby(page, title, body)
    ending, rights = title_ending(page.metadata.document_title), page.metadata.first("copyright")
    people = publisher = None
    for source, names in _stated(page, body):
        names = _without_employers(names)
        is_owner = names[0] in ending or names[0] in rights
        if is_owner or all(site.resemble(name) or _is_impersonal(name) for name in names):
            publisher = publisher or Found(names, source)
        elif _is_whole_byline(names, near):
            return Found(names, f"{source}, also shown")
        else:
            people = people or Found(names, source)
    byline = Byline([], _LEAST_WEIGHT)
    # A line at the end of the story is not enough to overrule the metadata.
    for candidate in find_bylines(near, near.head, range(0) if people else near.tail):
        if is_account(candidate.names[0]):
            continue
        is_site = all(site.resemble(name) or _is_impersonal(name) for name in candidate.names)
        if (weight := min(candidate.weight, 0.9) if is_site else candidate.weight) > byline.weight:
            byline = Byline(candidate.names, weight)
            if weight > 1.7:
                break
    if people and not _outweighs(byline, people.value, near):
        return people
    if byline.names and not (publisher and byline.weight < 1):
        return Found(_without_employers(distinct(byline.names)), "byline")
    if names_again := credited_again(near):
        return Found(tuple(names_again), "name under the headline, credited again")
    return publisher or Found((), "no byline, and none in the metadata")


def _is_impersonal(name: str) -> bool:
    """Whether this is an outlet's name or mere initials, which a person in the byline beats."""
    return bool(_INITIALS.fullmatch(name)) or _is_employer(name)


def _is_employer(name: str) -> bool:
    return name.rpartition(" ")[2] in words("employers") or is_outlet(name)


def _without_employers(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name for name in names if not _is_employer(name)) or names


def _line_with(name: str, near: Nearby) -> str | None:
    texts, name = near.tree.texts, name.casefold()
    for block in chain(near.head, near.tail):
        if name in (line := texts[block][:200].casefold()):
            return line
    return None


def _is_whole_byline(names: tuple[str, ...], near: Nearby) -> bool:
    """Whether these full names are shown together, and joined to no others."""
    if " " not in names[0] or (line := _line_with(names[0], near)) is None:
        return False
    for name in names:
        line = line.replace(name.casefold(), "\0")
    return not pattern(_JOINED_TO_ANOTHER).search(line)


def _outweighs(byline: Byline, stated: tuple[str, ...], near: Nearby) -> bool:
    """Whether a byline says more than the metadata, or plainly names someone else."""
    seen, keys = list(map(letters, byline.names)), list(map(letters, stated))
    if all(any(key in name for name in seen) for key in keys):
        return len(seen) > len(keys) or " " not in stated[0]
    if not seen or any(name in key for name in seen for key in keys):
        return False
    if _line_with(stated[0], near):
        return False
    return byline.weight >= (_SURE_WEIGHT if " " in stated[0] else 1)


def _stated(page: Page, body: Body) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Yield each source's names, the most trusted source first."""
    for source, values in _statements(page, body):
        if len(values) == 1 and pattern(_INSTITUTION).search(values[0], 0, 100):
            yield source, (plain(values[0]),)
            continue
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
    if "twitter:data1" in metadata.meta and after_cue(metadata.first("twitter:label1")) == "":
        yield "meta tag twitter:data1", metadata.meta["twitter:data1"]
    in_author = [
        (node, value)
        for node, value in metadata.microdata.get("name", [])[:30]
        if "author" in page.tree.elements[page.tree.parent[node]].get("itemprop", "")
    ]
    yield "microdata", [value for _, value in (metadata.microdata.get("author") or in_author)[:1]]
    if body.blocks and not body.span and (embedded := metadata.embedded_article):
        yield "application data", list(embedded.authors)
