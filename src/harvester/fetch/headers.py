"""Which request headers are sent, and to whom."""

from __future__ import annotations

import re
from collections.abc import Mapping
from importlib.metadata import version

import httpx

from harvester.errors import InputError

USER_AGENT = f"harvester/{version('article-harvester')}"

_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
# What httpx gives every client, as opposed to what the client's owner chose.
_HTTPX_DEFAULT = re.compile(r"accept: \*/\*|connection: keep-alive|user-agent: python-httpx/.*")
_HARMLESS = re.compile(
    r"user-agent|accept(-language)?|from|dnt|cache-control|pragma"
    r"|if-none-match|if-modified-since|(if-)?range"
)


def checked_headers(headers: Mapping[str, str] | None) -> dict[str, str]:
    """The headers under lower-case names. No error shows a value, which may be a secret."""
    checked = {}
    for name, value in (headers or {}).items():
        if not _NAME.fullmatch(name):
            raise InputError("a header name may hold only letters, digits and dashes")
        if not isinstance(value, str) or _CONTROL.search(value.strip()):
            raise InputError(f"the value of the header {name} must be one line of text")
        checked[name.lower()] = value.strip()
    return checked


def standing_headers(
    user_agent: str | None,
    headers: Mapping[str, str] | None,
    client: httpx.Client | httpx.AsyncClient | None,
) -> dict[str, str]:
    """The headers of every request: ours, then the client's own, then the options."""
    merged = {
        "user-agent": USER_AGENT,
        "accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    }
    for name, value in client.headers.items() if client else ():
        if not _HTTPX_DEFAULT.fullmatch(f"{name}: {value}"):
            merged[name] = value
    merged |= checked_headers(headers)
    return merged | checked_headers({"user-agent": user_agent} if user_agent else None)


def without_credentials(headers: Mapping[str, str]) -> dict[str, str]:
    """What another host may see. A key can go by any name, so only known headers pass."""
    return {name: value for name, value in headers.items() if _HARMLESS.fullmatch(name)}
