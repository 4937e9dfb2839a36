"""Reads a reply's content within the size cap."""

from __future__ import annotations

import zlib

import httpx

from harvester.errors import FetchError
from harvester.fetch.errors import NetworkError, TooLargeError

# httpx would unpack a bomb whole before its size could be seen, so unpacking is done here.
ACCEPT_ENCODING = "gzip, deflate"
_GZIP_MAGIC = b"\x1f\x8b"
_MAX_LAYERS = 2
_SLICE = 16 * 1024


async def read_body(response: httpx.Response, url: str, max_bytes: int) -> bytes:
    if response.is_stream_consumed:  # A caller's transport or hook has read and unpacked it.
        content = response.content
    else:
        content = await _read_raw(response, url, max_bytes)
        for coding in reversed(_codings(response, url) if content else []):
            content = _inflate(content, coding, url, max_bytes)
    if len(content) > max_bytes:
        raise TooLargeError(url, max_bytes)
    return content


async def _read_raw(response: httpx.Response, url: str, max_bytes: int) -> bytes:
    declared = response.headers.get("content-length", "")
    if response.status_code != 304 and declared.isdecimal() and float(declared) > max_bytes:
        raise TooLargeError(url, max_bytes)
    content = bytearray()
    async for chunk in response.aiter_raw():
        content += chunk
        if len(content) > max_bytes:
            raise TooLargeError(url, max_bytes)
    return bytes(content)


def _codings(response: httpx.Response, url: str) -> list[str]:
    # As browsers do, pass over names that mean no compression, such as "none" or "utf-8".
    named = response.headers.get("content-encoding", "").lower().replace(",", " ").split()
    codings = [name for name in named if name in ("gzip", "x-gzip", "deflate")]
    if len(codings) > _MAX_LAYERS or {"br", "zstd", "compress"}.intersection(named):
        raise FetchError(url, f"compressed in a way that was not asked for ({' '.join(named)})")
    return codings


def _inflate(packed: bytes, coding: str, url: str, max_bytes: int) -> bytes:
    has_zlib_header = packed[:1] and packed[0] & 0x0F == 8 and int.from_bytes(packed[:2]) % 31 == 0
    is_bare = coding == "deflate" and not has_zlib_header and not packed.startswith(_GZIP_MAGIC)
    window = -zlib.MAX_WBITS if is_bare else zlib.MAX_WBITS | 32
    inflater = zlib.decompressobj(window)
    content = bytearray()
    position = 0
    while position < len(packed):
        # In slices, since zlib copies all the input that follows each gzip member.
        piece = packed[position : position + _SLICE]
        try:
            content += inflater.decompress(piece, max_bytes + 1 - len(content))
        except zlib.error as error:
            raise NetworkError(url, f"the {coding} content is damaged ({error})") from None
        if len(content) > max_bytes:
            raise TooLargeError(url, max_bytes)
        position += len(piece) - len(inflater.unused_data)
        if inflater.eof:
            if not packed.startswith(_GZIP_MAGIC, position):
                return bytes(content)
            inflater = zlib.decompressobj(window)
    raise NetworkError(url, f"the {coding} content is cut short")
