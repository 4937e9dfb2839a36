"""Sends one request through the caller's own httpx client or transport, blocking or not."""

from __future__ import annotations

import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

import httpx

from harvester.fetch.cookies import add_cookies
from harvester.fetch.download import Request
from harvester.fetch.settings import Client, Transport
from harvester.plumbing.threads import in_own_thread


class Borrowed:
    def __init__(self, sender: Client | Transport, timeout: float) -> None:
        self._sender = sender
        self._timeout = httpx.Timeout(timeout).as_dict()

    @asynccontextmanager
    async def send(
        self, outgoing: httpx.Request, request: Request
    ) -> AsyncIterator[httpx.Response]:
        await request.scope.screen(request.url)
        response = await self._start(outgoing, at_home=request.is_at_home)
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
            return await _send_in_thread(lambda: sender.send(request, **options))
        request.extensions["timeout"] = self._timeout
        if isinstance(sender, httpx.AsyncBaseTransport):
            return await sender.handle_async_request(request)
        return await _send_in_thread(lambda: sender.handle_request(request))


def _apply_client_state(client: Client, request: httpx.Request, *, at_home: bool) -> dict[str, Any]:
    """Give the request what the client would, holding credentials back from other hosts."""
    cookies = httpx.Cookies()
    for cookie in list(client.cookies.jar):
        if cookie.domain or at_home:  # One without a domain would go to every host.
            cookies.jar.set_cookie(cookie)
    add_cookies(request, cookies)
    if at_home and client.params:
        request.url = request.url.copy_merge_params(client.params)
    auth = httpx.USE_CLIENT_DEFAULT if at_home else None
    return {"stream": True, "follow_redirects": False, "auth": auth}


async def _send_in_thread(send: Callable[[], httpx.Response]) -> httpx.Response:
    given_up = threading.Event()

    def send_or_close() -> httpx.Response:
        response = send()
        if given_up.is_set():  # A late reply would hold one of the owner's connections for good.
            response.close()
        return response

    try:
        response = await in_own_thread(send_or_close)
    finally:
        given_up.set()
    response.stream = _ThreadedStream(response.stream)
    return response


class _ThreadedStream(httpx.AsyncByteStream):
    def __init__(self, stream: Any) -> None:
        self._stream: httpx.SyncByteStream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        chunks = iter(self._stream)
        while (chunk := await in_own_thread(lambda: next(chunks, None))) is not None:
            yield chunk

    async def aclose(self) -> None:
        self._stream.close()
