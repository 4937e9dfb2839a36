"""Text files that users write, which declare no encoding."""

from __future__ import annotations

from pathlib import Path

from charset_normalizer import from_bytes

from harvester.errors import InputError


def read_text(path: str | Path) -> str:
    """Return a file's text, whatever its encoding, or raise InputError."""
    try:
        content = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    return decode_text(content, str(path))


def decode_text(content: bytes, name: str) -> str:
    """Return the text of a file's bytes; `name` is for the error message."""
    # With the defaults, "charset=" in a URL counts as a declaration, and a short UTF-8 file
    # with an emoji is found too messy for UTF-8.
    match = from_bytes(content, threshold=1, preemptive_behaviour=False).best()
    if match is None:
        raise InputError(f"{name} is not a text file: save it as UTF-8 text")
    return str(match)
