"""The only code that downloads pages."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from harvester.errors import FetchError, InvalidURLError
from harvester.fetch.errors import (
    AddressError,
    FetchTimeoutError,
    HTTPStatusError,
    NetworkError,
    NotHTMLResponseError,
    RedirectError,
    RenderError,
    RobotsError,
    RobotsUnreachableError,
    TooLargeError,
)
from harvester.fetch.response import Response
from harvester.plumbing.urls import is_url, redact

if TYPE_CHECKING:
    from harvester.fetch.fetchers import AsyncFetcher, Fetcher
    from harvester.fetch.polite import PoliteFetcher

__all__ = [
    "AddressError",
    "AsyncFetcher",
    "FetchError",
    "FetchTimeoutError",
    "Fetcher",
    "HTTPStatusError",
    "InvalidURLError",
    "NetworkError",
    "NotHTMLResponseError",
    "PoliteFetcher",
    "RedirectError",
    "RenderError",
    "Response",
    "RobotsError",
    "RobotsUnreachableError",
    "TooLargeError",
    "is_url",
    "redact",
]

# Loaded on first use, since they bring in httpx and asyncio.
_LAZY = {"AsyncFetcher": "fetchers", "Fetcher": "fetchers", "PoliteFetcher": "polite"}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
