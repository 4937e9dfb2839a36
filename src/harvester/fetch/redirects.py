"""Where a reply sends its reader next."""

from __future__ import annotations

import re
from urllib.parse import quote_from_bytes

import httpx
from lxml import etree
from w3lib.encoding import html_to_unicode

from harvester.errors import InvalidURLError
from harvester.fetch.errors import RedirectError
from harvester.fetch.response import Response
from harvester.plumbing.urls import Url

_REDIRECT_STATUSES = frozenset({301, 302, 303, 307, 308})
_PRINTABLE = bytes(range(0x20, 0x7F))
_HEAD_BYTES = 32 * 1024
_REFRESH = re.compile(r"\s*(\d+)[\d.]*[\s;,]+(?:url\s*=\s*)?(.+)", re.IGNORECASE | re.DOTALL)
# A longer wait means that the page is there to be read, and reloads or logs out later.
_MAX_REFRESH_SECONDS = 10


def location(response: httpx.Response, url: Url) -> Url | None:
    """The target of an HTTP redirect."""
    if response.status_code not in _REDIRECT_STATUSES:
        return None
    for name, value in response.headers.raw:
        if name.lower() == b"location":
            try:
                return Url.parse(quote_from_bytes(value, _PRINTABLE), url)
            except InvalidURLError as error:
                raise RedirectError(str(url), f"redirects to {error}") from None
    return None


def refresh_target(response: Response, url: Url) -> Url | None:
    """The other page that a prompt `<meta http-equiv=refresh>` or Refresh header leads to."""
    match = _REFRESH.match(response.headers.get("refresh") or _meta_refresh(response))
    if not match or float(match[1]) > _MAX_REFRESH_SECONDS:
        return None
    try:
        target = Url.parse(match[2].strip().strip("'\""), url)
    except InvalidURLError:
        return None
    return target if target.resource != url.resource else None


def _meta_refresh(response: Response) -> str:
    head = response.content[:_HEAD_BYTES]
    lowered = head.lower()
    if not (response.is_html and b"refresh" in lowered and b"http-equiv" in lowered):
        return ""
    text = html_to_unicode(response.content_type, head)[1]
    root = etree.fromstring(text.encode(), etree.HTMLParser(encoding="utf-8"))
    for meta in () if root is None else root.iter("meta"):
        # The one in <noscript> leads to "please enable JavaScript".
        is_inert = next(meta.iterancestors("noscript", "template"), None) is not None
        if meta.get("http-equiv", "").strip().lower() == "refresh" and not is_inert:
            return meta.get("content", "")
    return ""
