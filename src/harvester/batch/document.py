"""A page in hand, with what is known of its download."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass, field
from datetime import datetime


@dataclass(frozen=True)
class Document:
    """Markup with its own `url`, `content_type` and `fetched_at`, as `extract` takes them.

    `source` is the name that its result will carry; by default the URL.
    """

    content: str | bytes = field(repr=False)
    _: KW_ONLY
    url: str | None = None
    content_type: str | None = None
    fetched_at: datetime | None = None
    source: str = ""

    def markup(self) -> str | bytes:
        return self.content
