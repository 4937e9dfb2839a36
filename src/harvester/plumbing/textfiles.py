"""Text files that users write, which declare no encoding."""

from __future__ import annotations

import logging
from functools import cache
from pathlib import Path

from charset_normalizer import CharsetMatch, from_bytes

from harvester.errors import InputError

log = logging.getLogger(__name__)

# A short file fits almost any code page, so each one added here makes the others less sure:
# cp1250 and cp1254 would take files from cp1252. Of equally good readings, the first wins.
_CODE_PAGES = ["cp1252", "cp949", "cp1251", "cp932", "gb18030", "big5", "cp1253"]
_ENCODINGS = ["utf_8", "utf_16", "utf_32", *_CODE_PAGES]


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
    if not matches:
        raise InputError(f"{name} is not a text file: save it as UTF-8 text")
    match = min(matches, key=_rank)
    text = str(match)
    if match.encoding in _CODE_PAGES:
        sample = next((line for line in text.splitlines() if not line.isascii()), "")
        _warn_once(name, match.encoding, sample[:80])
    return text


@cache
def _warn_once(name: str, encoding: str, sample: str) -> None:
    log.warning(
        "%s is not UTF-8, so its encoding was guessed: as %s it has %r. "
        "If any letter comes out wrong, save the file as UTF-8",
        *(name, encoding, sample),
    )


def _rank(match: CharsetMatch) -> tuple[bool, float, float, float, int]:
    place = _ENCODINGS.index(match.encoding)
    return place > 0, round(match.chaos, 2), -match.coherence, -match.multi_byte_usage, place
