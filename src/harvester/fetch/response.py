"""What a download gives."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any

from harvester.errors import NotHTMLError
from harvester.fetch.errors import NotHTMLResponseError

if TYPE_CHECKING:
    from harvester.article import Article

_OPENS_AS_HTML = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:\s*<[?!][^>]*>)*+\s*"
    rb"<(?:html|head|meta|title|link|script|style|body|main|article|div|h1|p)[\s>]",
    re.IGNORECASE,
)


def may_be_page(content_type: str | None, content: bytes) -> bool:
    """False for plain text, a style sheet or the like, unless it is a mislabelled web page."""
    return "html" in (content_type or "html").lower() or bool(_OPENS_AS_HTML.match(content))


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
        return may_be_page(self.content_type, b"")

    @property
    def not_modified(self) -> bool:
        return self.status == 304

    def to_article(self, **options: Any) -> Article:
        """Extract the page. `options` are those of `Article.from_html`."""
        from harvester.article import Article

        if not may_be_page(self.content_type, self.content):
            raise NotHTMLResponseError(self.url, f"not a web page but {self.content_type}")
        known: dict[str, Any] = {
            "url": self.url,
            "content_type": self.content_type,
            "fetched_at": self.fetched_at,
        }
        given = {name: value for name, value in options.items() if value is not None}
        try:
            return Article.from_html(self.content, **(known | given))
        except NotHTMLError as error:
            raise NotHTMLResponseError(self.url, str(error)) from None
