"""`AsyncFetcher` and its blocking twin. Both run the one policy in `download`."""

from __future__ import annotations

import asyncio
import io
import os
import ssl
import threading
import weakref
from collections.abc import Mapping
from dataclasses import replace
from typing import Self

from harvester.errors import InputError
from harvester.fetch.dns import Resolver, system_resolver
from harvester.fetch.download import Gate
from harvester.fetch.headers import checked_headers, standing_headers
from harvester.fetch.response import Response
from harvester.fetch.session import Session
from harvester.fetch.settings import Client, Settings, Transport, choose_proxies
from harvester.fetch.stream import Stream
from harvester.page.parsing import MAX_BYTES
from harvester.plumbing.threads import LoopThread
from harvester.plumbing.urls import Url


class _Configured:
    def __init__(
        self,
        *,
        user_agent: str | None = None,
        headers: Mapping[str, str] | None = None,
        timeout: float = 30,
        max_bytes: int = MAX_BYTES,
        retries: int = 2,
        public_only: bool = False,
        proxy: str | bool | None = None,
        ssl_context: ssl.SSLContext | None = None,
        client: Client | None = None,
        transport: Transport | None = None,
        resolver: Resolver = system_resolver,
        browser: str | os.PathLike[str] | None = None,
    ) -> None:
        """
        Args:
            user_agent: Names you to sites, and picks your rules in their robots.txt.
            headers: Sent with every request; those that may be credentials, to your own host only.
            timeout: Seconds for a whole download, with its redirects and retries.
            max_bytes: The size cap, counted after decompression.
            retries: Further tries after a network error, a 429 or a passing 5xx.
            public_only: Refuse every private address, even in the URL that you name.
            proxy: A proxy's URL. By default the environment's; `False` for none.
            ssl_context: For your own certificate authority or client certificate.
            client: Your own httpx client. It is left open.
            transport: Your own httpx transport. It is left open.
            resolver: A blocking function from a host name to its IP addresses.
            browser: The Chromium to render with. By default an installed one, Chrome or Edge.
        """
        if client and transport:
            raise InputError("pass a client or a transport, not both")
        sender = client or transport
        if not isinstance(client, Client | None) or not isinstance(transport, Transport | None):
            raise InputError(f"expected an httpx client or transport, not {type(sender).__name__}")
        proxies, no_proxy = choose_proxies(False if sender and proxy is None else proxy)
        self._settings = Settings(
            headers=standing_headers(user_agent, headers, client),
            timeout=timeout,
            max_bytes=max_bytes,
            retries=retries,
            public_only=public_only,
            proxies=proxies,
            no_proxy=no_proxy,
            ssl_context=ssl_context,
            sender=sender,
            resolver=resolver,
            browser=os.fspath(browser) if browser else None,
        )

    @classmethod
    def like(cls, other: Fetcher | AsyncFetcher) -> Self:
        """A new fetcher with the options of `other`, and connections of its own."""
        fetcher = cls.__new__(cls)
        fetcher._settings = other._settings
        return fetcher

    @property
    def user_agent(self) -> str:
        return self._settings.headers["user-agent"]

    @property
    def public_only(self) -> bool:
        return self._settings.public_only

    def stream(self, url: str) -> io.BufferedReader:
        """Open a download of any size for blocking reads, on a connection of its own."""
        return Stream(url, self._settings)

    def user_agent_for(self, url: Url, origin: Url | None) -> str:
        if origin and not origin.shares_credentials_with(url):
            return self.user_agent
        return self._settings.home_headers.get("user-agent", self.user_agent)


class AsyncFetcher(_Configured):
    """Downloads URLs under asyncio. One serves any number of tasks and hosts."""

    _session: Session | None = None
    _parent: AsyncFetcher | None = None

    def variant(
        self,
        *,
        headers: Mapping[str, str] | None = None,
        home_headers: Mapping[str, str] | None = None,
        proxy: str | bool | None = None,
    ) -> Self:
        """A fetcher with more headers or another proxy, on this one's connections and browser.

        `home_headers` never go to another host, not even those that are seldom credentials.
        """
        settings = self._settings
        settings = replace(settings, headers=settings.headers | checked_headers(headers))
        settings = replace(settings, home_headers=checked_headers(home_headers))
        if proxy is not None:
            proxies, no_proxy = choose_proxies(proxy)
            settings = replace(settings, proxies=proxies, no_proxy=no_proxy)
        variant = self.like(self)
        variant._settings, variant._parent = settings, self._parent or self
        return variant

    async def get(
        self,
        url: str | Url,
        *,
        origin: str | Url | None = None,
        headers: Mapping[str, str] | None = None,
        html_only: bool = False,
        or_pdf: bool = False,
        render: bool = False,
        max_bytes: int | None = None,
        gate: Gate | None = None,
    ) -> Response:
        """Download `url`, or raise a `FetchError`.

        Args:
            origin: Your own URL, if `url` came from a page, feed or sitemap reached from it.
                It decides which private addresses are open and which host gets credentials.
            headers: For this download alone. A 304 to a conditional request is a result.
            html_only: Refuse a PDF, an image or the like without downloading it.
            or_pdf: With `html_only`, download a PDF all the same.
            render: Give a web page as Chromium shows it once its scripts have run.
            max_bytes: Another size cap for this download.
            gate: Paces and vets each request; `PoliteFetcher` supplies it.
        """
        loop, owner = asyncio.get_running_loop(), self._parent or self
        if owner._session is None or owner._session.loop is not loop:
            owner._session = Session(owner._settings, loop)
        return await owner._session.get(
            url,
            origin=origin,
            headers=headers,
            html_only=html_only,
            or_pdf=or_pdf,
            render=render,
            max_bytes=max_bytes,
            gate=gate,
            settings=self._settings,
        )

    async def aclose(self) -> None:
        """Close idle connections and the browser."""
        session, self._session = self._session, None
        if session and session.loop is asyncio.get_running_loop():
            await session.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await self.aclose()


class Fetcher(_Configured):
    """Downloads URLs, blocking. Safe to share between threads and to call from a notebook."""

    _worker: _Worker | None = None

    def get(
        self,
        url: str,
        *,
        origin: str | None = None,
        headers: Mapping[str, str] | None = None,
        html_only: bool = False,
        or_pdf: bool = False,
        render: bool = False,
        max_bytes: int | None = None,
    ) -> Response:
        """Download `url`, or raise a `FetchError`. The options are those of `AsyncFetcher.get`."""
        worker = self._started()
        download = worker.session.get(
            url,
            origin=origin,
            headers=headers,
            html_only=html_only,
            or_pdf=or_pdf,
            render=render,
            max_bytes=max_bytes,
        )
        future = worker.submit(download)
        try:
            return future.result()
        finally:
            future.cancel()  # After Ctrl-C.

    def close(self) -> None:
        """Close idle connections and the browser."""
        worker, self._worker = self._worker, None
        if worker:
            worker.finalizer()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()

    def _started(self) -> _Worker:
        with _starting:
            if self._worker is None or self._worker.is_inherited:
                self._worker = _Worker(self, self._settings)
            return self._worker


_starting = threading.Lock()


class _Worker(LoopThread):
    """A session and its loop, which last until their fetcher is closed or dropped."""

    def __init__(self, owner: Fetcher, settings: Settings) -> None:
        super().__init__("harvester-fetch", lambda: self.session.aclose())
        self.session: Session = Session(settings, self.loop)
        self.finalizer = weakref.finalize(owner, self.stop)
