"""Everything that a fetcher keeps on one event loop."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from harvester.errors import needs_extra
from harvester.fetch.addresses import Scope
from harvester.fetch.borrowed import Borrowed
from harvester.fetch.connections import Connections, socket_budget
from harvester.fetch.dns import Names
from harvester.fetch.download import Download, Gate, Request, Sender
from harvester.fetch.headers import checked_headers
from harvester.fetch.response import Response
from harvester.fetch.settings import Settings
from harvester.page.parsing import is_pdf
from harvester.plumbing.urls import Url

if TYPE_CHECKING:
    from harvester.fetch.rendering import Renderer


class Session:
    def __init__(self, settings: Settings, loop: asyncio.AbstractEventLoop) -> None:
        self.loop = loop
        self._settings = settings
        self._names = Names(settings.resolver)
        self._sockets = asyncio.Semaphore(socket_budget())
        self._renderer: Renderer | None = None
        self._sender: Sender
        if settings.sender:
            self._sender = Borrowed(settings.sender, settings.timeout)
        else:
            self._sender = Connections(settings, self._names)

    async def get(
        self,
        url: str | Url,
        *,
        origin: str | Url | None,
        headers: Mapping[str, str] | None,
        html_only: bool,
        or_pdf: bool,
        render: bool,
        max_bytes: int | None,
        gate: Gate | None = None,
        settings: Settings | None = None,
    ) -> Response:
        """`settings` may differ from the session's own in their headers and proxy."""
        download, request = self.prepare(url, origin, settings)
        request = replace(
            request,
            max_bytes=max_bytes or request.max_bytes,
            headers=checked_headers(headers),
            html_only=html_only,
            or_pdf=or_pdf,
            gate=gate,
        )
        return await (self._render(download, request) if render else download.run(request))

    def prepare(
        self, url: str | Url, origin: str | Url | None = None, settings: Settings | None = None
    ) -> tuple[Download, Request]:
        """A download that has not started, and its plain request."""
        settings = settings or self._settings
        url = Url.parse(url)
        home = url if origin is None else Url.parse(origin)
        scope = Scope(home, self._names, public_only=settings.public_only)
        request = Request(url=url, scope=scope, settings=settings, max_bytes=settings.max_bytes)
        return Download(settings, self._sender, self._sockets), request

    async def aclose(self) -> None:
        await self._sender.aclose()
        renderer, self._renderer = self._renderer, None
        if renderer:
            await renderer.aclose()

    async def _render(self, download: Download, request: Request) -> Response:
        with needs_extra("browser"):
            from harvester.fetch.rendering import Renderer

        response = await download.run(request)
        is_page = response.content and response.is_html and not is_pdf(response.content)
        if response.not_modified or not is_page:
            return response
        self._renderer = self._renderer or Renderer(self._settings.browser)
        return await self._renderer.render(download, request, response)
