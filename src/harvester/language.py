"""Telling which language a text is in, the same way on every run."""

from __future__ import annotations


def detect_language(text: str, declared: str | None) -> tuple[str | None, str]:
    """Return the ISO 639-1 code, and the evidence for it."""
    return (declared or "")[:2].lower() or None, "declared"
