"""What a download gives."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any

from harvester.page.document import Document, Reply, is_html_type

if TYPE_CHECKING:
    from harvester.article import Article


@dataclass(frozen=True, slots=True, kw_only=True)
class Response:
    """A finished download. It can be pickled, to be extracted in another process."""

    url: str  # after redirects, without credentials
    status: int
    headers: Mapping[str, str] = field(repr=False)  # names in any case
    content: bytes = field(repr=False)  # decompressed
    fetched_at: datetime

    @property
    def content_type(self) -> str | None:
        return self.headers.get("content-type")

    @property
    def is_html(self) -> bool:
        """Whether the server calls this a web page, or calls it nothing."""
        return is_html_type(self.content_type)

    @property
    def not_modified(self) -> bool:
        return self.status == 304

    def to_document(self) -> Document:
        return Reply(
            self.content, url=self.url, content_type=self.content_type, fetched_at=self.fetched_at
        )

    def to_article(self, **options: Any) -> Article:
        """Extract the page. `options` are those of `Article.from_html`."""
        from harvester.article import Article

        return Article.from_html(self.to_document(), **options)
