"""Sends one request through the caller's own httpx client or transport, blocking or not."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http.cookiejar import CookieJar
from typing import Any

import httpx

from harvester.fetch.addresses import Scope
from harvester.fetch.settings import Client, Transport
from harvester.fetch.threads import in_own_thread
from harvester.fetch.urls import Url


class Borrowed:
    def __init__(self, sender: Client | Transport, timeout: float, *, blocking: bool) -> None:
        self._sender = sender
        self._timeout = httpx.Timeout(timeout).as_dict()
        # Some transports, such as httpx's mock, work both ways.
        self._blocking = blocking

    @asynccontextmanager
    async def send(
        self, request: httpx.Request, url: Url, scope: Scope
    ) -> AsyncIterator[httpx.Response]:
        await scope.screen(url)
        response = await self._start(request, at_home=scope.home.shares_credentials_with(url))
        if not isinstance(response.stream, httpx.AsyncByteStream) or self._blocking:
            response.stream = _ThreadedStream(response.stream)
        try:
            yield response
        finally:
            await response.aclose()

    async def aclose(self) -> None:
        """What is borrowed stays open: its owner closes it."""

    async def _start(self, request: httpx.Request, *, at_home: bool) -> httpx.Response:
        sender = self._sender
        if isinstance(sender, Client):
            options = _apply_client_state(sender, request, at_home=at_home)
            if isinstance(sender, httpx.AsyncClient):
                return await sender.send(request, **options)
            return await in_own_thread(lambda: sender.send(request, **options))
        request.extensions["timeout"] = self._timeout
        if isinstance(sender, httpx.AsyncBaseTransport) and not self._blocking:
            return await sender.handle_async_request(request)
        assert isinstance(sender, httpx.BaseTransport)
        return await in_own_thread(lambda: sender.handle_request(request))


def _apply_client_state(client: Client, request: httpx.Request, *, at_home: bool) -> dict[str, Any]:
    """Give the request what the client would, holding credentials back from other hosts."""
    jar = CookieJar()
    for cookie in client.cookies.jar:
        if cookie.domain or at_home:  # One without a domain would go to every host.
            jar.set_cookie(cookie)
    if len(jar):
        ours = request.headers.pop("cookie", "")
        httpx.Cookies(jar).set_cookie_header(request)
        pairs = f"{ours}; {request.headers.get('cookie', '')}".split("; ")
        if merged := "; ".join(filter(None, dict.fromkeys(pairs))):
            request.headers["cookie"] = merged
    if at_home and client.params:
        request.url = request.url.copy_merge_params(client.params)
    auth = httpx.USE_CLIENT_DEFAULT if at_home else None
    return {"stream": True, "follow_redirects": False, "auth": auth}


class _ThreadedStream(httpx.AsyncByteStream):
    def __init__(self, stream: Any) -> None:
        self._stream: httpx.SyncByteStream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        chunks = iter(self._stream)
        while (chunk := await in_own_thread(lambda: next(chunks, None))) is not None:
            yield chunk

    async def aclose(self) -> None:
        self._stream.close()
