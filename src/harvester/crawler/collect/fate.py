"""What becomes of a link. Nothing here reads a clock, a store or the network.

A link ends delivered, as the duplicate of a named article, or given up with a reason. Until
then it waits, and one bad reply never ends the wait.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from harvester.crawler.collect.doubts import doubt, doubt_of_repeat, is_unlike_its_link
from harvester.crawler.collect.habits import BRIEF, Habits, Traits
from harvester.crawler.collect.identity import new_keys, original_of
from harvester.crawler.collect.visit import (
    A_DAY,
    AN_HOUR,
    HOPELESS,
    Draft,
    Trouble,
    Visit,
    moment_of,
)
from harvester.crawler.config.schedule import page_backoff
from harvester.crawler.config.site import Site
from harvester.crawler.sources.listing import is_older, latest_time
from harvester.crawler.sources.url_cues import looks_like_story
from harvester.crawler.store.articles import Stored
from harvester.crawler.store.links import TOO_OLD, Link, State
from harvester.extractors.kinds import PageKind

_LEAST_TRIES = 4  # for a poller that runs once a day
_IN_PART = "delivered, but perhaps only in part"


@dataclass(frozen=True)
class SiteRecord:
    """What is known of a site, apart from the link in hand."""

    settings: Site
    lookalikes: Sequence[Stored] = ()  # stored articles that share a key with a draft
    habits: Habits = field(default_factory=Habits)
    has_twin: bool = False  # another link of the site was doubted for the same page


@dataclass(frozen=True)
class TryAgain:
    at: datetime
    because: str


@dataclass(frozen=True)
class Deliver:
    draft: Draft
    id: str
    traits: Traits
    then: TryAgain | None = None  # it goes out without its page or a part, which is still wanted


@dataclass(frozen=True)
class Fill:
    """What comes of a link that was delivered without all of its text. No draft: nothing more."""

    draft: Draft | None = None
    traits: Traits = Traits.MISSING
    then: TryAgain | None = None  # a part is still wanted


@dataclass(frozen=True)
class Duplicate:
    of: str  # the stored article's id


@dataclass(frozen=True)
class GiveUp:
    state: State  # SKIPPED, REJECTED or FAILED
    because: str


Fate = Deliver | Fill | TryAgain | Duplicate | GiveUp


def decide(link: Link, visit: Visit, site: SiteRecord, now: datetime) -> Fate:
    """Return a link's fate, from what its listing said, what its page gave and the site's past."""
    trouble = visit.trouble or _against_page(link, visit, site)
    if link.article:
        return _of_delivered(link, visit, trouble, site, now)
    if trouble and link.entry.from_feed and visit.from_listing:
        fate = _of_feed_entry(link, visit, trouble, site, now)
    elif trouble:
        fate = _of_troubled(link, visit, trouble, site, now)
    elif visit.from_page:
        fate = _of_page(link, visit, site, now)
    else:
        fate = _of_draft(link, visit.from_listing, Traits.NO_PAGE, site, now)
    if isinstance(fate, Deliver) and not fate.then and _may_be_part(link, visit, trouble, site):
        return replace(fate, then=_next_fill(link, Trouble(_IN_PART), site, now))
    return fate


def _may_be_part(link: Link, visit: Visit, trouble: Trouble | None, site: SiteRecord) -> bool:
    """Whether what goes out now deserves a second look, so that one bad reply settles nothing."""
    habits, page = site.habits, visit.page
    if trouble:
        is_document = link.entry.is_file or "pdf" in trouble.reason.lower()
        is_surprise = trouble.is_file and not is_document
        return is_surprise and habits.usually_loads and looks_like_story(link.entry.url or "")
    if not (page and visit.from_page):
        return False
    is_oddly_brief = page.size < BRIEF and habits.usually_loads and not habits.usually_brief
    is_cut = visit.lacks or visit.from_page.article.next_page
    return bool(is_cut) or (is_oddly_brief and not page.has_attachments)


def _against_page(link: Link, visit: Visit, site: SiteRecord) -> Trouble | None:
    page, draft = visit.page, visit.from_page
    if not page or not (draft or page.kind.is_obstacle):
        return None  # no page was wanted, or only its image
    original = _original(link, draft, site) if draft else None
    if original and original.url_key == link.id:
        return None  # another of the sites has stored this very link
    if trouble := doubt(link, page, site.habits, has_twin=site.has_twin):
        is_section = page.kind is PageKind.INDEX and visit.links and not page.was_redirected
        return replace(trouble, patience=HOPELESS) if is_section else trouble
    return doubt_of_repeat(link, page, site.habits, original) if original else None


def _of_troubled(
    link: Link, visit: Visit, trouble: Trouble, site: SiteRecord, now: datetime
) -> Fate:
    # The trouble that a link ends on has shown twice in a row, if time allows.
    is_new = trouble.patience and trouble.reason != link.reason
    if again := _again(link, trouble, A_DAY if is_new else trouble.patience, site, now):
        return again
    if trouble.patience and link.attempts + 1 < _LEAST_TRIES:
        return TryAgain(now + _pause(link, site), trouble.reason)
    is_unreachable = visit.trouble and trouble.patience
    if trouble.may_be_article:
        return _of_page(link, visit, site, now)
    if visit.from_listing and (trouble.is_file or (link.entry.is_file and not is_unreachable)):
        return _of_draft(link, visit.from_listing, Traits.NO_PAGE, site, now)
    has_failed = is_unreachable or trouble.patience > AN_HOUR
    return GiveUp(State.FAILED if has_failed else State.REJECTED, trouble.reason)


def _of_feed_entry(
    link: Link, visit: Visit, trouble: Trouble, site: SiteRecord, now: datetime
) -> Fate:
    """A feed vouches for its entry, so the only question is how long it waits for its page."""
    settings, habits, draft = site.settings, site.habits, visit.from_listing
    wants_page = settings.fetch == "content" and not trouble.is_file
    is_users_choice = "retries" in settings.model_fields_set
    has_text = draft and draft.record.fields["text"]
    if wants_page and habits.usually_loads and not (is_users_choice or has_text):
        patience = min(trouble.patience, AN_HOUR)
    else:
        is_futile = not is_users_choice and (habits.never_loads or trouble.may_be_design)
        patience = HOPELESS if is_futile or link.attempts >= settings.retries else trouble.patience
    if again := _again(link, trouble, patience, site, now):
        return again
    if _has_stayed(link, visit, trouble, site, now):
        return _of_page(link, visit, site, now)
    fate = _of_draft(link, draft, Traits.MISSING if wants_page else Traits.NO_PAGE, site, now)
    if isinstance(fate, Deliver) and wants_page:
        return replace(fate, then=_next_fill(link, trouble, site, now))
    return fate


def _of_delivered(
    link: Link, visit: Visit, trouble: Trouble | None, site: SiteRecord, now: datetime
) -> Fate:
    if trouble and not _has_stayed(link, visit, trouble, site, now):
        return _next_fill(link, trouble, site, now) or Fill()
    page = visit.page
    # By now the link may have gone to another story.
    if not page or not page.size or is_unlike_its_link(page, site.habits):
        return Fill()
    then = _next_fill(link, Trouble(_IN_PART), site, now) if visit.lacks else None
    draft = visit.from_page
    had_page = link.reason == _IN_PART or not link.entry.from_feed
    stored = (each.fields["text"] for each in site.lookalikes if each.id == link.article)
    if draft and had_page and len(draft.article.text) <= len(next(stored, None) or ""):
        draft = None
    return Fill(draft, Traits.of(page), then)


def _has_stayed(
    link: Link, visit: Visit, trouble: Trouble, site: SiteRecord, now: datetime
) -> bool:
    """Whether a feed entry's doubtful page has outlasted the doubt, and is no other article's."""
    has_lasted = trouble.reason == link.reason and now - (link.troubled_at or now) >= AN_HOUR
    draft = visit.from_page if trouble.may_be_article and has_lasted else None
    return draft is not None and not _original(link, draft, site)


def _next_fill(link: Link, trouble: Trouble, site: SiteRecord, now: datetime) -> TryAgain | None:
    """Nobody waits for this, so a day takes few tries, and fewest where pages never load."""
    since = link.troubled_at or now
    if not trouble.patience or now - since >= A_DAY:
        return None
    least = AN_HOUR if site.habits.never_loads else timedelta(seconds=10)
    return TryAgain(min(now + max(least, now - since), since + A_DAY), trouble.reason)


def _again(
    link: Link, trouble: Trouble, patience: timedelta, site: SiteRecord, now: datetime
) -> TryAgain | None:
    """Time ends a wait, not a count of tries, which frequent `--once` runs would soon use up."""
    deadline = (link.troubled_at or now) + patience
    if not patience or now >= deadline:
        return None
    return TryAgain(min(now + _pause(link, site), deadline), trouble.reason)


def _pause(link: Link, site: SiteRecord) -> timedelta:
    return timedelta(seconds=page_backoff(site.settings.every, link.attempts + 1))


def _of_page(link: Link, visit: Visit, site: SiteRecord, now: datetime) -> Fate:
    assert visit.page
    return _of_draft(link, visit.from_page, Traits.of(visit.page), site, now)


def _of_draft(
    link: Link, draft: Draft | None, traits: Traits, site: SiteRecord, now: datetime
) -> Fate:
    assert draft
    if is_older(latest_time(moment_of(draft.article)), site.settings.max_age, now):
        return GiveUp(State.SKIPPED, TOO_OLD)
    if original := _original(link, draft, site):
        return Duplicate(original.id)
    article_id, keys = new_keys(draft.keys, site.lookalikes, link.site + link.id)
    return Deliver(replace(draft, keys=keys), article_id, traits)


def _original(link: Link, draft: Draft, site: SiteRecord) -> Stored | None:
    return original_of(link, draft.keys, draft.record.fields, site.lookalikes)
