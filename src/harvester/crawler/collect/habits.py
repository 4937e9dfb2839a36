"""What a site's pages are usually like, going by its latest articles."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntFlag

from harvester.crawler.collect.promise import Promise
from harvester.crawler.collect.visit import PageFacts

BRIEF = 200  # bytes of text: a sentence or two


class Traits(IntFlag):
    """How an article's page was. The values are stored, so they never change."""

    NO_PAGE = 0  # a file, or the feed's text was all that was wanted
    MISSING = 1
    LOADED = 2
    DATED = 4
    AS_PROMISED = 8
    BRIEF = 16

    @classmethod
    def of(cls, page: PageFacts) -> Traits:
        if not page.size:
            return cls.MISSING
        is_as_promised = page.promise in (Promise.HEADING, Promise.TOPIC)
        looks = cls.DATED * page.is_dated | cls.BRIEF * (page.size < BRIEF)
        return cls(cls.LOADED | looks | cls.AS_PROMISED * is_as_promised)


@dataclass(frozen=True)
class Habits:
    """Counts of pages. Of a new site, nothing is usual yet."""

    missing: int = 0
    loaded: int = 0
    dated: int = 0
    as_promised: int = 0
    brief: int = 0

    @classmethod
    def of(cls, traits: Iterable[int]) -> Habits:
        traits = list(traits)
        flags = Traits.MISSING, Traits.LOADED, Traits.DATED, Traits.AS_PROMISED, Traits.BRIEF
        return cls(*(sum(bool(each & flag) for each in traits) for flag in flags))

    @property
    def usually_loads(self) -> bool:
        return self.loaded >= max(self.missing, 1)

    @property
    def never_loads(self) -> bool:
        return not self.loaded and self.missing > 1

    @property
    def usually_dated(self) -> bool:
        return self.dated > 0.6 * self.loaded

    @property
    def usually_as_promised(self) -> bool:
        return self.as_promised > 0.6 * self.loaded

    @property
    def usually_brief(self) -> bool:
        return self.brief > 0.6 * self.loaded
