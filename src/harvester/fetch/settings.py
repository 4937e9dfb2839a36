"""A fetcher's options, checked once."""

from __future__ import annotations

import ssl
from dataclasses import dataclass, field
from urllib.request import getproxies

import httpx

from harvester.errors import InputError
from harvester.fetch.dns import Resolver
from harvester.plumbing.urls import redact

Client = httpx.Client | httpx.AsyncClient
Transport = httpx.BaseTransport | httpx.AsyncBaseTransport


@dataclass(frozen=True, kw_only=True, repr=False)
class Settings:
    headers: dict[str, str]
    home_headers: dict[str, str] = field(
        default_factory=dict
    )  # for no other host, whatever they are
    timeout: float
    max_bytes: int
    retries: int
    public_only: bool
    proxies: dict[str, httpx.Proxy]  # by scheme, or "all"
    no_proxy: str
    ssl_context: ssl.SSLContext | None
    sender: Client | Transport | None
    resolver: Resolver
    browser: str | None

    def __post_init__(self) -> None:
        for name, kinds in (("timeout", (int, float)), ("max_bytes", (int,))):
            value = getattr(self, name)
            if not isinstance(value, kinds) or not 0 < value < float("inf"):
                raise InputError(f"{name} must be a number above 0, not {value!r}")
        if not isinstance(self.retries, int) or self.retries < 0:
            raise InputError(f"retries must be a whole number, 0 or more, not {self.retries!r}")
        if self.sender and (self.proxies or self.ssl_context):
            raise InputError("set the proxy and TLS options on your own client or transport")
        if self.public_only and self.sender:
            raise InputError(
                "public_only cannot be combined with your own client or transport: "
                "the address that it connects to cannot be checked"
            )
        if self.public_only and self.proxies:
            raise InputError(
                "public_only cannot be combined with a proxy: the address that it connects to "
                "cannot be checked (proxy=False ignores HTTP_PROXY, HTTPS_PROXY and ALL_PROXY)"
            )


def choose_proxies(proxy: str | bool | None) -> tuple[dict[str, httpx.Proxy], str]:
    """The proxies by scheme and the hosts that bypass them; `None` asks the environment."""
    if proxy and not isinstance(proxy, str):
        raise InputError(f"proxy must be a URL or False, not {type(proxy).__name__}")
    named = getproxies() if proxy is None else {"all": proxy} if proxy else {}
    no_proxy = named.get("no", "")
    if no_proxy == "*":
        return {}, ""
    proxies = {key: _proxy(named[key]) for key in ("http", "https", "all") if named.get(key)}
    return proxies, no_proxy


def _proxy(url: str) -> httpx.Proxy:
    try:
        return httpx.Proxy(url if "://" in url else f"http://{url}")
    except (ValueError, httpx.InvalidURL):
        raise InputError(f"the proxy {redact(url)} is not an http(s) or socks5 URL") from None
