"""What becomes of a link. Nothing here reads a clock, a store or the network."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from harvester.crawler.collect.identity import Stored, free_id, original_of
from harvester.crawler.collect.visit import Draft, Trouble, Visit
from harvester.crawler.config.schedule import page_backoff
from harvester.crawler.config.settings import Site
from harvester.crawler.sources.listing import describe, is_older, latest_time
from harvester.crawler.store.links import Link, State
from harvester.extractors.kinds import PageKind

_MAX_ATTEMPTS = 30  # about a day
_MAX_ATTEMPTS_IF_GONE = 8  # about an hour: a link may go up before its page does


@dataclass(frozen=True)
class SiteRecord:
    """What is known of a site, apart from the link in hand."""

    settings: Site
    lookalikes: Sequence[Stored] = ()  # stored articles that share a key with a draft


@dataclass(frozen=True)
class Deliver:
    draft: Draft
    id: str


@dataclass(frozen=True)
class TryAgain:
    at: datetime
    because: str


@dataclass(frozen=True)
class Duplicate:
    of: str  # the stored article's id


@dataclass(frozen=True)
class GiveUp:
    state: State  # SKIPPED, REJECTED or FAILED
    because: str


Fate = Deliver | TryAgain | Duplicate | GiveUp


def decide(link: Link, visit: Visit, site: SiteRecord, now: datetime) -> Fate:
    """Return a link's fate, from what its listing said and what its page gave."""
    if trouble := visit.trouble:
        is_done_waiting = trouble.is_hopeless or link.attempts >= site.settings.retries
        if not (visit.from_feed and is_done_waiting):
            return _after_trouble(link, trouble, site.settings, now)
    elif visit.from_page and not visit.was_diverted:
        fate = _of_draft(visit.from_page, site, now)
        # A stored page on another topic is a viewer that all of a feed's notices open in.
        if not (visit.is_off_topic and isinstance(fate, Duplicate)):
            return fate
    if visit.from_feed:
        return _of_draft(visit.from_feed, site, now)
    return GiveUp(State.REJECTED, describe(visit.page_kind or PageKind.EMPTY))


def _after_trouble(link: Link, trouble: Trouble, site: Site, now: datetime) -> Fate:
    if trouble.is_hopeless:
        return GiveUp(State.REJECTED, trouble.reason)
    attempts = link.attempts + 1
    is_gone = trouble.is_gone and not link.entry.from_feed
    if attempts >= (_MAX_ATTEMPTS_IF_GONE if is_gone else _MAX_ATTEMPTS):
        return GiveUp(State.FAILED, trouble.reason)
    return TryAgain(now + timedelta(seconds=page_backoff(site.every, attempts)), trouble.reason)


def _of_draft(draft: Draft, site: SiteRecord, now: datetime) -> Fate:
    published = latest_time(draft.article.published_at or draft.article.published)
    if is_older(published, site.settings.max_age, now):
        return GiveUp(State.SKIPPED, "older than `max_age`")
    if original := original_of(draft.keys, draft.record.fields, site.lookalikes):
        return Duplicate(original.id)
    return Deliver(draft, free_id(draft.keys, site.lookalikes))
