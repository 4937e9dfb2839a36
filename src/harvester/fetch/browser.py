"""One headless Chromium, started on first use and lent out a private context at a time."""

from __future__ import annotations

import asyncio
import logging
import os
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from playwright import async_api as playwright

from harvester.fetch.programs import find_browser

logger = logging.getLogger(__name__)

_MAX_OPEN_PAGES = 4
_CLOSE_SECONDS = 10
_FLAGS = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    # The browser gets no network of its own: all that it loads is handed to it by the fetcher.
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",  # the headless shell's spelling
)


class Browser:
    def __init__(self, program: str | None) -> None:
        self._program = program
        self._driver: playwright.Playwright | None = None
        self._launch: asyncio.Task[playwright.Browser] | None = None
        self._pages = asyncio.Semaphore(_MAX_OPEN_PAGES)

    @asynccontextmanager
    async def context(self, user_agent: str) -> AsyncIterator[playwright.BrowserContext]:
        """A context with no cookies or storage from other pages."""
        async with self._pages:
            if self._launch is None or _is_lost(self._launch):
                self._launch = asyncio.create_task(self._start())
            # Shielded, so that a caller who gives up leaves no browser half started.
            chromium = await asyncio.shield(self._launch)
            context = await chromium.new_context(
                user_agent=user_agent, service_workers="block", accept_downloads=False
            )
            try:
                yield context
            finally:
                with suppress(playwright.Error, TimeoutError):
                    await asyncio.wait_for(context.close(), _CLOSE_SECONDS)

    async def aclose(self) -> None:
        if self._launch:
            with suppress(playwright.Error):
                await (await self._launch).close()
        if self._driver:
            await self._driver.stop()

    async def _start(self) -> playwright.Browser:
        self._driver = self._driver or await playwright.async_playwright().start()
        # Chromium has no sandbox for root, nor where the system forbids user namespaces.
        if not (hasattr(os, "geteuid") and os.geteuid() == 0):
            try:
                return await self._open(self._driver, sandbox=True)
            except playwright.Error as error:
                if "sandbox" not in error.message.lower():
                    raise
                logger.warning("Chromium's sandbox does not work on this system; going without")
        return await self._open(self._driver, sandbox=False)

    async def _open(self, driver: playwright.Playwright, *, sandbox: bool) -> playwright.Browser:
        named = self._program
        program = shutil.which(named) if named else find_browser(driver.chromium.executable_path)
        if program is None:
            raise playwright.Error(
                f"there is no browser at {self._program}"
                if self._program
                else "Chromium was not found: install it, Chrome or Edge, "
                "or run 'playwright install chromium'"
            )
        return await driver.chromium.launch(
            executable_path=program,
            args=_FLAGS,
            chromium_sandbox=sandbox,
            handle_sigint=False,
            handle_sigterm=False,
        )


def _is_lost(launch: asyncio.Task[playwright.Browser]) -> bool:
    if not launch.done():
        return False
    return launch.cancelled() or bool(launch.exception()) or not launch.result().is_connected()
