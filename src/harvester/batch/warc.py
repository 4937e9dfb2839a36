"""The web pages and PDFs in a WARC archive."""

from __future__ import annotations

import io
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from harvester.batch.failure import Failure
from harvester.batch.files import PEEK_BYTES, looks_like_page
from harvester.batch.remote import RemoteArchive
from harvester.batch.warc_records import ArchiveError, Record, read_records
from harvester.errors import HarvesterError, InputError, LimitError, needs_extra
from harvester.fetch import HTTPStatusError
from harvester.page.document import Document
from harvester.page.parsing import MAX_BYTES, is_pdf
from harvester.plumbing.compression import UnpackError, codings_in, decompress
from harvester.plumbing.urls import redact

with needs_extra("warc"):
    from warcio.statusandheaders import StatusAndHeadersParser

__all__ = ["ArchiveError", "read_pages"]

_HTTP_HEAD = StatusAndHeadersParser([], verify=False)
_CHUNK_HEADER = re.compile(rb"([0-9a-fA-F]{1,16})[ \t]*(?:;[^\r\n]*)?\r?\n")
_NEXT_CHUNK_HEADER = re.compile(rb"\r?\n" + _CHUNK_HEADER.pattern)
_READABLE = re.compile("html|pdf", re.IGNORECASE)
_ANY_FILE = re.compile("octet-stream|download|unknown", re.IGNORECASE)
_BINARY = re.compile(rb"[\x00-\x08\x10-\x1a]")
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_MAX_LAYERS = 2


@dataclass(frozen=True, kw_only=True)
class ArchivedPage(Document):
    """A reply as it came over the wire, which leaves its decoding to the worker."""

    content: bytes
    chunked: bool
    codings: tuple[str, ...]
    implied_type = "text/html"

    def markup(self) -> bytes:
        # Some crawlers store the decoded reply under its original headers.
        content = _unchunked(self.content) if self.chunked else self.content
        for coding in self.codings[::-1][:_MAX_LAYERS]:
            try:
                content = decompress(content, coding, MAX_BYTES)
            except UnpackError:
                if not _is_decoded(content[:PEEK_BYTES]):
                    raise
        return content


def _unchunked(content: bytes) -> bytes:
    """warcio's reader takes the trailer after the last chunk for damage."""
    header = _CHUNK_HEADER.match(content)
    if not header:
        return content
    body = bytearray()
    while size := int(header[1], 16):
        end = min(header.end() + size, len(content))
        body += content[header.end() : end]
        header = _NEXT_CHUNK_HEADER.match(content, end)
        if not header:
            raise InputError("the archived reply is cut short or damaged")
    return bytes(body)


def _is_decoded(start: bytes) -> bool:
    is_text = not _BINARY.search(start) and (b"<" in start or start.isspace())
    return is_text or start.startswith(_UTF16_MARKS) or is_pdf(start)


def read_pages(archive: Path | RemoteArchive) -> Iterator[Document | Failure]:
    """Yield each page or PDF, then raise ArchiveError if the archive did not end as it should."""
    for record in read_records(archive):
        if page := _page(record, str(archive)):
            yield page


def _page(record: Record, archive: str) -> Document | Failure | None:
    """Return None for redirects, pictures and all else that is no web page or PDF."""
    url = record.header("WARC-Target-URI", "")
    if not url.startswith(("http://", "https://")) or url.endswith("/robots.txt"):
        return None
    status, header, content = _reply(record)
    content_type = header("content-type")
    chunked = "chunked" in header("transfer-encoding", "").lower()
    codings = codings_in(header("content-encoding", ""))
    is_part = record.lacks_segments or record.header("WARC-Truncated")
    if status != 200 and status < 400:
        return None
    if not _READABLE.search(f"{content_type} {record.header('WARC-Identified-Payload-Type')}"):
        if content_type and not _ANY_FILE.search(content_type):
            return None
        start = _opening(content, chunked, codings)
        may_be_any = not content_type and not start and is_part  # cut within its headers
        if not (is_pdf(start) if content_type else may_be_any or looks_like_page(start)):
            return None
    url = redact(url)
    source = f"{archive}#{url}"
    length = "" if chunked or codings else header("content-length", "")
    error: HarvesterError | None = None
    if status != 200:
        error = HTTPStatusError(url, status)
    elif len(content) > MAX_BYTES:
        error = LimitError(f"the page is larger than the limit of {MAX_BYTES:,} bytes")
    elif record.lacks_segments:
        error = InputError("the page is stored in segments, and this archive has only a part")
    elif is_part or (length.isdecimal() and float(length) > len(content)):
        error = InputError("the crawler archived only a part of the page")
    if error:
        return Failure(source, error)
    return ArchivedPage(
        content=content,
        url=url,
        content_type=content_type if "html" in str(content_type).lower() else None,
        fetched_at=_instant(record.header("WARC-Date", "")),
        source=source,
        chunked=chunked,
        codings=codings,
    )


def _reply(record: Record) -> tuple[int, Callable[..., Any], bytes]:
    """Return the final status, a look-up for its headers, and the content."""
    if record.header("WARC-Type") == "resource" or not record.block:
        headers = {"content-type": record.header("Content-Type")}
        return 200, headers.get, record.block
    block = io.BytesIO(record.block)
    while True:
        head = _HTTP_HEAD.parse(block)
        code = head.get_statuscode()
        status = int(code) if code.isdecimal() and len(code) == 3 else 200
        if status >= 200 or not record.block.startswith(b"HTTP/", block.tell()):
            return status, head.get_header, block.read()


def _opening(content: bytes, chunked: bool, codings: tuple[str, ...]) -> bytes:
    """Return enough of a reply to tell what it is."""
    if chunked and (header := _CHUNK_HEADER.match(content)):
        content = content[header.end() : header.end() + PEEK_BYTES]
    if "gzip" in codings:
        with suppress(zlib.error):
            return zlib.decompressobj(wbits=31).decompress(content, PEEK_BYTES)
    return content


def _instant(text: str) -> datetime | None:
    with suppress(ValueError):
        moment = datetime.fromisoformat(text)
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None
