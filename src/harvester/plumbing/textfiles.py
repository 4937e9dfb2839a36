"""Bytes that come with no header to name their encoding: saved pages, lists and configs."""

from __future__ import annotations

from pathlib import Path

from harvester.errors import InputError


def read_text(path: str | Path) -> str:
    """Return a file's text, or raise InputError."""
    try:
        content = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    return decode_text(content, str(path))


def decode_text(content: bytes, name: str) -> str:
    """Return the text of a file's bytes; `name` is for the error message."""
    if (encoding := encoding_of(content)) is None:
        raise InputError(f"{name} is not a text file: save it as UTF-8 text")
    return content.decode(encoding, "replace")


def encoding_of(content: bytes) -> str | None:
    """Return the name of the codec that reads these bytes, or `None` if they are no text."""
    import chardet  # a page that came over HTTP is spared its start-up

    return chardet.detect(content, prefer_superset=True, max_bytes=len(content) or 1)["encoding"]
