"""The web pages and PDFs in a WARC archive.

warcio parses the records. Its own iterator and decoders pass over damage in silence, so the
unpacking and the checks for completeness are done here.
"""

from __future__ import annotations

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from harvester.batch.failure import Failure
from harvester.batch.files import PEEK_BYTES, WARC_MAGIC, looks_like_page
from harvester.errors import HarvesterError, InputError, LimitError, needs_extra
from harvester.fetch import HTTPStatusError
from harvester.page.document import Document
from harvester.page.parsing import MAX_BYTES, is_pdf
from harvester.plumbing.compression import CODINGS, decompress, unpacked
from harvester.plumbing.urls import redact

with needs_extra("warc"):
    from warcio.bufferedreaders import ChunkedDataException, ChunkedDataReader
    from warcio.exceptions import ArchiveLoadFailed
    from warcio.recordloader import ArcWarcRecordLoader

_CHUNK_HEADER = re.compile(rb"[0-9a-fA-F]+ *(;[^\r\n]*)?\r\n")
_READABLE = re.compile("html|pdf", re.IGNORECASE)
_ANY_FILE = re.compile("octet-stream|download|unknown", re.IGNORECASE)


class ArchiveError(InputError):
    """A WARC archive is missing, cut short or damaged."""


@dataclass(frozen=True, kw_only=True)
class ArchivedPage(Document):
    """A reply as it came over the wire, which leaves its decoding to the worker."""

    content: bytes
    chunked: bool
    encoding: str
    implied_type = "text/html"

    def markup(self) -> bytes:
        # Some crawlers store the decoded reply under its original headers.
        content = self.content
        if self.chunked and _CHUNK_HEADER.match(content):
            try:
                content = ChunkedDataReader(io.BytesIO(content), raise_exceptions=True).read()
            except ChunkedDataException:
                raise InputError("the archived reply is cut short or damaged") from None
        if self.encoding not in CODINGS or looks_like_page(content):
            return content
        return decompress(content, self.encoding, MAX_BYTES)


def read_pages(path: Path) -> Iterator[Document | Failure]:
    """Yield each page or PDF, then raise ArchiveError if the archive did not end as it should."""
    loader = ArcWarcRecordLoader(verify_http=False)
    whole = 0
    try:
        with path.open("rb") as file:
            stream = unpacked(file)
            first_line = _next_line(stream)
            if not first_line:
                raise EOFError
            while first_line:
                record = loader.parse_record_stream(
                    stream, first_line, "warc", no_record_parse=True
                )
                if not record.rec_headers.get_header("Content-Length", "").isdecimal():
                    raise ArchiveLoadFailed("a record has no length")
                page = _page(loader, record, path)
                _finish(record.raw_stream)
                first_line, later_error = _look_ahead(stream)
                whole += 1
                if page:
                    yield page
                if later_error:
                    raise later_error
    except EOFError:
        raise ArchiveError(f"the archive is cut short after {whole:,} records") from None
    except (ArchiveLoadFailed, gzip.BadGzipFile, zlib.error) as error:
        state = f"damaged after {whole:,} records" if whole else "not WARC, or is damaged"
        raise ArchiveError(f"the archive is {state} ({str(error).strip()[:100]})") from None
    except OSError as error:
        raise ArchiveError(f"cannot be read: {error.strerror}") from None


def _next_line(stream: io.BufferedIOBase) -> bytes:
    while (line := stream.readline(PEEK_BYTES)).isspace():
        pass
    return line


def _finish(block: Any) -> None:
    while block.read(1 << 20):
        pass
    if block.limit:
        raise EOFError


def _look_ahead(stream: io.BufferedIOBase) -> tuple[bytes, Exception | None]:
    """Read on to the next record, which makes gzip verify the last one's checksum.

    An error that condemns the last record is raised; one that lies beyond it is returned.
    """
    try:
        line = _next_line(stream)
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        if str(error).startswith(("CRC check failed", "Incorrect length")):
            raise
        return b"", error
    if not WARC_MAGIC.startswith(line[: len(WARC_MAGIC)]):
        raise ArchiveLoadFailed("a record does not end where it says")
    return line, None


def _page(loader: Any, record: Any, path: Path) -> Document | Failure | None:
    """Return None for requests, redirects, pictures and all else that is no web page or PDF."""
    warc_header = record.rec_headers.get_header
    url = warc_header("WARC-Target-URI", "")
    is_web = url.startswith(("http://", "https://")) and not url.endswith("/robots.txt")
    if record.rec_type not in ("response", "resource") or not is_web:
        return None
    reply = loader.load_http_headers(record.rec_type, url, record.raw_stream, record.length)
    header = reply.get_header if reply else {"content-type": record.content_type}.get
    code = reply.get_statuscode() if reply else "200"
    status = int(code) if code.isdecimal() else 200
    content_type = header("content-type")
    is_declared = _READABLE.search(f"{content_type} {warc_header('WARC-Identified-Payload-Type')}")
    is_vague = not content_type or _ANY_FILE.search(content_type)
    if (status != 200 and status < 400) or not (is_declared or is_vague):
        return None
    content = record.raw_stream.read(min(record.raw_stream.limit, MAX_BYTES + 1))
    url = redact(url)
    source = f"{path}#{url}"
    chunked = "chunked" in (header("transfer-encoding") or "").lower()
    encoding = (header("content-encoding") or "").strip().lower()
    if not is_declared and not (
        (is_pdf if content_type else looks_like_page)(_opening(content, chunked, encoding))
    ):
        return None
    length = "" if chunked or encoding else header("content-length") or ""
    error: HarvesterError | None = None
    if status != 200:
        error = HTTPStatusError(url, status)
    elif len(content) > MAX_BYTES:
        error = LimitError(f"the page is larger than the limit of {MAX_BYTES:,} bytes")
    elif warc_header("WARC-Truncated") or (length.isdecimal() and float(length) > len(content)):
        error = InputError("the crawler archived only a part of the page")
    if error:
        return Failure(source, error)
    return ArchivedPage(
        content=content,
        url=url,
        content_type=content_type if "html" in str(content_type).lower() else None,
        fetched_at=_instant(warc_header("WARC-Date", "")),
        source=source,
        chunked=chunked,
        encoding=encoding,
    )


def _opening(content: bytes, chunked: bool, encoding: str) -> bytes:
    """Return enough of a reply to tell what it is."""
    if chunked and (header := _CHUNK_HEADER.match(content)):
        content = content[header.end() : header.end() + PEEK_BYTES]
    if "gzip" in encoding:
        with suppress(zlib.error):
            return zlib.decompressobj(wbits=31).decompress(content, PEEK_BYTES)
    return content


def _instant(text: str) -> datetime | None:
    with suppress(ValueError):
        moment = datetime.fromisoformat(text)
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None
