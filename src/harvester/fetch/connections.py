"""Sends one request over connections of our own, straight to a checked address or to a proxy."""

from __future__ import annotations

import asyncio
import os
import ssl
import sys
import threading
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager
from functools import lru_cache
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

import httpcore  # noqa: F401 - httpx would import it at the first request, on the event loop
import httpx

from harvester.errors import InputError
from harvester.fetch.addresses import Scope
from harvester.fetch.dns import Names
from harvester.fetch.download import Request
from harvester.fetch.mending import MendingTransport
from harvester.fetch.settings import Settings
from harvester.plumbing.threads import in_own_thread
from harvester.plumbing.urls import Url

_KEEP_ALIVE = httpx.Limits(max_connections=1, keepalive_expiry=30)
_MAX_IDLE = 128
_NEXT_ADDRESS_SECONDS = 3
_tls_lock = threading.Lock()


def socket_budget() -> int:
    """How many requests may be in flight, leaving descriptors for the rest of the program."""
    if sys.platform == "win32":
        return 512
    import resource

    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return 2048 if limit == resource.RLIM_INFINITY else min(limit // 2, 2048)


@lru_cache(maxsize=1)
def _load_tls(cert_file: str | None, cert_dir: str | None) -> ssl.SSLContext:
    return httpx.create_ssl_context()  # It reads the two variables that key the cache.


def _default_tls() -> ssl.SSLContext:
    with _tls_lock:
        return _load_tls(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))


class Connections:
    """Each transport here holds one connection.

    One httpx pool slows with every connection in it, and a pool per host would leave the
    number of idle sockets unbounded.
    """

    def __init__(self, settings: Settings, names: Names) -> None:
        self._names = names
        self._tls = settings.ssl_context
        self._loading_tls = asyncio.Lock()
        self._idle: list[tuple[Hashable, httpx.AsyncHTTPTransport]] = []  # oldest first
        self._max_idle = min(_MAX_IDLE, socket_budget() // 4)

    @asynccontextmanager
    async def send(
        self, outgoing: httpx.Request, request: Request
    ) -> AsyncIterator[httpx.Response]:
        url, scope = request.url, request.scope
        if proxy := _proxy_for(url, request.settings):
            await scope.screen(url)
            key: Hashable = (url.site, proxy.url, proxy.auth)
            transport, response = await self._start(key, outgoing, proxy)
        else:
            key, transport, response = await self._start_direct(outgoing, url, scope)
        try:
            yield response
        except BaseException:
            await transport.aclose()
            raise
        if not response.is_closed:  # Its content was not wanted.
            await transport.aclose()
            return
        self._idle.append((key, transport))
        if len(self._idle) > self._max_idle:
            await self._idle.pop(0)[1].aclose()

    async def aclose(self) -> None:
        self._max_idle = 0  # Requests still in flight close their own.
        while self._idle:
            await self._idle.pop()[1].aclose()

    async def _start_direct(
        self, request: httpx.Request, url: Url, scope: Scope
    ) -> tuple[Hashable, httpx.AsyncHTTPTransport, httpx.Response]:
        addresses = await scope.addresses(url)
        for address in addresses:
            is_last = address == addresses[-1]
            # Naming the address itself means that the one checked is the one connected to.
            # The Host header and the certificate check keep the name.
            pinned = httpx.Request(
                request.method,
                request.url.copy_with(host=str(address)),
                headers=request.headers,
                stream=request.stream,
                extensions={
                    "sni_hostname": url.hostname.rstrip("."),
                    "timeout": {"connect": None if is_last else _NEXT_ADDRESS_SECONDS},
                },
            )
            key = (url.site, address)
            try:
                transport, response = await self._start(key, pinned, None)
                break
            except (httpx.ConnectError, httpx.ConnectTimeout):
                if is_last:
                    raise
        if address != addresses[0]:
            self._names.prefer(url.hostname, address)
        return key, transport, response

    async def _start(
        self, key: Hashable, request: httpx.Request, proxy: httpx.Proxy | None
    ) -> tuple[httpx.AsyncHTTPTransport, httpx.Response]:
        if transport := self._take_idle(key):
            try:
                return transport, await _send_or_close(transport, request)
            except (httpx.RemoteProtocolError, httpx.ReadError, httpx.WriteError):
                pass  # A server may drop an idle connection just as it is used again.
        tls = await self._tls_context()
        try:
            transport = MendingTransport(verify=tls, limits=_KEEP_ALIVE, proxy=proxy)
        except ImportError as error:  # SOCKS needs a package of its own.
            raise InputError(str(error)) from None
        return transport, await _send_or_close(transport, request)

    def _take_idle(self, key: Hashable) -> httpx.AsyncHTTPTransport | None:
        for index in reversed(range(len(self._idle))):
            if self._idle[index][0] == key:
                return self._idle.pop(index)[1]
        return None

    async def _tls_context(self) -> ssl.SSLContext:
        async with self._loading_tls:
            if self._tls is None:  # Reading the certificates is too slow for the event loop.
                self._tls = await in_own_thread(_default_tls)
            return self._tls


def _proxy_for(url: Url, settings: Settings) -> httpx.Proxy | None:
    proxies = settings.proxies
    if not proxies or proxy_bypass_environment(url.host, {"no": settings.no_proxy}):
        return None
    return proxies.get(url.scheme) or proxies.get("all")


async def _send_or_close(
    transport: httpx.AsyncHTTPTransport, request: httpx.Request
) -> httpx.Response:
    try:
        return await transport.handle_async_request(request)
    except BaseException:
        await transport.aclose()
        raise
