"""`extract` and `aextract`: one call from a URL, file or markup to an `Article`."""

from __future__ import annotations

import os
from collections.abc import Mapping
from datetime import datetime, tzinfo
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from harvester.article import Article
from harvester.errors import InputError, LimitError
from harvester.page.page import resolve_timezone
from harvester.page.parsing import MAX_BYTES
from harvester.page.selectors import compile_selectors
from harvester.plumbing.compression import READ_ERRORS, unpacked
from harvester.plumbing.urls import is_url, redact

if TYPE_CHECKING:
    from lxml.etree import _Element, _ElementTree

    from harvester.extractors import Extractors
    from harvester.fetch import AsyncFetcher, Fetcher

Source: TypeAlias = "str | bytes | os.PathLike[str] | _Element | _ElementTree"


def extract(
    source: Source,
    *,
    url: str | None = None,
    content_type: str | None = None,
    fetched_at: datetime | None = None,
    timezone: str | tzinfo | None = None,
    selectors: Mapping[str, str] | None = None,
    extractors: Extractors | None = None,
    fetcher: Fetcher | None = None,
    render: bool = False,
) -> Article:
    """Extract the article from a URL, markup (`str` or `bytes`), a `Path` or an lxml tree.

    A `str` is downloaded only if the whole of it is one http(s) URL and `url` is not given.
    It is never opened as a file.

    Args:
        url: The address of markup that you already have; it resolves links and may show the date.
        content_type: The HTTP header that came with bytes.
        fetched_at: When the page was downloaded; it anchors dates such as "2 hours ago".
        timezone: The zone of a page that names none.
        selectors: CSS or XPath by field, to overrule what would be found.
        extractors: Your own extractors in place of the standard ones.
        fetcher: Downloads the URL, with its options and its open connections.
        render: Load the URL in headless Chromium, for a page that is drawn by script.
    """
    options: dict[str, Any] = {
        "content_type": content_type,
        "fetched_at": fetched_at,
        "timezone": timezone,
        "selectors": selectors,
        "extractors": extractors,
    }
    address = _address_to_download(source, url, render, options)
    if address is None:
        return Article.from_html(_markup(source), url=url and redact(url), **options)

    from harvester.fetch import Fetcher

    fetcher = fetcher or (_rendering_fetcher() if render else None)
    if fetcher is None:
        with Fetcher() as own:
            return own.get(address, html_only=True).to_article(**options)
    if not isinstance(fetcher, Fetcher):
        raise InputError("extract takes a Fetcher; an AsyncFetcher goes with aextract")
    return fetcher.get(address, html_only=True, render=render).to_article(**options)


async def aextract(
    source: Source,
    *,
    url: str | None = None,
    content_type: str | None = None,
    fetched_at: datetime | None = None,
    timezone: str | tzinfo | None = None,
    selectors: Mapping[str, str] | None = None,
    extractors: Extractors | None = None,
    fetcher: AsyncFetcher | None = None,
    render: bool = False,
) -> Article:
    """`extract` for asyncio. Reading and extracting run in a thread, off the event loop."""
    from asyncio import to_thread

    options: dict[str, Any] = {
        "content_type": content_type,
        "fetched_at": fetched_at,
        "timezone": timezone,
        "selectors": selectors,
        "extractors": extractors,
    }
    address = _address_to_download(source, url, render, options)
    if address is None or (render and fetcher is None):
        return await to_thread(extract, source, url=url, render=render, **options)
    if fetcher is None:
        async with await to_thread(_new_async_fetcher) as own:
            response = await own.get(address, html_only=True)
    else:
        from harvester.fetch import Fetcher

        if isinstance(fetcher, Fetcher):
            raise InputError("aextract takes an AsyncFetcher; a Fetcher goes with extract")
        response = await fetcher.get(address, html_only=True, render=render)
    return await to_thread(response.to_article, **options)


def read_file(path: str | os.PathLike[str]) -> bytes:
    """A saved page's bytes, unpacked if they are gzip, within the size limit."""
    try:
        with Path(path).open("rb") as file:
            content = unpacked(file).read(MAX_BYTES + 1)
    except READ_ERRORS as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {os.fspath(path)}: {cause}") from None
    if len(content) > MAX_BYTES:
        raise LimitError(f"{os.fspath(path)} is larger than the limit of {MAX_BYTES:,} bytes")
    return content


def _address_to_download(
    source: Source, url: str | None, render: bool, options: Mapping[str, Any]
) -> str | None:
    if url is None and isinstance(source, str) and is_url(source):
        # A mistake in these should not cost a download.
        compile_selectors(options["selectors"] or {})
        resolve_timezone(options["timezone"])
        return source.strip()
    if render:
        raise InputError("render=True loads a page from its URL: pass the URL alone")
    return None


def _markup(source: Source) -> str | bytes | _Element | _ElementTree:
    if isinstance(source, os.PathLike):
        return read_file(source)
    if isinstance(source, str) and "<" not in source and source.strip():
        if is_url(source):
            raise InputError("got two URLs: pass one alone to download it, or markup with url=")
        raise InputError(
            f"{redact(source.strip()[:2000])[:80]!r} is neither a URL nor HTML: pass one whole URL "
            "that starts with https:// or http://, a pathlib.Path for a file, or the page's markup"
        )
    return source


@cache
def _rendering_fetcher() -> Fetcher:
    """Shared by the calls that bring no fetcher, so that one browser serves them all."""
    from harvester.fetch import Fetcher

    return Fetcher()


def _new_async_fetcher() -> AsyncFetcher:
    from harvester.fetch import AsyncFetcher

    return AsyncFetcher()
