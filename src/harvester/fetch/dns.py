"""Host names to addresses, remembered for a short while."""

from __future__ import annotations

import asyncio
import socket
import time
from collections import OrderedDict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address
from itertools import chain, zip_longest

from harvester.plumbing.threads import in_own_thread

Address = IPv4Address | IPv6Address
Resolver = Callable[[str], Iterable[str]]

_ANSWER_SECONDS = 60
_FAILURE_SECONDS = 0.25
_MAX_HOSTS = 4096


def system_resolver(hostname: str) -> list[str]:
    return [str(info[4][0]) for info in socket.getaddrinfo(hostname, None, type=socket.SOCK_STREAM)]


@dataclass(slots=True)
class _Entry:
    answer: asyncio.Future[list[Address] | str]  # the addresses, or why there are none
    expires: float = float("inf")


class Names:
    """Looks names up, each in its own thread, so that a slow one holds up no other."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._entries: OrderedDict[str, _Entry] = OrderedDict()

    async def look_up(self, hostname: str) -> list[Address]:
        """The addresses in the order to try them; `OSError` if there is none."""
        if literal := literal_address(hostname):
            return [literal]
        entry = self._entries.get(hostname)
        if entry is None or entry.expires < time.monotonic():
            entry = self._start(hostname)
        answer = await asyncio.shield(entry.answer)
        if isinstance(answer, str):
            raise OSError(f"cannot find the host {hostname} ({answer})")
        return list(answer)

    def prefer(self, hostname: str, address: Address) -> None:
        """Try `address` first from now on, since those before it did not answer."""
        entry = self._entries.get(hostname)
        if entry and entry.answer.done() and isinstance(answer := entry.answer.result(), list):
            answer.sort(key=lambda other: other != address)

    def _start(self, hostname: str) -> _Entry:
        entry = _Entry(in_own_thread(lambda: self._resolve(hostname)))

        def set_expiry(answer: asyncio.Future[list[Address] | str]) -> None:
            found = not answer.exception() and isinstance(answer.result(), list)
            entry.expires = time.monotonic() + (_ANSWER_SECONDS if found else _FAILURE_SECONDS)

        entry.answer.add_done_callback(set_expiry)
        self._entries[hostname] = entry
        self._entries.move_to_end(hostname)
        if len(self._entries) > _MAX_HOSTS:
            self._entries.popitem(last=False)
        return entry

    def _resolve(self, hostname: str) -> list[Address] | str:
        try:
            found = list(dict.fromkeys(map(_address, self._resolver(hostname))))
        except (OSError, UnicodeError) as error:
            return getattr(error, "strerror", None) or str(error)
        # Alternate the families, so that a network without one of them costs a single try.
        first = [address for address in found if address.version == found[0].version]
        other = [address for address in found if address.version != found[0].version]
        return [a for a in chain.from_iterable(zip_longest(first, other)) if a] or "no address"


def _address(text: str) -> Address:
    address = ip_address(text)
    return (isinstance(address, IPv6Address) and address.ipv4_mapped) or address


def literal_address(hostname: str) -> Address | None:
    try:
        return _address(hostname)
    except ValueError:
        return None
