"""Cookies that go back to a site byte for byte, whatever encoding it wrote them in."""

from __future__ import annotations

from urllib.request import Request

import httpx

# The jar holds text, and would trim Latin-1's spaces from a value. So a byte outside ASCII
# is kept there as a private-use character.
_TO_JAR = {byte: 0xF700 + byte for byte in range(0x80, 0x100)}
_FROM_JAR = {kept: 0xDC00 + byte for byte, kept in _TO_JAR.items()}  # as surrogateescape has it


def keep_cookies(reply: httpx.Response, request: httpx.Request, cookies: httpx.Cookies) -> None:
    """Put the cookies that the reply sets into the jar."""
    lines = [
        (name, value.decode("latin-1").translate(_TO_JAR).encode())
        for name, value in reply.headers.raw
        if name.lower() == b"set-cookie"
    ]
    if lines:
        cookies.extract_cookies(httpx.Response(200, headers=lines, request=request))


def add_cookies(request: httpx.Request, cookies: httpx.Cookies) -> None:
    """Add the jar's cookies for this URL to those that the request has, replacing by name."""
    if not cookies:
        return
    probe = Request(str(request.url))
    cookies.jar.add_cookie_header(probe)
    kept = probe.get_header("Cookie", "").translate(_FROM_JAR).encode("utf-8", "surrogateescape")
    given = [value for name, value in request.headers.raw if name.lower() == b"cookie"]
    others = [(name, value) for name, value in request.headers.raw if name.lower() != b"cookie"]
    pairs = (pair.strip() for pair in b";".join([*given, kept]).split(b";"))
    if by_name := {pair.partition(b"=")[0]: pair for pair in pairs if pair}:
        request.headers = httpx.Headers([*others, (b"cookie", b"; ".join(by_name.values()))])
