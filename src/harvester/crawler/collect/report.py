"""Telling a site's monitor what became of a link."""

from __future__ import annotations

from harvester.crawler.collect.fate import Deliver, Duplicate, Fate, Fill, GiveUp, TryAgain
from harvester.crawler.collect.visit import Visit
from harvester.crawler.monitor.health import SiteMonitor
from harvester.crawler.monitor.log import log
from harvester.crawler.store.links import Link, State
from harvester.extractors.kinds import PageKind


def report(monitor: SiteMonitor, link: Link, visit: Visit, fate: Fate) -> None:
    match fate:
        case Deliver():
            monitor.counts[State.STORED] += 1
            monitor.link_tried(link, None)
            if visit.lacks and fate.then:
                log.warning(
                    "%s: %s; the rest will be tried again", monitor.site.source, visit.lacks
                )
            if visit.page:
                monitor.page_read(has_text=bool(fate.draft.record.fields["text"]))
            if visit.page and visit.from_page and fate.draft.article is visit.from_page.article:
                monitor.selectors_tried(visit.page.selected)
        case Fill(draft) if draft:
            monitor.page_read(has_text=True)
        case Duplicate():
            monitor.counts[State.DUPLICATE] += 1
            monitor.link_tried(link, None)
        case GiveUp(State.SKIPPED):
            monitor.counts[State.SKIPPED] += 1
        case GiveUp(state, because):
            monitor.counts[state] += 1
            _report_refusal(monitor, link, visit, because)
        case TryAgain(_, because) if visit.page and not link.article:
            _report_refusal(monitor, link, visit, because)
            if _should_be_news(link, visit) or visit.page.kind.is_obstacle:
                monitor.page_failed(f"{link.entry.url}: {because}")


def _report_refusal(monitor: SiteMonitor, link: Link, visit: Visit, because: str) -> None:
    monitor.link_tried(link, because)
    is_read = visit.page and not visit.page.kind.is_obstacle
    if is_read and not link.attempts and _should_be_news(link, visit):
        monitor.page_read(has_text=False)


def _should_be_news(link: Link, visit: Visit) -> bool:
    is_index = visit.page and visit.page.kind is PageKind.INDEX
    is_section = is_index and (link.first_round or visit.links)
    return link.entry.from_feed or not (link.entry.doubtful or is_section)
