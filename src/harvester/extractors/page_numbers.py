"""An address, taken apart into the story that it names and the number of a page of it."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import urlsplit

from harvester.lexicon import pattern
from harvester.plumbing.urls import clean, redact

_FILE_ENDING = r"(?:/index)?\.[a-z]{3,5}$|/$"
_IN_QUERY = (
    r"(?i)(?:(p|pg|pn|cp)|(?:cur(?:rent)?_?)?{page_words}(?:d|_?(?:no|num|number|index))?)"
    r"=(\d{1,3})"
)
_IN_PATH = r"(?i)(?:[-_/,.]({page_words}|p)[-_/]?|(/index_|[-_/,]))(\d{1,3})$"
_ENDS_IN_A_NUMBER = re.compile(r"\d(?:/|(?:/index)?\.[a-z]{3,5})?$")
_SCRIPT = r"(?i)(?:view|read|show|details?)$"


class Place(NamedTuple):
    path: str  # with the host, and without the number
    whole_path: str  # with it, since it may be the story's own
    query: frozenset[str]
    number: int | None = None
    is_certain: bool = False  # whether the number can only be a page's

    def is_page_of(self, first: Place) -> bool:
        """Whether this is all of `first` with a number added."""
        is_whole = first.number is None or first.path != first.whole_path
        return is_whole and self.path == first.whole_path and self._asks_for_the_same(first)

    def is_beside(self, other: Place) -> bool:
        """Whether the two differ in their numbers alone."""
        return self.path == other.path and self._asks_for_the_same(other)

    def _asks_for_the_same(self, other: Place) -> bool:
        # Where the path names the story, the query only says how the reader came by it.
        is_idle = self.query <= other.query and _names_a_story(self.path)
        return self.query >= other.query or is_idle


def has_page_number(href: str) -> bool:
    """A quick test, for an address as a page writes it."""
    path, _, query = href.partition("#")[0].partition("?")
    if "=" in query and any(map(pattern(_IN_QUERY).fullmatch, query.split("&"))):
        return True
    end = _ENDS_IN_A_NUMBER.search(path[-20:])
    return bool(end and pattern(_IN_PATH).search("/" + re.sub(_FILE_ENDING, "", path[-30:])))


@lru_cache(maxsize=64)  # a pager links to each page more than once
def place_of(address: str) -> Place:
    """Take apart an absolute address."""
    url = urlsplit((clean(address) or address) if "?" in address else redact(address))
    host = url.netloc.removeprefix("www.")
    path = host + re.sub(_FILE_ENDING, "", url.path)
    query = frozenset(filter(None, url.query.split("&")))
    for pair in sorted(query):
        if found := pattern(_IN_QUERY).fullmatch(pair):
            is_certain = not found[1] or _names_a_story(path)
            return Place(path, path, query - {pair}, int(found[2]), is_certain)
    if found := pattern(_IN_PATH).search(path, len(host)):
        stem = path[: found.start()]
        # "/a-story-2" is as often another story.
        is_certain = bool(found[1]) or (found[2] != "-" and _names_a_story(stem))
        return Place(stem, path, query, int(found[3]), is_certain)
    return Place(path, path, query)


def _names_a_story(path: str) -> bool:
    """Whether it ends in a headline or a serial number, unlike a section, a month or a script."""
    _, has_path, name = path.rpartition("/")
    is_headline = name.count("-") + name.count("_") > 1 and not re.search(_SCRIPT, name)
    return bool(has_path) and (is_headline or re.search(r"\d{5}", name) is not None)
