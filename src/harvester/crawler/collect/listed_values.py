"""Filling what an article lacks from what its listing said."""

from __future__ import annotations

from dataclasses import replace
from datetime import datetime
from typing import Any

from harvester.article import Article
from harvester.crawler.collect.promise import is_same_headline
from harvester.crawler.sources.listing import Entry
from harvester.crawler.sources.page_links import is_headline
from harvester.dates import read_date
from harvester.errors import InputError
from harvester.extractors.evidence import Evidence
from harvester.page.files import is_file_name

_MAX_SUMMARY_CHARACTERS = 600


def as_listed(pdf: Article, entry: Entry, *, shows_title: bool) -> Article:
    """Leave out of a PDF what its listing says better, for `filled` to put in.

    A PDF is often headed "Decision" and dated by its signing. Its row names the case and the day
    on which it was published.
    """
    said = entry.title or ""
    if said and not (shows_title and _is_better_title(pdf.title or "", said)):
        pdf = replace(pdf, title=None)
    if entry.published and str(pdf.published) != entry.published[:10]:
        pdf = replace(pdf, published=None, published_at=None)
    return pdf


def _is_better_title(title: str, said: str) -> bool:
    if is_file_name(said):
        return True
    if is_same_headline(said, title):  # a row may be cut short
        return len(title) >= len(said.rstrip(".…")) or _adds_a_note(title, said)
    return not is_headline(said) and len(title) > len(said)


def _adds_a_note(title: str, said: str) -> bool:
    """As in "Decision on Acme (PDF, 120 KB)"."""
    return said.casefold().startswith(title.casefold()) and "pdf" in said[len(title) :].lower()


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
