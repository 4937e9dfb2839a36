"""What a URL's shape says about the page behind it."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from urllib.parse import urlsplit

from publicsuffixlist import PublicSuffixList

_ASSET = re.compile(
    r"\.(jpe?g|png|gif|webp|avif|svg|ico|json|xml|rss|atom|zip|gz|mp[34]|m4a|mov|webm"
    r"|woff2?|exe|dmg|apk|ics)$",
    re.IGNORECASE,
)
_TOPIC = re.compile(
    r"/(tags?|categor(y|ies)|topics?|authors?)/(?=[^/]*[-_\d])[^/]+/?$", re.IGNORECASE
)
_FURNITURE = re.compile(
    r"/(tags?|categor(y|ies)|topics?|authors?)(/[^/]*)?/?$|/page/\d+/?$"
    r"|/(search|log-?in|log-?out|sign-?in|sign-?up|register|subscribe|feed|rss)/?$"
    r"|^/(index\.\w+)?$",
    re.IGNORECASE,
)
# Each subdomain of these is someone else's, though the Public Suffix List may not say so.
_SHARED_HOSTS = frozenset(
    """beehiiv.com blog.hu cafe24.com exblog.jp fc2.com gcs-web.com ghost.io livedoor.blog
    livejournal.com mediaroom.com medium.com over-blog.com prezly.com q4web.com seesaa.net
    squarespace.com substack.com tistory.com tumblr.com typepad.com weebly.com wordpress.com
    """.split()  # noqa: SIM905
)
_ID_OR_SLUG = re.compile(r"\d{4}|\w[-_]\w+[-_]\w+[-_]\w")
_ARCHIVE = re.compile(r"/(19|20)\d\d/(0\d|1[0-2])(/[0-3]\d)?/?$|/tags?/[^/]+/?$")
_ID_IN_QUERY = re.compile(r"(^|&)(?!paged?=)[^=&]*=[^&]*\d")


def is_asset(url: str) -> bool:
    return _ASSET.search(urlsplit(url).path) is not None


def is_topic(url: str) -> bool:
    """Tell the furniture whose address some sites give to their stories."""
    return _TOPIC.search(urlsplit(url).path) is not None


def is_furniture(url: str) -> bool:
    """Tell a home, tag, search or log-in page. `/?p=123` and `/topics/20240305` are none."""
    parts = urlsplit(url)
    is_page = parts.fragment or _ID_IN_QUERY.search(parts.query) or _ID_OR_SLUG.search(parts.path)
    return not is_page and _FURNITURE.search(parts.path) is not None


def looks_like_story(url: str) -> bool:
    parts = urlsplit(url)
    if not parts.query and _ARCHIVE.search(parts.path):
        return False
    return _ID_OR_SLUG.search(f"{parts.path}?{parts.query}") is not None


def same_site(url: str, other: str) -> bool:
    """Tell whether the hosts are the same, or one is a subdomain of the other, of one owner."""
    first = f".{urlsplit(url).netloc.removeprefix('www.')}"
    second = f".{urlsplit(other).netloc.removeprefix('www.')}"
    is_nested = first.endswith(second) or second.endswith(first)
    return first == second or (is_nested and are_siblings(url, other))


def are_siblings(url: str, other: str) -> bool:
    """Tell whether the hosts are under one owner's domain, as `go.kr` or `blogspot.com` is not."""
    first, second = urlsplit(url), urlsplit(other)
    hosts = first.hostname or "", second.hostname or ""
    if first.port != second.port or hosts[0].split(".")[-2:] != hosts[1].split(".")[-2:]:
        return False  # which spares most pages the list
    return (domain := _domain(hosts[0])) is not None and domain == _domain(hosts[1])


@lru_cache(maxsize=4096)
def _domain(host: str) -> str | None:
    if host[-1:].isdecimal():  # an IP address
        return None
    domain: str | None = _suffixes().privatesuffix(host)
    return ".".join(host.split(".")[-3:]) if domain in _SHARED_HOSTS else domain


@cache
def _suffixes() -> PublicSuffixList:
    return PublicSuffixList()  # the copy that comes with the package
