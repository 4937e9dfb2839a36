"""Reading dates by what is known of one page."""

from __future__ import annotations

from harvester.dates import DateReader, Mention, relative_mention
from harvester.page.metadata.site import host_of
from harvester.page.page import Page


def reader_for(page: Page) -> DateReader:
    metadata = page.metadata
    return DateReader(metadata.locale, host_of(page.url or metadata.own_url), page.tree.texts)


def since_fetch(text: str, page: Page) -> Mention | None:
    """Read a date such as "3 hours ago", if we know when the page was fetched."""
    if (now := page.fetched_at) is None:
        return None
    if page.timezone and now.tzinfo:
        now = now.astimezone(page.timezone)
    return relative_mention(text, now, page.metadata.language)
