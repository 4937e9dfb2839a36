import asyncio
import os

import pytest

from harvester.fetch import AsyncFetcher, Fetcher
from tests.localsite import LocalSite


@pytest.fixture(autouse=True)
def _no_proxy_from_the_machine(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


@pytest.fixture
def site():
    with LocalSite() as site:
        yield site


@pytest.fixture
def neighbour():
    """Another server at the same address."""
    with LocalSite() as site:
        yield site


@pytest.fixture
def other():
    """A server at another loopback address."""
    with LocalSite("127.0.0.2") as site:
        yield site


@pytest.fixture(params=["blocking", "async"])
def get(request):
    """`get(url, fetcher_options, **call_options)`, through each of the two fetchers."""

    def blocking(url, options=None, **call):
        with Fetcher(**(options or {})) as fetcher:
            return fetcher.get(url, **call)

    async def awaited(url, options=None, **call):
        async with AsyncFetcher(**(options or {})) as fetcher:
            return await fetcher.get(url, **call)

    if request.param == "blocking":
        return blocking
    return lambda *args, **call: asyncio.run(awaited(*args, **call))
