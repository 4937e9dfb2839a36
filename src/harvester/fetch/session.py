"""Everything that a fetcher keeps on one event loop."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping

import httpx

from harvester.fetch.addresses import Scope
from harvester.fetch.borrowed import Borrowed
from harvester.fetch.connections import Connections, socket_budget
from harvester.fetch.dns import Names
from harvester.fetch.download import Download, Gate, Request, Sender
from harvester.fetch.response import Response
from harvester.fetch.settings import Settings, checked_headers
from harvester.fetch.urls import Url


class Session:
    def __init__(self, settings: Settings, loop: asyncio.AbstractEventLoop) -> None:
        self.loop = loop
        self._settings = settings
        self._names = Names(settings.resolver)
        self._sockets = asyncio.Semaphore(socket_budget())
        self._sender: Sender
        if settings.sender:
            blocking = not isinstance(settings.sender, httpx.AsyncClient | httpx.AsyncBaseTransport)
            self._sender = Borrowed(settings.sender, settings.timeout, blocking=blocking)
        else:
            self._sender = Connections(settings, self._names)

    async def get(
        self,
        url: str | Url,
        *,
        origin: str | Url | None,
        headers: Mapping[str, str] | None,
        html_only: bool,
        render: bool,
        max_bytes: int | None,
        gate: Gate | None = None,
    ) -> Response:
        url = Url.parse(url)
        home = url if origin is None else Url.parse(origin)
        request = Request(
            url=url,
            scope=Scope(home, self._names, public_only=self._settings.public_only),
            max_bytes=max_bytes or self._settings.max_bytes,
            headers=checked_headers(headers),
            html_only=html_only,
            gate=gate,
        )
        return await self._download().run(request)

    async def aclose(self) -> None:
        await self._sender.aclose()

    def _download(self) -> Download:
        return Download(self._settings, self._sender, self._sockets)
