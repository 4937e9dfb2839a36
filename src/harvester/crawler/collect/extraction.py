"""From a page, a feed entry or both to the article to store. Runs in a worker process."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from w3lib.encoding import html_to_unicode

from harvester.article import Article
from harvester.crawler.collect.fragments import from_fragment
from harvester.crawler.config.plugins import load_extractors
from harvester.crawler.sources.dates import read_date
from harvester.crawler.sources.index_pages import read_index
from harvester.crawler.sources.listing import Entry, Rules, is_older, latest_time
from harvester.crawler.urls import clean, url_key
from harvester.extractors.evidence import Evidence
from harvester.extractors.kinds import PageKind
from harvester.fetch import Response
from harvester.page.page import Page

_MAX_RAW_CHARACTERS = 2_000_000  # under MariaDB's default packet size, at 4 bytes each
_MAX_SUMMARY_CHARACTERS = 600
# Pairs of characters stand for words in Thai, Chinese, Japanese and Korean.
_TELLING_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\ud7a3]{2}|[^\W\u0e00-\u0e7f\u3040-\ud7a3]{4,}")


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """The settings of a site that bear on extraction."""

    rules: Rules
    selectors: dict[str, str]
    extractors: str | None
    folder: Path | None
    max_image_age: float | None
    feed_is_body: bool  # the page, if it is fetched at all, gives only its image


@dataclass(kw_only=True)
class Extracted:
    page_kind: PageKind | None = None  # None if there was no page
    fetched_at: datetime | None = None
    article: Article | None = None  # None if there is nothing to deliver
    fields: dict[str, Any] = field(default_factory=dict)
    from_page: bool = False
    is_off_topic: bool = False  # the page hardly has the words of its feed entry's title
    raw: str | None = None
    links: list[Entry] = field(default_factory=list)  # to follow, if `depth` allows


def extract(entry: Entry, response: Response | None, recipe: Recipe) -> Extracted:
    result = Extracted()
    page = _read_page(response, recipe) if response else None
    if response and page:
        result.page_kind, result.fetched_at = page.page_kind, response.fetched_at
        if entry.depth < recipe.rules.depth and not page.page_kind.is_obstacle:
            parsed = Page(response.content, url=response.url, content_type=response.content_type)
            result.links = read_index(parsed, recipe.rules, entry.depth + 1).entries
        result.is_off_topic = entry.from_feed and _is_off_topic(page, entry.title)
        if result.is_off_topic and url_key(page.url or "") != url_key(entry.url or ""):
            page = None  # a redirect to a disclaimer or a log-in page
    if page and page.is_article and not recipe.feed_is_body:
        article = _filled(page, entry, recipe)
        result.from_page = True
    elif entry.from_feed:
        image = entry.image or (page.image if page and page.is_article else None)
        article = _filled(Article(url=entry.url, image=image), entry, recipe)
    else:
        return result
    if is_older(latest_time(article.published_at or article.published), recipe.max_image_age):
        article = replace(article, image=None)
    result.article, result.fields = article, article.to_dict()
    if response and not result.fields["text"]:
        result.raw = html_to_unicode(response.content_type, response.content)[1]
        result.raw = result.raw[:_MAX_RAW_CHARACTERS]
    return result


def _read_page(response: Response, recipe: Recipe) -> Article:
    article = response.to_article(
        url=clean(response.url),
        timezone=recipe.rules.timezone,
        selectors=recipe.selectors,
        extractors=recipe.extractors and load_extractors(recipe.extractors, recipe.folder),
    )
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
    return article.evidence["text"].startswith("selector ") and linked < 0.2 * len(article.text)


def _filled(article: Article, entry: Entry, recipe: Recipe) -> Article:
    """Fill what the article lacks from what its listing said."""
    offered: dict[str, Any] = {
        "title": entry.title,
        "image": entry.image,
        "authors": tuple(entry.authors),
        "tags": tuple(entry.tags),
    }
    published = read_date(entry.published)
    day = published.date() if isinstance(published, datetime) else published
    offered["published"] = day
    if isinstance(published, datetime) and published.tzinfo and article.published in (None, day):
        offered["published_at"] = published
    if not article.text:
        # A description is a teaser, and stands for the body only if the user chose so.
        content = from_fragment(
            entry.content or (entry.summary if recipe.feed_is_body else None), entry.url
        )
        offered["image"] = entry.image or next(
            (content.image for _ in content.body.pictures()), None
        )
        offered["summary"] = content.summary if content.text else None
        article = replace(article, body=content.body) if content.text else article
    if not article.summary and (description := from_fragment(entry.summary, entry.url).text):
        lead = description.partition("\n\n")[0]
        is_short = len(description) <= _MAX_SUMMARY_CHARACTERS
        offered["summary"] = " ".join((description if is_short else lead).split())
    values = {name: v for name, v in offered.items() if v and not getattr(article, name)}
    origin = "the feed entry" if entry.from_feed else "the sitemap"
    evidence = Evidence({**article.evidence, **dict.fromkeys(values, origin)})
    return replace(article, **values, evidence=evidence)
