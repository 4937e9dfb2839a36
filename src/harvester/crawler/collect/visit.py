"""What one try at a link gave, in plain values."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import date, timedelta

from harvester.article import Article
from harvester.crawler.collect.promise import Promise
from harvester.crawler.records import Record
from harvester.crawler.sources.listing import Entry
from harvester.crawler.store.keys import Keys
from harvester.extractors.kinds import PageKind
from harvester.fetch import Response
from harvester.stories import Sketch

HOPELESS, AN_HOUR, A_DAY = timedelta(0), timedelta(hours=1), timedelta(days=1)
SHORT = 1000  # bytes of text: what a site has to say to a visitor fits in this


@dataclass(kw_only=True)
class Draft:
    """An article that may be delivered. Its record has no id yet."""

    article: Article
    record: Record
    keys: Keys
    sketch: Sketch | None = None


@dataclass(frozen=True)
class Trouble:
    """Why a link did not give its article's page, and for how long it is worth trying."""

    reason: str
    patience: timedelta = A_DAY
    is_file: bool = False  # the link leads to a document, not to a page
    may_be_design: bool = False  # some sites answer every link so: a viewer or a disclaimer, say
    may_be_article: bool = False  # the page is believed if it stays as it is


@dataclass(frozen=True, kw_only=True)
class PageFacts:
    """What a page showed by itself, before its listing filled anything in."""

    kind: PageKind
    promise: Promise
    size: int  # bytes of text
    linked: float  # the share of the text that is links
    has_title: bool
    is_dated: bool
    has_attachments: bool
    selected: dict[str, bool]  # whether each of the site's selectors matched
    was_redirected: bool
    fingerprint: str  # the same for one message, whatever place in a queue it shows

    @property
    def is_short(self) -> bool:
        return self.size < SHORT

    @property
    def was_diverted(self) -> bool:
        """Whether a redirect led to another topic: a disclaimer or a log-in page, say."""
        return self.was_redirected and self.promise is Promise.BROKEN

    @property
    def is_plain(self) -> bool:
        """Whether it is an article whatever the site's other pages are like."""
        is_whole = self.kind is PageKind.ARTICLE and not (self.is_short or self.was_redirected)
        return is_whole and (self.is_dated or self.promise in (Promise.HEADING, Promise.TOPIC))


@dataclass(kw_only=True)
class Visit:
    trouble: Trouble | None = None
    lacks: str | None = None  # why a further page or an attachment did not come, if it yet may
    page: PageFacts | None = None  # None if no page was read
    from_page: Draft | None = None  # the page as an article, filled from what the listing said
    from_listing: Draft | None = None  # the feed entry or the row alone, where it may be needed
    links: list[Entry] = field(default_factory=list)  # to follow, if `depth` allows
    responses: list[Response] = field(default_factory=list)  # its pages and files, for the archive

    @property
    def drafts(self) -> list[Draft]:
        return [draft for draft in (self.from_page, self.from_listing) if draft]


def moment_of(article: Article) -> date | None:
    """Return the best date that an article has, with its time if that is known."""
    return article.published_at or article.published or article.modified_at or article.modified
