"""What a URL's shape says about the page behind it."""

from __future__ import annotations

import re
from urllib.parse import urlsplit

_ASSET = re.compile(
    r"\.(jpe?g|png|gif|webp|avif|svg|ico|css|js|json|xml|rss|atom|zip|gz|mp[34]|m4a|mov|webm"
    r"|woff2?|exe|dmg|apk|ics)$",
    re.IGNORECASE,
)
_DOCUMENT = re.compile(r"\.(pdf|hwpx?|docx?|xlsx?|pptx?|od[tsp]|rtf|csv)($|[?&;])", re.IGNORECASE)
_FURNITURE = re.compile(
    r"/(tags?|categor(y|ies)|topics?|authors?)(/[^/]*)?/?$|/page/\d+/?$"
    r"|/(search|log-?in|log-?out|sign-?in|sign-?up|register|subscribe|feed|rss)/?$"
    r"|^/(index\.\w+)?$",
    re.IGNORECASE,
)
_ID_OR_SLUG = re.compile(r"\d{4}|\w[-_]\w+[-_]\w+[-_]\w")
_ID_IN_QUERY = re.compile(r"(^|&)(?!paged?=)[^=&]*=[^&]*\d")


def is_asset(url: str) -> bool:
    return _ASSET.search(urlsplit(url).path) is not None


def is_document(url: str) -> bool:
    return _DOCUMENT.search(url, url.find("/", len("https://"))) is not None


def is_furniture(url: str) -> bool:
    """Tell a home, tag, search or log-in page. `/?p=123` and `/topics/20240305` are none."""
    parts = urlsplit(url)
    is_page = parts.fragment or _ID_IN_QUERY.search(parts.query) or _ID_OR_SLUG.search(parts.path)
    return not is_page and _FURNITURE.search(parts.path) is not None


def looks_like_story(url: str) -> bool:
    parts = urlsplit(url)
    return _ID_OR_SLUG.search(f"{parts.path}?{parts.query}") is not None


def same_site(url: str, other: str) -> bool:
    """Tell whether the hosts are the same, or one is a subdomain of the other."""
    first, second = (f".{urlsplit(each).netloc.removeprefix('www.')}" for each in (url, other))
    return first.endswith(second) or second.endswith(first)
