"""Telling when two URLs name the same page."""

from __future__ import annotations

import hashlib
import re

from ada_url import URL

# Only names that never identify a page. `ref`, `source` or `cid` do on some sites.
_TRACKING = re.compile(
    r"(utm_\w+|mtm_\w+|pk_(campaign|kwd|source|medium|content)|ns_(mchannel|source|campaign"
    r"|linkname|fee)|at_(medium|campaign|custom\d|format|link_\w+|ptr_\w+|bbc_team)|wt[._]\w+"
    r"|(fb|g|d|ms|y|tt|tw)clid|[gw]braid|gad_source|srsltid|igshid|mc_[ce]id|mkt_tok|_ga|_gl"
    r"|_hs(enc|mi)|ref_src|cmpid|ocid|ncid|smid|xtor|guccounter|guce_\w+|phpsessid|jsessionid)"
    r"(=|$)",
    re.IGNORECASE,
)
_SESSION_IN_PATH = re.compile(r";jsessionid=[^/]*", re.IGNORECASE)
_USER_INFO = re.compile(r"(?<=://)[^/?#\s]*@")


def digest(*parts: str) -> str:
    """Return a 32-character hash. Stores are keyed on it, so it must never change."""
    return hashlib.sha256("\n".join(parts).encode("utf-8", "replace")).hexdigest()[:32]


def clean(url: str, base: str | None = None) -> str | None:
    """Return an absolute http(s) URL without tracking parameters or anchor, or None."""
    try:
        parsed = URL(url, base)
    except ValueError:
        return None
    if parsed.protocol not in ("http:", "https:"):
        return None
    pairs = parsed.search[1:].split("&")
    parsed.search = "&".join(pair for pair in pairs if pair and not _TRACKING.match(pair))
    if not parsed.hash.startswith(("#!", "#/")):  # those are routes of pages drawn by script
        parsed.hash = ""
    return _SESSION_IN_PATH.sub("", without_secrets(parsed.href), count=1)


def url_key(url: str) -> str:
    """Hash a cleaned URL, ignoring scheme, `www.`, a final slash and the query's order."""
    address, _, query = url.partition("://")[2].removeprefix("www.").partition("?")
    return digest(address.rstrip("/"), *sorted(filter(None, query.split("&"))))


def without_secrets(text: str) -> str:
    """Drop the user name and password from each URL in a text."""
    return _USER_INFO.sub("", text)
