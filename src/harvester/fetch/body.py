"""Reads a reply's content within the size cap."""

from __future__ import annotations

import httpx

from harvester.errors import FetchError, LimitError
from harvester.fetch.errors import NetworkError, TooLargeError
from harvester.plumbing.compression import UnpackError, codings_in, decompress

# httpx would unpack a bomb whole before its size could be seen, so unpacking is done here.
ACCEPT_ENCODING = "gzip, deflate"
_MAX_LAYERS = 2


async def read_body(response: httpx.Response, url: str, max_bytes: int) -> bytes:
    if response.is_stream_consumed:  # A caller's transport or hook has read and unpacked it.
        content = response.content
    else:
        content = await _read_raw(response, url, max_bytes)
        try:
            for coding in reversed(_codings(response, url) if content else ()):
                content = decompress(content, coding, max_bytes)
        except LimitError:
            raise TooLargeError(url, max_bytes) from None
        except UnpackError as error:
            raise NetworkError(url, str(error)) from None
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


def _codings(response: httpx.Response, url: str) -> tuple[str, ...]:
    named = response.headers.get("content-encoding", "")
    codings = codings_in(named)
    if len(codings) > _MAX_LAYERS or "compress" in codings:
        raise FetchError(url, f"compressed in a way that was not asked for ({named})")
    return codings
