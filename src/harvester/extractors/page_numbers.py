"""An address, taken apart into the story that it names and the number of a page of it."""

from __future__ import annotations

import re
from typing import NamedTuple

from harvester.lexicon import pattern
from harvester.plumbing.urls import Url, clean

_FILE_ENDING = r"(?:/index)?\.[a-z]{3,5}$|/$"
_IN_QUERY = (
    r"(?i)(?:(p|pg|pn|cp)|(?:cur(?:rent)?_?)?{page_words}(?:d|_?(?:no|num|number|index))?)"
    r"=(\d{1,3})"
)
_IN_PATH = r"(?i)(?:[-_/,.]({page_words}|p)[-_/]?|(/index_|[-_/,]))(\d{1,3})$"
# A name or a serial number, unlike a section or a month.
_NAMES_A_STORY = r"(?:[^/]+[-_][^/]+[-_][^/]+|\d{5}[^/]*)$"


class Place(NamedTuple):
    path: str  # with the host
    query: frozenset[str]
    number: int | None = None
    is_certain: bool = False  # whether the number can only be a page's
    whole_path: str = ""  # with the number, which may be the story's own

    def is_page_of(self, first: Place) -> bool:
        """Whether this is all of `first` with a number added."""
        is_whole = first.number is None or first.path != first.whole_path
        return is_whole and self.path == first.whole_path and self.query >= first.query

    def is_beside(self, other: Place) -> bool:
        """Whether the two differ in their numbers alone."""
        return self.path == other.path and self.query >= other.query


def place_of(address: str) -> Place:
    url = Url.parse(clean(address) or address)
    path, _, search = url.target.partition("?")
    path = url.host.removeprefix("www.") + re.sub(_FILE_ENDING, "", path)
    query = frozenset(filter(None, search.split("&")))
    is_named = re.compile(_NAMES_A_STORY).search
    for pair in sorted(query):
        if found := pattern(_IN_QUERY).fullmatch(pair):
            is_certain = not found[1] or bool(is_named(path[-200:].rpartition("/")[2]))
            return Place(path, query - {pair}, int(found[2]), is_certain, path)
    if found := pattern(_IN_PATH).search(path, len(url.host.removeprefix("www."))):
        stem = path[: found.start()]
        # "/a-story-2" and "/a_story_3" are as often other stories.
        is_below = found[2] == "/" and bool(
            is_named(stem[-200:].partition("/")[2].rpartition("/")[2])
        )
        return Place(stem, query, int(found[3]), bool(found[1]) or is_below, path)
    return Place(path, query, whole_path=path)
