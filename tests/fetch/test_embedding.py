"""Fetchers inside someone else's program: its proxy, client, threads and event loop."""

import asyncio
import gc
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from harvester.fetch import AddressError, AsyncFetcher, Fetcher, FetchTimeoutError, TooLargeError
from tests.fetch.helpers import in_turn, redirect, resolver
from tests.localsite import Reply


def test_a_proxy_is_asked_by_name_and_alone_sees_its_password(site, get):
    site.fallback = Reply("relayed")
    options = {"proxy": site.url("").replace("://", "://ann:pw@"), "resolver": resolver()}
    assert get("http://news.test/a", options).content == b"relayed"
    assert site.requests[0].path == "http://news.test/a"
    assert site.requests[0].headers["Proxy-Authorization"].startswith("Basic ")


def test_a_redirect_through_a_proxy_is_screened(site, other, get):
    site.fallback = redirect(other.url())
    with pytest.raises(AddressError):
        get("http://news.test/a", {"proxy": site.url(""), "resolver": resolver()})


def test_proxies_from_the_environment(site, other, get, monkeypatch):
    site.fallback, other.fallback = Reply("relayed"), Reply("direct")
    monkeypatch.setenv("HTTP_PROXY", site.url(""))
    assert get(other.url()).content == b"relayed"
    assert get(other.url(), {"proxy": False}).content == b"direct"
    monkeypatch.setenv("NO_PROXY", f"news.test, {other.host}")
    assert get(other.url()).content == b"direct"


@pytest.mark.parametrize("kind", [httpx.Client, httpx.AsyncClient])
def test_a_callers_client_keeps_its_settings_to_its_own_host(site, neighbour, get, kind):
    site.routes["/a"] = redirect(neighbour.add("/b", "found"))
    client = kind(
        auth=("ann", "pw"),
        cookies={"id": "1"},
        params={"key": "k"},
        headers={"X-Api-Key": "k", "User-Agent": "Desk/2"},
        follow_redirects=True,
        limits=httpx.Limits(max_keepalive_connections=0),
    )
    assert get(site.url("/a"), {"client": client}).content == b"found"
    assert not client.is_closed
    home, away = site.requests[0], neighbour.requests[0]
    assert (home.path, away.path) == ("/a?key=k", "/b")
    for secret in ("Authorization", "Cookie", "X-Api-Key"):
        assert secret in home.headers
        assert secret not in away.headers
    assert away.headers["User-Agent"] == "Desk/2"


@pytest.mark.parametrize("kind", [httpx.HTTPTransport, httpx.AsyncHTTPTransport])
def test_the_limits_hold_with_a_callers_transport(site, get, kind):
    def drip():
        while not site.closing.wait(0.02):
            yield b" "

    with pytest.raises(FetchTimeoutError):
        get(site.add("/slow", drip()), {"transport": kind(), "timeout": 0.3})
    with pytest.raises(TooLargeError):
        get(site.add("/big", iter([bytes(999)])), {"transport": kind(), "max_bytes": 100})


def test_connections_are_reused_and_a_dropped_one_costs_no_retry(site):
    site.routes["/a"] = in_turn(Reply("1"), Reply("2"), None, Reply("3"))
    with Fetcher(retries=0) as fetcher:
        assert [fetcher.get(site.url("/a")).content for _ in range(3)] == [b"1", b"2", b"3"]
    assert len({request.client_port for request in site.requests}) == 2


def test_one_fetcher_serves_many_threads_at_once(site):
    together = threading.Barrier(8, timeout=30)
    site.fallback = lambda request: (together.wait(), Reply(request.path))[1]
    paths = [f"/{number}" for number in range(8)]
    with Fetcher() as fetcher, ThreadPoolExecutor(8) as pool:
        responses = pool.map(fetcher.get, map(site.url, paths))
        assert [response.content.decode() for response in responses] == paths


def test_the_blocking_fetcher_works_inside_a_running_loop(site):
    async def notebook_cell():
        with Fetcher() as fetcher:
            return fetcher.get(site.add("/a", "found"))

    assert asyncio.run(notebook_cell()).content == b"found"


def test_a_fetcher_lends_its_options_to_its_twin(site):
    with Fetcher.like(AsyncFetcher(user_agent="Desk/2")) as fetcher:
        fetcher.get(httpx.URL(site.add("/a", "found")))
    assert site.requests[0].headers["User-Agent"] == "Desk/2"


def test_a_dropped_fetcher_leaves_no_thread(site):
    before = set(threading.enumerate())
    Fetcher().get(site.add("/a", "found"))
    gc.collect()
    assert "harvester-fetch" not in {thread.name for thread in set(threading.enumerate()) - before}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_fetcher_works_after_fork_and_needs_no_closing(site):
    script = """
import os, sys
from harvester import Fetcher
fetcher = Fetcher()
fetcher.get(sys.argv[1])
if os.fork():
    os.wait()
print(fetcher.get(sys.argv[1]).content.decode())
"""
    command = [sys.executable, "-W", "ignore", "-c", script, site.add("/a", "found")]
    done = subprocess.run(command, capture_output=True, text=True, timeout=90)
    assert (done.stdout.split(), done.stderr) == (["found", "found"], "")


def test_slow_lookups_and_hanging_hosts_hold_up_no_other(site):
    site.routes["/hang"] = site.hang
    site.add("/a", "found")

    def resolve(hostname):
        if hostname.startswith("slow"):
            site.closing.wait(120)
        return ["127.0.0.1"]

    async def main():
        async with AsyncFetcher(resolver=resolve, timeout=100) as fetcher:
            urls = [
                f"http://{kind}{number}.test:{site.port}/hang"
                for kind in ("slow", "hanging")
                for number in range(50)
            ]
            stuck = [asyncio.create_task(fetcher.get(url)) for url in urls]
            while len(site.requests) < 50:
                await asyncio.sleep(0.01)
            response = await fetcher.get(f"http://quick.test:{site.port}/a")
            assert not any(task.done() for task in stuck)
            return response

    assert asyncio.run(main()).content == b"found"


@pytest.mark.skipif(sys.platform == "win32", reason="needs rlimits")
def test_many_hosts_at_once_fit_in_few_file_descriptors(site):
    script = """
import asyncio, resource, sys
from harvester import AsyncFetcher
resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
async def main():
    async with AsyncFetcher(resolver=lambda host: ["127.0.0.1"], retries=0) as fetcher:
        urls = [f"http://host{number}.test:{sys.argv[1]}/a" for number in range(200)]
        print(len(await asyncio.gather(*map(fetcher.get, urls))))
asyncio.run(main())
"""
    site.add("/a", "found")
    command = [sys.executable, "-W", "error", "-c", script, str(site.port)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=90)
    assert (done.stdout, done.stderr) == ("200\n", "")
