"""From a page, a feed entry or both to the articles that could be stored. Runs in a worker."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from w3lib.encoding import html_to_unicode

from harvester.article import Article, Options, Reading, read
from harvester.crawler.collect.identity import Keys
from harvester.crawler.collect.listed_values import filled
from harvester.crawler.collect.visit import Draft, Visit
from harvester.crawler.config.plugins import load_extractors
from harvester.crawler.records import Record
from harvester.crawler.sources.index_pages import read_index
from harvester.crawler.sources.listing import Entry, Rules, is_older, latest_time
from harvester.crawler.store.keys import url_key
from harvester.extractors.evidence import Evidence, Origin
from harvester.extractors.kinds import PageKind
from harvester.fetch import Response
from harvester.plumbing.urls import clean

_MAX_RAW_CHARACTERS = 2_000_000  # under MariaDB's default packet size, at 4 bytes each
# Pairs of characters stand for words in Thai, Chinese, Japanese and Korean.
_TELLING_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\ud7a3]{2}|[^\W\u0e00-\u0e7f\u3040-\ud7a3]{4,}")


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The settings of a site that bear on extraction."""

    source: str
    rules: Rules
    selectors: dict[str, str]
    extractors: str | None
    folder: Path | None
    max_image_age: float | None
    wants_content: bool  # of a feed entry's page


def extract(entry: Entry, response: Response | None, recipe: Recipe) -> Visit:
    """Draft each article that a link could give. Which one counts is not decided here."""
    visit, image = Visit(), entry.image
    # If the feed's text is the body, a page gives only its image.
    feed_is_body = entry.from_feed and not (recipe.wants_content and entry.has_page)
    if response:
        page, found = _read_page(response, recipe)
        visit.page_kind = found.page_kind
        if found.page_kind.is_obstacle:
            return visit
        if entry.depth < recipe.rules.depth:
            visit.links = read_index(page, recipe.rules, entry.depth + 1).entries
        page_key = url_key(found.url or "")
        visit.was_redirected = page_key != url_key(entry.url or "")
        visit.is_off_topic = entry.from_feed and _is_off_topic(found, entry.title)
        if found.is_article and not feed_is_body:
            article = filled(found, entry, feed_is_body=False)
            visit.from_page = _draft(article, page_key, response, recipe)
        elif found.is_article and not visit.was_diverted:
            image = image or found.image
    if entry.from_feed and (not visit.from_page or visit.is_off_topic):
        article = filled(Article(url=entry.url, image=image), entry, feed_is_body=feed_is_body)
        is_viewer = visit.from_page and not visit.was_redirected  # its HTML is another article's
        visit.from_feed = _draft(article, entry.key, None if is_viewer else response, recipe)
    return visit


def _draft(article: Article, key: str, response: Response | None, recipe: Recipe) -> Draft:
    now = datetime.now(UTC)
    if is_older(latest_time(article.published_at or article.published), recipe.max_image_age, now):
        article = replace(article, image=None)
    fields, raw = article.to_dict(), None
    if response and not fields["text"]:
        raw = html_to_unicode(response.content_type, response.content)[1][:_MAX_RAW_CHARACTERS]
    fetched_at = response.fetched_at if response else now
    record = Record(id="", source=recipe.source, fetched_at=fetched_at, fields=fields, raw=raw)
    return Draft(article=article, record=record, keys=Keys.of(fields, recipe.source, key))


def _read_page(response: Response, recipe: Recipe) -> Reading:
    extractors = load_extractors(recipe.extractors, recipe.folder) if recipe.extractors else None
    options = Options(
        timezone=recipe.rules.timezone, selectors=recipe.selectors, extractors=extractors
    )
    page, article = read(response.to_document().updated(url=clean(response.url)), options)
    return Reading(page, _trusting_selector(article))


def _trusting_selector(article: Article) -> Article:
    if article.is_article or article.page_kind.is_obstacle or not _has_selected_prose(article):
        return article
    evidence = Evidence({**article.evidence, "is_article": "the site's body selector found prose"})
    return replace(article, page_kind=PageKind.ARTICLE, evidence=evidence)


def _is_off_topic(page: Article, title: str | None) -> bool:
    words = _TELLING_WORD.findall((title or "").casefold())
    text = f"{page.title or ''} {page.summary or ''} {page.text}".casefold()
    return 3 * sum(word in text for word in words) < len(words)


def _has_selected_prose(article: Article) -> bool:
    """A two-line notice among menus looks like an index page, but the user has said where it is."""
    marks = (mark for paragraph in article.body.paragraphs() for mark in paragraph.marks)
    linked = sum(mark.stop - mark.start for mark in marks if mark.tag == "a")
    return article.origins.get("text") is Origin.SELECTOR and linked < 0.2 * len(article.text)
