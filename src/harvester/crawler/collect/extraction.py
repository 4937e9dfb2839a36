"""From a page, a feed entry or both to the articles that could be stored. Runs in a worker."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from w3lib.encoding import html_to_unicode

from harvester.article import Article, Options, Reading, read
from harvester.crawler.collect.article_keys import keys_of
from harvester.crawler.collect.likeness import attachments, without_numbers
from harvester.crawler.collect.listed_values import as_listed, filled
from harvester.crawler.collect.promise import Promise, by_topic, is_same_headline
from harvester.crawler.collect.visit import SHORT, Draft, PageFacts, Visit, moment_of
from harvester.crawler.config.plugins import load_extractors
from harvester.crawler.records import Record
from harvester.crawler.sources.index_pages import read_index
from harvester.crawler.sources.listing import Entry, Rules, is_older, latest_time
from harvester.crawler.store.keys import digest, url_key
from harvester.errors import NotHTMLError
from harvester.extractors.evidence import Evidence
from harvester.extractors.kinds import PageKind
from harvester.fetch import Response
from harvester.page.page import Page
from harvester.page.parsing import is_pdf
from harvester.plumbing.urls import clean
from harvester.stories import sketch

_MAX_RAW_CHARACTERS = 2_000_000  # under MariaDB's default packet size, at 4 bytes each
_LEAST_LINK_WORDS = 3  # "Read more" promises nothing
_LABEL = 20  # characters, such as "Subject:"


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
        if page.pdf:
            found = as_listed(found, entry, shows_title=page.root.find(".//h1") is not None)
        elif "title" not in recipe.selectors and not recipe.extractors:
            found = _with_listed_heading(page, found, entry)
        visit.page = facts = _facts(page, found, entry)
        if entry.depth < recipe.rules.depth and not (found.page_kind.is_obstacle or page.pdf):
            visit.links = read_index(page, recipe.rules, entry.depth + 1).entries
        if not feed_is_body:
            article = filled(_as_article(found), entry, feed_is_body=False)
            visit.from_page = _draft(article, url_key(found.url or ""), entry, response, recipe)
            if facts.is_plain and facts.promise is Promise.HEADING:
                return visit
        elif found.is_article and not facts.was_diverted:
            image = image or found.image
        if found.page_kind.is_obstacle or (found.is_article and not feed_is_body):
            response = None  # its HTML is not this entry's
    if entry.from_feed or (entry.title and (entry.is_file or not visit.page)):
        article = filled(Article(url=entry.url, image=image), entry, feed_is_body=feed_is_body)
        visit.from_listing = _draft(article, entry.key, entry, response, recipe)
    return visit


def read_further_page(response: Response, recipe: Recipe) -> Article:
    return _read_page(response, recipe).article


def read_attachment(response: Response) -> Article:
    if not is_pdf(response.content):
        raise NotHTMLError("not a PDF")
    return read(response.to_document()).article


def redraft(draft: Draft, article: Article, entry: Entry) -> Draft:
    """Return a draft for the same link, of an article that has grown."""
    fields = article.to_dict()
    keys = keys_of(fields, draft.record.source, draft.keys.url, entry)
    record = replace(draft.record, fields=fields)
    return Draft(article=article, record=record, keys=keys, sketch=sketch(fields))


def _draft(
    article: Article, key: str, entry: Entry, response: Response | None, recipe: Recipe
) -> Draft:
    now = datetime.now(UTC)
    if is_older(latest_time(moment_of(article)), recipe.max_image_age, now):
        article = replace(article, image=None)
    fields, raw = article.to_dict(), None
    if response and not fields["text"]:
        raw = html_to_unicode(response.content_type, response.content)[1][:_MAX_RAW_CHARACTERS]
    fetched_at = response.fetched_at if response else now
    record = Record(id="", source=recipe.source, fetched_at=fetched_at, fields=fields, raw=raw)
    keys = keys_of(fields, recipe.source, key, entry)
    return Draft(article=article, record=record, keys=keys, sketch=sketch(fields))


def _read_page(response: Response, recipe: Recipe) -> Reading:
    extractors = load_extractors(recipe.extractors, recipe.folder) if recipe.extractors else None
    options = Options(
        timezone=recipe.rules.timezone, selectors=recipe.selectors, extractors=extractors
    )
    return read(response.to_document().updated(url=clean(response.url)), options)


def _as_article(found: Article) -> Article:
    """What a page is delivered as, if the poller believes it against the look of it."""
    if found.is_article:
        return found
    evidence = Evidence({**found.evidence, "is_article": "its listing or the site's selector"})
    return replace(found, page_kind=PageKind.ARTICLE, evidence=evidence)


def _with_listed_heading(page: Page, found: Article, entry: Entry) -> Article:
    """A board may head each notice with its own name, and show the subject in a table cell."""
    said = entry.title
    if not entry.from_index or entry.doubtful:
        return found
    promise = by_topic(said, found.title or "", least_words=_LEAST_LINK_WORDS)
    if promise is not Promise.BROKEN or not _shows(page, said):
        return found
    return replace(found, title=said, evidence=Evidence({**found.evidence, "title": "the listing"}))


def _shows(page: Page, headline: str | None) -> bool:
    """Whether the page has this as a line of its own, and not in a list of links."""
    if not headline:
        return False
    tree, longest = page.tree, len(headline) + _LABEL
    blocks = (n for n, text in enumerate(tree.texts) if len(text) <= longest and headline in text)
    return any(tree.link_share[block] < 0.5 for block in blocks)


def _has_heading(page: Page, found: Article, said: str | None) -> bool:
    if found.page_kind is PageKind.INDEX and is_same_headline(said, page.metadata.document_title):
        return True  # a list that merely opens with the story has a title of its own
    # A wall or a shell may carry the story's title in its head, but does not show it.
    return is_same_headline(said, found.title) and (found.is_article or _shows(page, found.title))


def _facts(page: Page, found: Article, entry: Entry) -> PageFacts:
    text, title = found.text, found.title or ""
    # No site sends a PDF as its error page or its wall.
    if _has_heading(page, found, entry.title) or (page.pdf and entry.title):
        promise = Promise.HEADING
    else:
        least = 1 if entry.from_feed else _LEAST_LINK_WORDS
        promise = by_topic(entry.title, f"{title} {found.summary or ''} {text}", least_words=least)
    marks = (mark for paragraph in found.body.paragraphs() for mark in paragraph.marks)
    size, is_dated = len(text.encode()), moment_of(found) is not None
    files = attachments(found.to_dict(("text", "html", "attachments"))) if size < SHORT else set()
    wording = text if is_dated or size >= SHORT else without_numbers(text)
    return PageFacts(
        kind=found.page_kind,
        promise=promise,
        size=size,
        linked=sum(mark.stop - mark.start for mark in marks if mark.tag == "a") / (len(text) or 1),
        has_title=bool(title),
        is_dated=is_dated,
        has_attachments=bool(files),
        selected={name: bool(each.matches(page.root)) for name, each in page.selectors.items()},
        was_redirected=url_key(found.url or "") != url_key(entry.url or ""),
        fingerprint=digest(title, wording, *sorted(files)),
    )
