"""What pdfium does not check: it reads half a file in silence, and unpacks without a bound."""

from __future__ import annotations

import re
import zlib
from base64 import a85decode
from contextlib import suppress

from harvester.errors import LimitError, NotHTMLError

MAX_STREAM_BYTES = 10_000_000

_STREAM = re.compile(rb"stream(?:\r\n?|\n)")
_FILTERS = re.compile(rb"/Filter\s*(\[[^\]]*|/\w+)")
# Pictures, fonts, colour profiles and attached files are not unpacked into things on a page.
_NOT_DRAWING = re.compile(rb"/Subtype\s*/(?!Form)|/Length1|/EmbeddedFile|/N\s+\d|/XRef")
_FLUSHED = b"\0\0\xff\xff"
_SMALL = MAX_STREAM_BYTES // 1000  # deflate packs no tighter than this


def damaged(how: str) -> NotHTMLError:
    return NotHTMLError(f"the PDF is damaged: {how}")


def check_streams(data: bytes) -> None:
    last_object = max(data.rfind(b"endobj"), 0)
    if not re.compile(rb"%%EOF|startxref|trailer").search(data, last_object):
        raise damaged("it is cut short")
    if b"/Encrypt" in data:
        return
    position = 0
    while (start := _STREAM.search(data, position)) and (
        stop := data.find(b"endstream", start.end())
    ) >= 0:
        entries = data[max(position, start.start() - 2000) : start.start()].rpartition(b" obj")[2]
        if not _NOT_DRAWING.search(entries):
            filters = _FILTERS.search(entries)
            _unpack(data[start.end() : stop], re.findall(rb"\w+", filters[1]) if filters else [])
        position = stop + len(b"endstream")


def _unpack(content: bytes, filters: list[bytes]) -> None:
    for name in filters:
        if name == b"ASCII85Decode" and (len(content) > _SMALL or len(filters) > 2):
            with suppress(ValueError):
                content = a85decode(content.rstrip().removesuffix(b"~>"))
                continue
        if name != b"FlateDecode" or not content.strip():
            break
        content = _inflated(content)
        if len(content) > MAX_STREAM_BYTES:
            break
    if len(content) > MAX_STREAM_BYTES:
        limit = MAX_STREAM_BYTES // 1_000_000
        raise LimitError(f"a page of the PDF unpacks to more than the limit of {limit} MB")


def _inflated(packed: bytes) -> bytes:
    """Some producers leave out the checksum or the last, empty block, which loses nothing."""
    with suppress(zlib.error):
        stream = zlib.decompressobj()
        content = stream.decompress(packed, MAX_STREAM_BYTES + 1)
        if stream.eof or len(content) > MAX_STREAM_BYTES or _FLUSHED in packed[-12:]:
            return content
        bare = zlib.decompressobj(-zlib.MAX_WBITS)
        bare.decompress(packed[2:])
        if bare.eof:
            return content
    raise damaged("a part of it cannot be unpacked")
