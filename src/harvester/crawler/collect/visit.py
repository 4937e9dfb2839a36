"""What one try at a link gave, in plain values."""

from __future__ import annotations

from dataclasses import dataclass, field

from harvester.article import Article
from harvester.crawler.collect.identity import Keys
from harvester.crawler.records import Record
from harvester.crawler.sources.listing import Entry
from harvester.extractors.kinds import PageKind


@dataclass(kw_only=True)
class Draft:
    """An article that may be delivered. Its record has no id yet."""

    article: Article
    record: Record
    keys: Keys


@dataclass(frozen=True)
class Trouble:
    """Why a link's page could not be had."""

    reason: str
    is_hopeless: bool = False  # another try would end alike
    is_gone: bool = False  # the site says that there is no such page


@dataclass(kw_only=True)
class Visit:
    trouble: Trouble | None = None
    page_kind: PageKind | None = None  # None if no page was read
    from_page: Draft | None = None  # the page's article, filled from what the listing said
    from_feed: Draft | None = None  # the feed entry alone, wherever it may be needed
    is_off_topic: bool = False  # the page hardly has the words of its feed entry's title
    was_redirected: bool = False
    links: list[Entry] = field(default_factory=list)  # to follow, if `depth` allows

    @property
    def was_diverted(self) -> bool:
        """Whether a redirect led to another topic: a disclaimer or a log-in page, say."""
        return self.is_off_topic and self.was_redirected

    @property
    def drafts(self) -> list[Draft]:
        return [draft for draft in (self.from_page, self.from_feed) if draft]
