"""The hashes that stores are keyed on. They must never change."""

from __future__ import annotations

import hashlib


def digest(*parts: str) -> str:
    """Return a 32-character hash."""
    return hashlib.sha256("\n".join(parts).encode("utf-8", "replace")).hexdigest()[:32]


def url_key(url: str) -> str:
    """Hash a cleaned URL, ignoring scheme, `www.`, a final slash and the query's order."""
    address, _, query = url.partition("://")[2].removeprefix("www.").partition("?")
    return digest(address.rstrip("/"), *sorted(filter(None, query.split("&"))))
