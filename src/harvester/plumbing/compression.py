"""Packing, and unpacking within a limit, so that a small bomb cannot fill the memory."""

from __future__ import annotations

import gzip
import io
import sys
import zlib
from pathlib import PurePath
from typing import Any, BinaryIO

from harvester.errors import InputError, LimitError, needs_extra

GZIP_MAGIC = b"\x1f\x8b"
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_SUFFIXES = {".gz": "gzip", ".gzip": "gzip", ".zst": "zstd", ".zstd": "zstd"}
ZLIB_CODINGS = ("gzip", "x-gzip", "deflate")
# Every name in Content-Encoding that means compression. Browsers pass over any other.
CODINGS = (*ZLIB_CODINGS, "br", "zstd", "compress")
READ_ERRORS = (OSError, EOFError, zlib.error)  # from the stream that `unpacked` returns
_SLICE = 16 * 1024


class UnpackError(InputError):
    """Compressed content is damaged or cut short, or is in a coding that is not read."""


def unpacked(file: io.BufferedReader) -> io.BufferedReader | gzip.GzipFile:
    """The stream itself or, if it is gzip or zstd, what it holds. Read it in bounded pieces."""
    start = file.peek(4)
    if start.startswith(GZIP_MAGIC):
        return gzip.GzipFile(fileobj=file)
    is_skippable_frame = start[1:4] == b"\x2a\x4d\x18" and start[0] >> 4 == 5
    if start.startswith(ZSTD_MAGIC) or is_skippable_frame:
        return io.BufferedReader(_ZstdReader(file))
    return file


def coding_of(path: PurePath) -> str | None:
    """The compression that a file's name promises: "gzip", "zstd" or None."""
    return _SUFFIXES.get(path.suffix.lower())


def packing(file: BinaryIO, coding: str) -> io.BufferedIOBase:
    """A stream that compresses into `file`, which it leaves open. What is flushed can be read."""
    if coding == "gzip":
        return gzip.GzipFile("", "wb", 4, file)
    options = {zstd().CompressionParameter.checksum_flag: True}
    stream: io.BufferedIOBase = zstd().ZstdFile(file, "wb", options=options)
    return stream


def zstd() -> Any:
    """The standard library's module, or its backport."""
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd


class _ZstdReader(io.RawIOBase):
    """Reports damage as one of `READ_ERRORS`, so that no caller need import zstd to catch it."""

    def __init__(self, file: io.BufferedReader) -> None:
        self._stream = zstd().ZstdFile(file)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            piece = self._stream.read1(min(len(buffer), 1 << 20))
        except zstd().ZstdError as error:
            raise zlib.error(str(error)) from None
        buffer[: len(piece)] = piece
        return len(piece)


def gunzip(content: bytes, limit: int) -> bytes:
    """The content itself or, if it is gzip, what it holds."""
    return decompress(content, "gzip", limit) if content.startswith(GZIP_MAGIC) else content


def decompress(packed: bytes, coding: str, limit: int) -> bytes:
    """Undo one of `CODINGS`. Raises UnpackError, or LimitError past `limit` bytes."""
    if coding in ZLIB_CODINGS:
        content, is_whole = _inflate(packed, coding, limit + 1)
    elif coding == "br":
        content, is_whole = _unbrotli(packed, limit + 1)
    elif coding == "zstd":
        content, is_whole = _unzstd(packed, limit + 1)
    else:
        raise UnpackError(f"the content is compressed with {coding}, which is not read")
    if len(content) > limit:
        raise LimitError(f"the content unpacks to more than the limit of {limit:,} bytes")
    if not is_whole:
        raise UnpackError(f"the {coding} content is cut short")
    return content


def _inflate(packed: bytes, coding: str, enough: int) -> tuple[bytes, bool]:
    has_zlib_header = packed[:1] and packed[0] & 0x0F == 8 and int.from_bytes(packed[:2]) % 31 == 0
    is_bare = coding == "deflate" and not has_zlib_header and not packed.startswith(GZIP_MAGIC)
    window = -zlib.MAX_WBITS if is_bare else zlib.MAX_WBITS | 32
    inflater = zlib.decompressobj(window)
    content = bytearray()
    position = 0
    while position < len(packed) and len(content) < enough:
        # In slices, since zlib copies all the input that follows each gzip member.
        piece = packed[position : position + _SLICE]
        try:
            content += inflater.decompress(piece, enough - len(content))
        except zlib.error as error:
            raise UnpackError(f"the {coding} content is damaged ({error})") from None
        position += len(piece) - len(inflater.unused_data)
        if inflater.eof:
            if not packed.startswith(GZIP_MAGIC, position):
                return bytes(content), True
            inflater = zlib.decompressobj(window)
    return bytes(content), False


def _unbrotli(packed: bytes, enough: int) -> tuple[bytes, bool]:
    with needs_extra("warc"):
        import brotli

    decompressor = brotli.Decompressor()
    try:
        return decompressor.process(packed, output_buffer_limit=enough), decompressor.is_finished()
    except brotli.error as error:
        raise UnpackError(f"the br content is damaged ({error})") from None


def _unzstd(packed: bytes, enough: int) -> tuple[bytes, bool]:
    try:
        return zstd().ZstdFile(io.BytesIO(packed)).read(enough), True
    except EOFError:
        return b"", False
    except zstd().ZstdError as error:
        raise UnpackError(f"the zstd content is damaged ({error})") from None
