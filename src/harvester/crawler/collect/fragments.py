"""Markup that is a body already, such as a feed entry's content."""

from __future__ import annotations

from harvester.article import Article
from harvester.errors import InputError


def from_fragment(markup: str | None, url: str | None) -> Article:
    """Return an Article whose body is the whole of the markup."""
    if not markup:
        return Article()
    try:
        page = f"<html><body>{markup}</body></html>"
        return Article.from_html(page, url=url, selectors={"body": "body"})
    except InputError:
        return Article()
