"""Unpacking within a limit, so that a small bomb cannot fill the memory."""

from __future__ import annotations

import gzip
import io
import zlib

from harvester.errors import InputError, LimitError, needs_extra

GZIP_MAGIC = b"\x1f\x8b"
ZLIB_CODINGS = ("gzip", "x-gzip", "deflate")
# Every name in Content-Encoding that means compression. Browsers pass over any other.
CODINGS = (*ZLIB_CODINGS, "br", "zstd", "compress")
READ_ERRORS = (OSError, EOFError, zlib.error)  # from the stream that `unpacked` returns
_SLICE = 16 * 1024


class UnpackError(InputError):
    """Compressed content is damaged or cut short, or is in a coding that is not read."""


def unpacked(file: io.BufferedReader) -> io.BufferedReader | gzip.GzipFile:
    """The stream itself or, if it is gzip, what it holds. Read it in bounded pieces."""
    return gzip.GzipFile(fileobj=file) if file.peek(2).startswith(GZIP_MAGIC) else file


def gunzip(content: bytes, limit: int) -> bytes:
    """The content itself or, if it is gzip, what it holds."""
    return decompress(content, "gzip", limit) if content.startswith(GZIP_MAGIC) else content


def decompress(packed: bytes, coding: str, limit: int) -> bytes:
    """Undo one of `CODINGS`. Raises UnpackError, or LimitError past `limit` bytes."""
    if coding not in (*ZLIB_CODINGS, "br"):
        raise UnpackError(f"the content is compressed with {coding}, which is not read")
    content, is_whole = (
        _unbrotli(packed, limit + 1) if coding == "br" else _inflate(packed, coding, limit + 1)
    )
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
