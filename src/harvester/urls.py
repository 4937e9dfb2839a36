"""Resolving the addresses that a page names."""

from __future__ import annotations

from ada_url import join_url, normalize_url

_WEB = ("http://", "https://")


def absolute(href: str | None, base: str | None, schemes: tuple[str, ...] = _WEB) -> str | None:
    """Resolve `href` as a browser would; `None` if it cannot be, or has another scheme."""
    if not href or not (href := href.strip()):
        return None
    try:
        if base:
            url: str = join_url(base, href)
        else:
            url = normalize_url(f"https:{href}" if href.startswith("//") else href)
    except ValueError:
        return None
    return url if url.startswith(schemes) else None
