"""Invented pages, and the poller's decision on them without a site, a store or a clock."""

from dataclasses import replace
from datetime import UTC, datetime

from harvester.crawler import Site
from harvester.crawler.collect.extraction import Recipe, extract
from harvester.crawler.collect.fate import Deliver, Fill, SiteRecord, TryAgain, decide
from harvester.crawler.collect.habits import Habits
from harvester.crawler.collect.visitor import trouble_of
from harvester.crawler.sources.listing import Entry, Rules
from harvester.crawler.store.articles import Stored
from harvester.crawler.store.keys import digest, url_key
from harvester.crawler.store.links import Link
from harvester.errors import HarvesterError
from harvester.fetch import Response

HOME = "https://example.com"
START = datetime(2024, 3, 10, tzinfo=UTC)
FIRMS = ["Alder", "Birchwood", "Cormorant", "Dunmore", "Elmfield", "Farrow"]
DATE = '<meta property="article:published_time" content="2024-03-05T09:30:00+01:00">'


def page(title, body, head=""):
    menu = "".join(f'<a href="/{word}">{word}</a>' for word in ("Home", "Markets", "Contact"))
    return f"<html><head><title>{title}</title>{head}</head><body><nav>{menu}</nav>{body}</body>"


def notice(title, *paragraphs, head=""):
    text = "".join(f"<p>{each}</p>" for each in paragraphs)
    return page(title, f"<article><h1>{title}</h1>{text}</article>", head)


def headline(number):
    return f"{FIRMS[number]} Shipping loses licence after harbour inquiry"


def paragraphs(number):
    firm = FIRMS[number]
    return (
        f"{firm} Shipping lost its licence on Tuesday, when an inquiry found unlisted cargo.",
        f"Inspectors boarded {number + 3} of the ships that {firm} runs, and sealed their holds.",
        f"The harbour master said that {firm} may appeal, and has four weeks in which to do so.",
    )


def story(number, *more, title=None, head=DATE):
    return notice(title or headline(number), *paragraphs(number), *more, head=head)


def link(number, listing="page", *, path=None, **values):
    """`listing` is page, feed or sitemap."""
    url = HOME + (path or f"/news/{4100 + number}")
    values = {
        "title": None if listing == "sitemap" else headline(number),
        "from_feed": listing == "feed",
        "from_index": listing == "page",
    } | values
    return Link("site", url_key(url), Entry(key=url_key(url), url=url, **values))


def reissued(link, *, is_retitled=True):
    return replace(link, id=digest(link.id, repr(link.entry)), is_retitled=is_retitled)


def reply(content, content_type="text/html", *, redirected_to=None):
    return {"content": content, "content_type": content_type, "path": redirected_to}


class Desk:
    """Remembers of one site what the collector keeps in the store."""

    def __init__(self, **settings):
        self.site, self.now = Site(url=HOME + "/", **settings), START
        self.stored, self.traits, self.doubted, self.waiting = {}, {}, {}, {}

    def with_stories(self, listing="page"):
        for number in (4, 5):
            assert isinstance(self.try_link(link(number, listing), story(number)), Deliver)
        return self

    def try_link(self, link, answer):
        """`answer` is markup, a `reply` or an error."""
        link = self.waiting.pop(link.id, link)
        visit = self._visit(link.entry, answer)
        mark = visit.page and visit.page.fingerprint
        self.doubted.pop(link.id, None)
        record = SiteRecord(
            self.site,
            [each for each in self.stored.values() if _is_found(each, visit.drafts)],
            Habits.of(self.traits.values()),
            has_twin=bool(mark) and mark in self.doubted.values(),
        )
        fate = again = decide(link, visit, record, self.now)
        if isinstance(fate, Deliver):
            assert fate.id not in self.stored
            link = replace(link, article=fate.id)
        if isinstance(fate, Deliver | Fill):
            again = fate.then
        if isinstance(fate, Deliver | Fill) and fate.draft:
            self._store(link.article, fate)
        if isinstance(again, TryAgain):
            assert again.at > self.now
            self.doubted[link.id] = mark
            self.waiting[link.id] = replace(
                link,
                attempts=link.attempts + 1,
                troubled_at=link.troubled_at or self.now,
                reason=again.because,
            )
        return fate

    def see_out(self, link, answer):
        """Try a link whenever it is due. Return its fate, and the number of tries."""
        for tries in range(1, 100):
            if not isinstance(fate := self.try_link(link, answer), TryAgain):
                return fate, tries
            self.now = fate.at
        raise AssertionError("the link waits for ever")

    def _store(self, article_id, fate):
        keys, fields = fate.draft.keys, fate.draft.record.fields
        hints = keys.place, keys.gist, keys.guid
        self.stored[article_id] = Stored(article_id, "x", keys.url, keys.content, *hints, fields)
        self.traits[article_id] = fate.traits

    def _visit(self, entry, answer):
        recipe = Recipe(
            source="x",
            rules=Rules(),
            selectors=self.site.selectors,
            extractors=None,
            folder=None,
            max_image_age=None,
            wants_content=self.site.fetch == "content",
        )
        try:
            if isinstance(answer, Exception):
                raise answer
            answer = answer if isinstance(answer, dict) else reply(answer)
            response = Response(
                url=HOME + answer["path"] if answer["path"] else entry.url,
                status=200,
                headers={"content-type": answer["content_type"]},
                content=answer["content"].encode(),
                fetched_at=self.now,
            )
            return extract(entry, response, recipe)
        except HarvesterError as error:
            return replace(extract(entry, None, recipe), trouble=trouble_of(entry, error))


def _is_found(stored, drafts):
    own = {stored.id, stored.url_key, stored.content_key}
    own |= {stored.place_key, stored.gist_key, stored.guid_key}
    return any(key and key in own for draft in drafts for key in draft.keys)
