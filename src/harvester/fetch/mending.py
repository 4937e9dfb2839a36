"""Tidies the header lines that browsers accept and httpx's parser refuses."""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable
from typing import Any

import httpx

_END_OF_HEAD = re.compile(rb"\n\r?\n")
_INTERIM = re.compile(rb"\S+ 1\d\d")
_LINE_BREAK = re.compile(rb"\r?\n(?![ \t])")  # an indented line goes on with the one above
_FIELD = re.compile(rb"([\w!#$%&'*+.^`|~-]+)[ \t]*:(.*)", re.DOTALL)
_AS_SPACES = bytes.maketrans(b"\0\n\v\f\r", b"     ")
_MAX_HEAD_BYTES = 100 * 1024  # httpx's own limit


class MendingTransport(httpx.AsyncHTTPTransport):
    """A transport of one connection, whose reads are filtered on their way to the parser.

    httpx takes no network backend, but its `trace` extension hands over each new socket.
    """

    _reader: _Reader | None = None

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        request.extensions["trace"] = self._trace
        return await super().handle_async_request(request)

    async def _trace(self, event: str, info: dict[str, Any]) -> None:
        if event.endswith((".connect_tcp.complete", ".start_tls.complete")):
            stream = info["return_value"]
            stream.read = self._reader = _Reader(stream.read)
        elif event == "http11.receive_response_headers.started" and self._reader:
            self._reader.expects_head = True


class _Reader:
    def __init__(self, read: Callable[[int, float | None], Awaitable[bytes]]) -> None:
        self._read = read
        self._unread = b""
        self.expects_head = False

    async def __call__(self, max_bytes: int, timeout: float | None = None) -> bytes:
        data, self._unread = self._unread or await self._read(max_bytes, timeout), b""
        if not self.expects_head:
            return data
        self.expects_head = False
        searched = 0
        while not (end := _END_OF_HEAD.search(data, searched)):
            may_go_on = 0 < len(data) <= _MAX_HEAD_BYTES and b"HTTP/".startswith(data[:5])
            if not (may_go_on and (more := await self._read(max_bytes, timeout))):
                return data  # The parser will say what is wrong.
            searched = max(0, len(data) - 2)
            data += more
        head, rest = _mended(data[: end.start()]), data[end.end() :]
        if _INTERIM.match(head):
            self.expects_head, self._unread = True, rest
            return head
        return head + rest


def _mended(head: bytes) -> bytes:
    status, _, fields = head.partition(b"\n")
    lines = [status.rstrip(b"\r")]
    transfer_codings: dict[bytes, None] = {}
    for field in filter(None, map(_FIELD.match, _LINE_BREAK.split(fields))):
        name, value = field[1], field[2].translate(_AS_SPACES)
        if name.lower() == b"transfer-encoding":  # Proxies repeat it.
            transfer_codings |= dict.fromkeys(value.lower().replace(b",", b" ").split())
        else:
            lines.append(b"%b:%b" % (name, value))
    lines += [b"Transfer-Encoding: " + name for name in transfer_codings if name != b"identity"]
    return b"\r\n".join(lines) + b"\r\n\r\n"
