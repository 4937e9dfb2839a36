"""Turning what a page states, of whatever JSON type, into plain text."""

from __future__ import annotations

import json
import re
from html import unescape

from harvester.page.tree.text import tidy

_LONGEST = 5000
_DECODER = json.JSONDecoder(strict=False)
_MARKUP = re.compile(r"</?(?:(p|br|div|li|h\d)|a|b|i|em|strong|span|img|sup|sub|ul)\b[^<>]*>", re.I)


def plain(value: object, *, numbers: bool = False) -> str:
    """Return a string on one line, less the entities and tags that templates leave in it."""
    if not isinstance(value, str):
        if isinstance(value, list) and value:
            value = value[0]
        if isinstance(value, dict):
            value = value.get("@value")
        if not isinstance(value, str):
            return str(value) if numbers and type(value) is int else ""
    text = value[:_LONGEST]
    if "&" in text and ";" in text:
        text = unescape(unescape(text))
    if "</" in text or "<br" in text:
        text = _MARKUP.sub(lambda tag: " " if tag[1] else "", text)
    return tidy(text if text.isprintable() else well_formed(text))


def well_formed(text: str) -> str:
    """Drop the NULs and lone surrogates that JSON escapes can smuggle past the HTML parser."""
    return text.replace("\0", "").encode(errors="ignore").decode()


def listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [] if value is None else [value]


def read_json(text: str, start: int = 0) -> object:
    """Return the value that begins at `start`, whatever follows it; `None` if it is malformed."""
    try:
        return _DECODER.raw_decode(text, start)[0]
    except (ValueError, RecursionError):
        return None
