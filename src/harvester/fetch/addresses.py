"""The address rules: where a download may connect, given the URL that the caller named."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, IPv6Network

from harvester.fetch.dns import Address, Names, literal_address
from harvester.fetch.errors import AddressError
from harvester.plumbing.urls import Url

# Gateways deliver these to the IPv4 address in their last four bytes.
_NAT64 = IPv6Network("64:ff9b::/96")
_ADVISORY_LOOKUP_SECONDS = 2


def _destination(address: Address) -> Address:
    if isinstance(address, IPv4Address):
        return address
    return IPv4Address(address.packed[-4:]) if address in _NAT64 else address.sixtofour or address


@lru_cache(maxsize=4096)
def _is_public(address: Address) -> bool:
    address = _destination(address)
    site_local = isinstance(address, IPv6Address) and address.is_site_local
    return address.is_global and not (address.is_multicast or address.is_reserved or site_local)


class Scope:
    """The addresses open to everything that is reached from `home`, the caller's own URL."""

    def __init__(self, home: Url, names: Names, *, public_only: bool) -> None:
        self.home = home
        self._names = names
        self._public_only = public_only
        self._home_addresses: list[Address] | None = None

    async def addresses(self, url: Url) -> list[Address]:
        """Those of the URL's addresses that may be connected to; `AddressError` if none may."""
        return await self._allowed(url, await self._look_up(url.hostname))

    async def screen(self, url: Url) -> None:
        """Refuse what can be seen to break the rules, where others make the connection."""
        if url is self.home:
            return
        if url.hostname == self.home.hostname and not literal_address(url.hostname):
            return
        try:
            async with asyncio.timeout(_ADVISORY_LOOKUP_SECONDS):
                found = await self._look_up(url.hostname)
        except OSError:
            return  # Behind a proxy, outside names often do not resolve at all.
        for address in found:  # Any of them may be the one used.
            await self._allowed(url, [address])

    async def _allowed(self, url: Url, found: list[Address]) -> list[Address]:
        refusals = [await self._refusal(url, address) for address in found]
        if all(refusals):
            raise AddressError(str(url), f"refused: {found[0]} is {refusals[0]}")
        return [address for address, refusal in zip(found, refusals, strict=True) if not refusal]

    async def _refusal(self, url: Url, address: Address) -> str | None:
        if _is_public(address):
            return None
        if self._public_only:
            return "not a public address, and public_only is set"
        if url is self.home:
            return None
        if _destination(address).is_link_local:
            return "a link-local address, which no redirect or page may name"
        with suppress(OSError):
            own = await self._look_up(self.home.hostname)
            # A public site must not open a private machine by listing it beside its own address.
            if address in own and (url.host == self.home.host or not any(map(_is_public, own))):
                return None
        return f"a private address, and not that of {self.home.site}, which led to it"

    async def _look_up(self, hostname: str) -> list[Address]:
        if hostname != self.home.hostname:
            return await self._names.look_up(hostname)
        # Asked once, so that a name cannot turn private between a page and its redirect.
        if self._home_addresses is None:
            self._home_addresses = await self._names.look_up(hostname)
        return self._home_addresses
