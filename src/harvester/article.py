"""The result of an extraction, and the composition of extractors that produces it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, tzinfo
from functools import cached_property
from typing import Any

from harvester.errors import InputError
from harvester.extractors import Extractors
from harvester.extractors.evidence import Evidence
from harvester.extractors.kinds import PageKind
from harvester.extractors.reading import read_fields
from harvester.formats.blocks import Body
from harvester.formats.text import to_text
from harvester.page.page import Page
from harvester.page.parsing import Markup

FIELDS = (
    "url",
    "title",
    "summary",
    "published",
    "published_at",
    "modified",
    "modified_at",
    "authors",
    "tags",
    "language",
    "image",
    "site_name",
    "canonical_url",
    "is_article",
    "page_kind",
    "text",
    "markdown",
    "html",
    "evidence",
)


@dataclass(frozen=True, kw_only=True)
class Article:
    """What was found on one page. Plain values only: immutable, small and picklable."""

    url: str | None = None
    title: str | None = None
    summary: str | None = field(default=None, repr=False)
    published: date | None = None
    published_at: datetime | None = field(default=None, repr=False)
    modified: date | None = field(default=None, repr=False)
    modified_at: datetime | None = field(default=None, repr=False)
    authors: tuple[str, ...] = field(default=(), repr=False)
    tags: tuple[str, ...] = field(default=(), repr=False)
    image: str | None = field(default=None, repr=False)
    site_name: str | None = field(default=None, repr=False)
    canonical_url: str | None = field(default=None, repr=False)
    page_kind: PageKind = field(default=PageKind.ARTICLE, repr=False)
    body: Body = field(default=Body(), repr=False)
    declared_language: str | None = field(default=None, repr=False)
    evidence: Mapping[str, str] = field(default_factory=Evidence, repr=False, compare=False)
    source: str | None = field(default=None, repr=False, compare=False)

    @classmethod
    def from_html(
        cls,
        html: Markup,
        *,
        url: str | None = None,
        content_type: str | None = None,
        fetched_at: datetime | None = None,
        timezone: str | tzinfo | None = None,
        selectors: Mapping[str, str] | None = None,
        extractors: Extractors | None = None,
        source: str | None = None,
    ) -> Article:
        """Parse a page once and run the extractors on it. Never downloads."""
        page = Page(
            html,
            url=url,
            content_type=content_type,
            fetched_at=fetched_at,
            timezone=timezone,
            selectors=selectors,
        )
        return cls(url=url, source=source, **read_fields(page, extractors or Extractors()))

    @property
    def is_article(self) -> bool:
        return self.page_kind is PageKind.ARTICLE

    @property
    def text(self) -> str:
        return to_text(self.body)

    @property
    def markdown(self) -> str:
        from harvester.formats.markdown import to_markdown

        return to_markdown(self.body)

    @property
    def html(self) -> str:
        from harvester.formats.html import to_html

        return to_html(self.body)

    @cached_property
    def language(self) -> str | None:
        """The ISO 639-1 code, worked out on first use."""
        if self.evidence.get("language", "").startswith("selector ") and self.declared_language:
            return self.declared_language
        from harvester.extractors.language import detect_language

        return detect_language(self.text or self.title or "", self.declared_language)

    def to_dict(self, fields: Iterable[str] | None = None) -> dict[str, Any]:
        """Return JSON-ready values: all of `FIELDS`, or those named."""
        names = (
            FIELDS if fields is None else (fields,) if isinstance(fields, str) else tuple(fields)
        )
        if unknown := [name for name in names if name not in FIELDS]:
            raise InputError(f"no field {unknown[0]!r}; choose from {', '.join(FIELDS)}")
        return {name: _json_ready(getattr(self, name)) for name in names}


def _json_ready(value: object) -> object:
    if isinstance(value, PageKind):
        return value.value
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, tuple):
        return list(value)
    return dict(value) if isinstance(value, Mapping) else value
