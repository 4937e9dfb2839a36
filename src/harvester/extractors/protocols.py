"""What an extractor is: a stateless callable that reads a page and returns one field."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date, datetime
from typing import Generic, Protocol, TypeVar

from harvester.formats.blocks import Body
from harvester.page.page import Page

T_co = TypeVar("T_co", covariant=True)


@dataclass(frozen=True, slots=True)
class Found(Generic[T_co]):
    """A value with the rule that decided it. An extractor may also return the bare value."""

    value: T_co
    evidence: str


@dataclass(frozen=True, slots=True)
class Dates:
    """When a story was published and changed: each a day, or a time with or without a zone."""

    published: Found[date | datetime] | None = None
    modified: Found[date | datetime] | None = None
    # For a page that states an instant in UTC, and shows its own day without a time or zone.
    published_day: date | None = None


class TitleExtractor(Protocol):
    def __call__(self, page: Page, /) -> Found[str | None] | str | None: ...


class BodyExtractor(Protocol):
    def __call__(
        self, page: Page, title: str | None, /
    ) -> Found[Body | str] | Body | str | None: ...


class FieldExtractor(Protocol[T_co]):
    """Any other field, which may lean on the title and the body."""

    def __call__(
        self, page: Page, title: str | None, body: Body, /
    ) -> Found[T_co | None] | T_co | None: ...
