"""What is done to each page. It runs in a worker, from reading to rendering."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from harvester.api import read_file
from harvester.article import Article
from harvester.batch.document import Document
from harvester.batch.failure import Failure, ObstacleError
from harvester.batch.files import PEEK_BYTES
from harvester.batch.inputs import name_of
from harvester.errors import NotHTMLError
from harvester.page.page import resolve_timezone
from harvester.page.selectors import compile_selectors
from harvester.plumbing.urls import redact

if TYPE_CHECKING:
    from harvester.extractors import Extractors

T = TypeVar("T")

_URL_AS_LINE_OR_CELL = re.compile(rb'(^|[,;\t])(\xef\xbb\xbf)?"?https?://', re.MULTILINE)


@dataclass(frozen=True, kw_only=True)
class Job(Generic[T]):
    """Extracts a page and hands the article to `finish`. A page's own facts win over these."""

    finish: Callable[[Article], T]
    url: str | None = None
    content_type: str | None = None
    fetched_at: datetime | None = None
    timezone: str | tzinfo | None = None
    selectors: Mapping[str, str] | None = None
    extractors: Extractors | None = None

    def __post_init__(self) -> None:
        # A mistake here is one error now, rather than one failure for every page.
        compile_selectors(self.selectors or {})
        resolve_timezone(self.timezone)

    def __call__(self, page: Path | Document) -> T | Failure:
        source = name_of(page)
        try:
            document = Document(read_file(page)) if isinstance(page, Path) else page
            return self.finish(self._extract(document, source))
        except Exception as error:
            return Failure.of(source, error)

    def _extract(self, document: Document, source: str) -> Article:
        url = document.url or self.url
        article = Article.from_html(
            _checked(document.markup()),
            url=url and redact(url),
            content_type=document.content_type or self.content_type,
            fetched_at=document.fetched_at or self.fetched_at,
            timezone=self.timezone,
            selectors=self.selectors,
            extractors=self.extractors,
            source=source,
        )
        if article.page_kind.is_obstacle:
            kind = article.page_kind.name.lower().replace("_", " ")
            raise ObstacleError(f"{kind}, not an article ({article.evidence['is_article']})")
        return article


def _checked(markup: str | bytes) -> str | bytes:
    """Name a mix-up that the parser would take for a page of plain text."""
    start = markup[:PEEK_BYTES] if isinstance(markup, bytes) else b""
    if b"<" not in start and _URL_AS_LINE_OR_CELL.search(start):
        raise NotHTMLError("this is a list of URLs, not a page: pass it with --input")
    return markup
