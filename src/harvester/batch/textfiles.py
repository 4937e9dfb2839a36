"""Text files that users write, which declare no encoding."""

from __future__ import annotations

from pathlib import Path

from charset_normalizer import from_bytes

from harvester.errors import InputError

# A short file fits almost any code page, so each one added here makes the others less sure.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "cp1251", "cp949", "cp932", "gb18030", "big5"]


def read_text(path: str | Path) -> str:
    """Return a file's text, or raise InputError."""
    try:
        content = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    return decode_text(content, str(path))


def decode_text(content: bytes, name: str) -> str:
    """Return the text of a file's bytes; `name` is for the error message."""
    # A list of names or URLs is no prose: the defaults find it too messy for its true encoding,
    # and take "charset=" in a URL for a declaration.
    matches = from_bytes(
        content, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False
    )
    match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if match is None:
        raise InputError(f"{name} is not a text file: save it as UTF-8 text")
    return str(match)
