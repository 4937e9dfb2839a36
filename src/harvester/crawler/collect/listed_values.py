"""Filling what an article lacks from what its listing said."""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime
from typing import Any

from harvester.article import Article
from harvester.crawler.sources.listing import Entry
from harvester.dates import read_date
from harvester.errors import InputError
from harvester.extractors.evidence import Evidence

_MAX_SUMMARY_CHARACTERS = 600


def filled(article: Article, entry: Entry, *, feed_is_body: bool) -> Article:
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
        content = _from_fragment(
            entry.content or (entry.summary if feed_is_body else None), entry.url
        )
        offered["image"] = entry.image or next(
            (content.image for _ in content.body.pictures()), None
        )
        offered["summary"] = content.summary if content.text else None
        article = replace(article, body=content.body) if content.text else article
    if not article.summary and (description := _from_fragment(entry.summary, entry.url).text):
        lead = description.partition("\n\n")[0]
        is_short = len(description) <= _MAX_SUMMARY_CHARACTERS
        offered["summary"] = " ".join((description if is_short else lead).split())
    values = {name: v for name, v in offered.items() if v and not getattr(article, name)}
    listing = "the listing" if entry.from_index else "the sitemap"
    origin = "the feed entry" if entry.from_feed else listing
    evidence = Evidence({**article.evidence, **dict.fromkeys(values, origin)})
    return replace(article, **values, evidence=evidence)


def _from_fragment(markup: str | None, url: str | None) -> Article:
    """Return an Article whose body is the whole of the markup."""
    if not markup:
        return Article()
    try:
        page = f"<html><body>{markup}</body></html>"
        return Article.from_html(page, url=url, selectors={"body": "body"})
    except InputError:
        return Article()
