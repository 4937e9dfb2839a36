"""Whether a page is its link's article, or something that the site sent in its place.

No list of phrases covers what sites send, so this goes by what else the poller knows.
"""

from __future__ import annotations

from harvester.crawler.collect.article_keys import guid_key
from harvester.crawler.collect.habits import BRIEF, Habits
from harvester.crawler.collect.promise import Promise
from harvester.crawler.collect.visit import A_DAY, AN_HOUR, HOPELESS, SHORT, PageFacts, Trouble
from harvester.crawler.sources.listing import describe
from harvester.crawler.sources.url_cues import looks_like_story
from harvester.crawler.store.articles import Stored
from harvester.crawler.store.links import Link
from harvester.extractors.kinds import PageKind

_MESSAGE = 450  # bytes of text
_LONG_RECORD = 5  # pages


def doubt(link: Link, page: PageFacts, habits: Habits, *, has_twin: bool) -> Trouble | None:
    """Return what speaks against a page. `has_twin`: another link has lately given it too."""
    entry = link.entry
    if page.is_plain or _is_vouched_for(link, page, has_twin=has_twin):
        return None
    if page.kind is PageKind.INDEX:
        is_section = not page.was_diverted and not _should_be_news(link)
        patience = HOPELESS if is_section or entry.doubtful else AN_HOUR
        # A story among many links looks like this, and so does a home page sent in its place.
        is_story = page.size > 0 and page.linked < 0.5 and looks_like_story(entry.url or "")
        is_own = not (has_twin or page.was_redirected or is_unlike_its_link(page, habits))
        may_be_article = is_story and is_own and not _is_furniture(link)
        return Trouble(
            describe(page.kind), patience, may_be_design=True, may_be_article=may_be_article
        )
    if page.kind.is_obstacle:
        return Trouble(f"got {describe(page.kind)}", A_DAY)
    if page.kind is not PageKind.ARTICLE:
        is_headed = page.promise is Promise.HEADING and not _is_furniture(link)
        may_be_design = is_headed or page.kind is PageKind.SCRIPT_SHELL
        return Trouble(
            describe(page.kind), AN_HOUR, may_be_design=may_be_design, may_be_article=is_headed
        )
    return _of_article(link, page, habits, has_twin=has_twin)


def doubt_of_repeat(link: Link, page: PageFacts, habits: Habits, stored: Stored) -> Trouble | None:
    """A page that is stored already may be a stale copy, a viewer, or an error taken for news."""
    if page.promise is Promise.HEADING or (link.is_reissue and not link.is_retitled):
        return None
    is_message = page.is_short and not page.is_dated and page.promise is not Promise.TOPIC
    is_stale = link.is_reissue and stored.guid_key != guid_key(stored.source, link.entry)
    reason = f"the page of {stored.id}"
    if is_message or is_stale or is_unlike_its_link(page, habits):
        return Trouble(reason, AN_HOUR, may_be_design=True, may_be_article=True)
    is_viewer = link.entry.from_feed and page.promise is Promise.BROKEN
    return Trouble(reason, HOPELESS) if is_viewer else None


def _is_vouched_for(link: Link, page: PageFacts, *, has_twin: bool) -> bool:
    """A notice may be as short as an error, speak of cookies, or stand among long menus."""
    if page.promise is Promise.HEADING and not _is_furniture(link):
        if page.kind is PageKind.INDEX:
            return not link.entry.doubtful and (
                page.is_dated or (page.size > 0 and page.linked < 0.5)
            )
        return page.size > 0 or page.has_attachments
    # A selector such as `main` matches on a site's error pages too.
    is_error = page.kind.is_obstacle and page.promise is Promise.BROKEN and not page.is_dated
    is_prose = page.size > 0 and page.linked < 0.2
    is_selected = page.selected.get("body", False)
    return is_selected and is_prose and not (has_twin or is_error or page.was_diverted)


def _is_furniture(link: Link) -> bool:
    """A link that looks like a menu's is one only if it was there from the start."""
    return link.entry.doubtful and link.first_round


def _should_be_news(link: Link) -> bool:
    """Sections are there from the start, and their addresses are short."""
    entry = link.entry
    return entry.from_feed or not link.first_round or looks_like_story(entry.url or "")


def is_unlike_its_link(page: PageFacts, habits: Habits) -> bool:
    return page.promise is Promise.BROKEN and habits.usually_as_promised


def _of_article(link: Link, page: PageFacts, habits: Habits, *, has_twin: bool) -> Trouble | None:
    """Judge a page that reads like an article, but is short, undated or came by a redirect."""
    if page.promise in (Promise.HEADING, Promise.TOPIC):
        return None
    entry, is_unlike = link.entry, is_unlike_its_link(page, habits)
    is_oddly_undated = not page.is_dated and habits.usually_dated
    # Furniture is not believed for staying as it is.
    may_be_article = page.has_title and not (has_twin or is_unlike or _is_furniture(link))
    if page.was_diverted and (entry.from_feed or has_twin or page.is_short or not page.is_dated):
        is_believable = may_be_article and not page.is_short and not entry.from_feed
        return Trouble(
            "a redirect to another topic", AN_HOUR, may_be_design=True, may_be_article=is_believable
        )
    if has_twin:
        reason = "the same page as other links gave"
    elif page.was_redirected and is_oddly_undated:
        reason = "a redirect to a page without the site's usual date"
        may_be_article &= not page.is_short
    elif is_unlike and (page.is_short or is_oddly_undated):
        reason = "a page that is not what its link said"
        may_be_article = page.has_title and (page.is_dated or not page.is_short)
    elif not page.is_dated and page.size < _doubted_size(page, habits):
        reason = "a short page without a date"
    else:
        return None
    return Trouble(reason, AN_HOUR, may_be_article=may_be_article)


def _doubted_size(page: PageFacts, habits: Habits) -> int:
    """The less else speaks against an undated page, the shorter it must be to be doubted."""
    if habits.usually_dated and habits.loaded >= _LONG_RECORD:
        return SHORT
    if habits.usually_dated or page.promise is Promise.BROKEN or not page.has_title:
        return _MESSAGE
    return 0 if habits.usually_brief else BRIEF
