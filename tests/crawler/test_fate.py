"""The decision on a link, without a site, a store or a clock."""

from datetime import UTC, date, datetime, timedelta
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harvester import Article, Body, PageKind
from harvester.crawler import Record, Site
from harvester.crawler.collect.fate import Deliver, Duplicate, GiveUp, SiteRecord, TryAgain, decide
from harvester.crawler.collect.identity import Keys
from harvester.crawler.collect.visit import Draft, Trouble, Visit
from harvester.crawler.sources.listing import Entry
from harvester.crawler.store.keys import url_key
from harvester.crawler.store.links import Link, State

NOW = datetime(2024, 3, 10, tzinfo=UTC)
HOME = "https://example.com/"
DOWN, GONE = Trouble("HTTP 503"), Trouble("HTTP 404", is_gone=True)
FORBIDDEN = Trouble("robots.txt forbids it", is_hopeless=True)


def draft(path, title, text="", **more):
    url, day = HOME + path, date(2024, 3, 5)
    article = Article(url=url, title=title, body=Body.from_text(text), published=day, **more)
    record = Record(id="", source="example.com", fetched_at=NOW, fields=article.to_dict())
    return Draft(
        article=article, record=record, keys=Keys.of(record.fields, "example.com", url_key(url))
    )


def stored(draft):
    keys, article = draft.keys, draft.article
    values = {name: getattr(article, name) for name in ("title", "published", "text")}
    return SimpleNamespace(id=keys.canonical, url_key=keys.url, content_key=keys.content, **values)


def fate(visit, *lookalikes, attempts=0, **settings):
    entry = Entry(key=url_key(HOME + "a"), url=HOME + "a", from_feed=bool(visit.from_feed))
    site = SiteRecord(Site(url=HOME, **settings), [stored(each) for each in lookalikes])
    return decide(Link("site", entry, False, attempts), visit, site, NOW)


PAGE = draft("a", "Quay reopens", "The northern quay is open again.")
ENTRY = draft("a", "Quay reopens")
VIEWER = draft("viewer", "Legal information", "Read this first.")


def test_a_new_article_is_delivered_under_its_canonical_url():
    assert fate(Visit(from_page=PAGE)) == Deliver(PAGE, url_key(HOME + "a"))
    amp = draft("amp/a", "Quay reopens", "Text.", canonical_url=HOME + "a")
    assert fate(Visit(from_page=amp)) == Deliver(amp, url_key(HOME + "a"))


def test_a_copy_is_a_duplicate_of_the_stored_article():
    copy = draft("copy", PAGE.article.title, PAGE.article.text)
    assert fate(Visit(from_page=copy), VIEWER, PAGE) == Duplicate(of=url_key(HOME + "a"))


def test_a_canonical_url_that_every_page_claims_makes_no_duplicate():
    first, second = (draft(n, f"No. {n}", f"Text {n}.", canonical_url=HOME + "view") for n in "12")
    assert fate(Visit(from_page=second), first) == Deliver(second, url_key(HOME + "2"))


def test_a_lookalike_of_the_other_draft_makes_no_duplicate():
    namesake = draft("b", "Quay reopens", PAGE.article.text + "\n\nAnd more.")
    assert isinstance(fate(Visit(from_page=PAGE), namesake), Deliver)


def test_age_counts_from_the_time_given():
    assert isinstance(fate(Visit(from_page=PAGE), max_age="7d"), Deliver)
    assert fate(Visit(from_page=PAGE), max_age="2d").state is State.SKIPPED


def test_a_page_that_is_no_article_counts_only_if_a_feed_lists_it():
    assert fate(Visit(page_kind=PageKind.INDEX)) == GiveUp(State.REJECTED, "an index page")
    assert fate(Visit(page_kind=PageKind.INDEX, from_feed=ENTRY)).draft is ENTRY


@pytest.mark.parametrize(
    ("was_redirected", "lookalikes", "expected"),
    [(True, [], ENTRY), (False, [VIEWER], ENTRY), (False, [], VIEWER)],
)
def test_a_page_on_another_topic_than_its_feed_entry(was_redirected, lookalikes, expected):
    visit = Visit(
        from_page=VIEWER, from_feed=ENTRY, is_off_topic=True, was_redirected=was_redirected
    )
    assert fate(visit, *lookalikes).draft is expected


@pytest.mark.parametrize(("attempts", "seconds"), [(0, 3), (1, 9), (2, 27), (20, 3600)])
def test_a_failed_page_is_tried_again_later_and_later(attempts, seconds):
    expected = TryAgain(NOW + timedelta(seconds=seconds), "HTTP 503")
    assert fate(Visit(trouble=DOWN), attempts=attempts) == expected


@pytest.mark.parametrize(("trouble", "tries"), [(DOWN, 30), (GONE, 8)])
def test_tries_come_to_an_end(trouble, tries):
    visit = Visit(trouble=trouble)
    assert isinstance(fate(visit, attempts=tries - 2), TryAgain)
    assert fate(visit, attempts=tries - 1) == GiveUp(State.FAILED, trouble.reason)


def test_a_lasting_refusal_is_not_tried_again():
    assert fate(Visit(trouble=FORBIDDEN)) == GiveUp(State.REJECTED, FORBIDDEN.reason)
    assert fate(Visit(trouble=FORBIDDEN, from_feed=ENTRY)).draft is ENTRY


@given(st.sampled_from([DOWN, GONE]), st.integers(0, 28), st.integers(0, 28))
def test_a_feed_entry_stands_in_for_its_page_after_the_retries(trouble, attempts, retries):
    result = fate(Visit(trouble=trouble, from_feed=ENTRY), attempts=attempts, retries=retries)
    assert isinstance(result, Deliver if attempts >= retries else TryAgain)


def test_the_keys_of_existing_stores_never_change():
    assert Site(url="https://u:p@example.com/news?b=1").key == "c054b211e5878a85c625e84f44f44644"
    claimed = "https://www.example.com/a/?utm_source=x&b=2&a=1#top"
    assert draft("amp/a", "T", "본문  one\n\ntwo", canonical_url=claimed).keys == (
        "9a2df1ad84f2d94c0e5ec31aab9bf3f3",
        "cbf44f67939654f9e781fb987f34913d",
        "77219b0d7dd10355fe0c1d111ceb5017",
    )
