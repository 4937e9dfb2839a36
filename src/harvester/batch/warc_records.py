"""The records of a WARC archive, each one whole or marked as a part.

warcio parses them. Its own iterator passes over damage in silence and knows no segments, so the
unpacking, the checks for completeness and the joining are done here.
"""

from __future__ import annotations

import gzip
import io
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from harvester.batch.files import PEEK_BYTES, WARC_MAGIC
from harvester.batch.remote import RemoteArchive
from harvester.errors import FetchError, InputError, needs_extra
from harvester.page.parsing import MAX_BYTES
from harvester.plumbing.compression import unpacked

with needs_extra("warc"):
    from warcio.exceptions import ArchiveLoadFailed
    from warcio.recordloader import ArcWarcRecordLoader

# Enough to see, after its HTTP headers, that a page is past the limit.
_KEPT_BYTES = MAX_BYTES + (1 << 20)
_MAX_UNFINISHED = 100
_BAD_CHECKSUM = ("CRC check failed", "Incorrect length", "match checksum")


class ArchiveError(InputError):
    """A WARC archive is missing, cut short or damaged."""


@dataclass
class Record:
    """A response or resource. Of a block that is too large for a page, only the start is kept."""

    header: Callable[..., Any]
    block: bytes = field(repr=False)
    lacks_segments: bool = False


def read_records(archive: Path | RemoteArchive) -> Iterator[Record]:
    """Yield the records, then raise ArchiveError if the archive did not end as it should."""
    unfinished: dict[str, list[Record]] = {}
    try:
        yield from _joined(_stored_records(archive), unfinished)
    except ArchiveError:
        yield from map(_incomplete, unfinished.values())
        raise
    yield from map(_incomplete, unfinished.values())


def _joined(records: Iterable[Record], unfinished: dict[str, list[Record]]) -> Iterator[Record]:
    """Join segments. `unfinished` holds them, by the id of their first, until the last is met."""
    for record in records:
        number = record.header("WARC-Segment-Number")
        if record.header("WARC-Type") == "continuation":
            key = record.header("WARC-Segment-Origin-ID", "")
            if key not in unfinished:  # It is reported where its first segment is.
                continue
            if number != str(len(unfinished[key]) + 1):
                yield _incomplete(unfinished.pop(key))
                continue
            unfinished[key].append(record)
        elif number:
            key = record.header("WARC-Record-ID", "")
            if key in unfinished:
                yield _incomplete(unfinished.pop(key))
            unfinished[key] = [record]
        else:
            yield record
            continue
        if total := record.header("WARC-Segment-Total-Length"):
            segments = unfinished.pop(key)
            block = b"".join(segment.block for segment in segments)
            is_whole = total == str(len(block)) and not record.header("WARC-Truncated")
            yield Record(segments[0].header, block, lacks_segments=not is_whole)
        while len(unfinished) > _MAX_UNFINISHED or _size(unfinished) > _KEPT_BYTES:
            yield _incomplete(unfinished.pop(next(iter(unfinished))))


def _size(unfinished: dict[str, list[Record]]) -> int:
    # Headers take room too, which bounds the number of tiny segments.
    return sum(len(each.block) + 4096 for segments in unfinished.values() for each in segments)


def _incomplete(segments: list[Record]) -> Record:
    block = b"".join(segment.block for segment in segments)
    return Record(segments[0].header, block, lacks_segments=True)


def _stored_records(archive: Path | RemoteArchive) -> Iterator[Record]:
    loader = ArcWarcRecordLoader()
    whole = 0
    try:
        with archive.open("rb") as file:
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
                is_wanted = record.rec_type in ("response", "resource", "continuation")
                block = record.raw_stream.read(_KEPT_BYTES if is_wanted else 0)
                _finish(record.raw_stream)
                first_line, later_error = _look_ahead(stream)
                whole += 1
                if is_wanted:
                    yield Record(record.rec_headers.get_header, block)
                if later_error:
                    raise later_error
    except EOFError:
        raise ArchiveError(f"the archive is cut short after {whole:,} records") from None
    except (ArchiveLoadFailed, gzip.BadGzipFile, zlib.error) as error:
        state = f"damaged after {whole:,} records" if whole else "not WARC, or is damaged"
        raise ArchiveError(f"the archive is {state} ({str(error).strip()[:100]})") from None
    except FetchError as error:
        after = f" after {whole:,} records" if whole else ""
        raise ArchiveError(f"the download failed{after}: {error.reason}") from None
    except InputError as error:
        raise ArchiveError(str(error)) from None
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
    """Read on to the next record, which has the last one's checksum verified.

    An error that condemns the last record is raised; one that lies beyond it is returned.
    """
    try:
        line = _next_line(stream)
    except (EOFError, gzip.BadGzipFile, zlib.error, FetchError) as error:
        if any(words in str(error) for words in _BAD_CHECKSUM):
            raise
        return b"", error
    if not WARC_MAGIC.startswith(line[: len(WARC_MAGIC)]):
        raise ArchiveLoadFailed("a record does not end where it says")
    return line, None
