"""What servers really send, and browsers read."""

import asyncio
import errno
import gzip
import socket
import ssl
import zlib

import brotli
import httpx
import pytest
import trustme
from hypothesis import given
from hypothesis import strategies as st

from harvester.fetch import AsyncFetcher, Fetcher, NetworkError, TooLargeError
from tests.fetch.helpers import redirect
from tests.localsite import Reply, article_page

PAGE = article_page().encode()
ONCE = {"retries": 0}
OK = b"HTTP/1.1 200 OK\r\n"
REST = b"X-Last: kept\r\nContent-Length: 12\r\n\r\na : b\r\n\r\nc\0d"
BODY = REST[-12:]
CHUNKS = b"X-Last: kept\r\n\r\nc\r\n%b\r\n0\r\n\r\n" % BODY


def fetch_raw(pieces, tls=None, **options):
    """Fetch twice from a server that answers with these bytes; also count its connections."""
    connections = []

    async def answer(reader, writer):
        connections.append(writer)
        while line := await reader.readline():
            for piece in pieces if line == b"\r\n" else ():
                writer.write(piece)
                await asyncio.sleep(0.001)

    async def run():
        async with await asyncio.start_server(answer, "127.0.0.1", 0, ssl=tls) as server:
            url = f"http{'s' if tls else ''}://127.0.0.1:{server.sockets[0].getsockname()[1]}/"
            try:
                async with AsyncFetcher(retries=0, timeout=10, **options) as fetcher:
                    return [await fetcher.get(url), await fetcher.get(url)], len(connections)
            finally:
                for writer in connections:
                    writer.close()

    return asyncio.run(run())


@pytest.mark.parametrize(
    "reply",
    [
        OK + b"Pragma : no-cache\r\n" + REST,
        OK + b"no colon\r\n" + REST,
        OK + b"Two Words: a\r\n and more\r\n: nameless\r\n" + REST,
        OK + "Überschrift: a\r\n".encode() + REST,
        OK + b" Indented: first\r\nX-Odd: a\0b\x0bc\r\n" + REST,
        OK + b"X-Folded: a\r\n\tb\r\n" + REST.replace(b"Length:", b"Length :"),
        OK + b"Transfer-Encoding: chunked\r\n" * 2 + CHUNKS,
        OK + b"Transfer-Encoding: identity\r\n" + REST,
        b"HTTP/1.1 103 Early Hints\r\nLink : </a>\r\n\r\n" + OK + b"Pragma : no-cache\n" + REST,
        b"HTTP/1.1 100 Continue\r\n\r\n" + OK + REST,
    ],
    ids=range(10),
)
@pytest.mark.parametrize("size", [3, 1000])
def test_malformed_header_lines_are_read(reply, size):
    responses, connections = fetch_raw([reply[i : i + size] for i in range(0, len(reply), size)])
    assert [(each.content, each.headers["x-last"]) for each in responses] == [(BODY, "kept")] * 2
    assert connections == 1


def test_malformed_header_lines_are_read_over_tls():
    authority = trustme.CA()
    server, client = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.create_default_context()
    authority.issue_cert("127.0.0.1").configure_cert(server)
    authority.configure_trust(client)
    responses, _ = fetch_raw([OK + b"Pragma : no-cache\r\n" + REST], server, ssl_context=client)
    assert responses[1].headers["pragma"] == "no-cache"


def test_the_callers_own_client_is_left_strict_and_the_cause_is_named():
    with pytest.raises(NetworkError, match=r"not valid HTTP.*Pragma : no-cache"):
        fetch_raw([OK + b"Pragma : no-cache\r\n" + REST], client=httpx.AsyncClient())


@pytest.mark.parametrize(
    "reply",
    [OK + b"Content-Length : 3\r\n" + REST, OK + b"X: y\r\n" * 40_000, b"\x15\x03 not HTTP"],
    ids=["two lengths", "endless", "other protocol"],
)
def test_a_head_that_cannot_be_trusted_is_still_refused(reply):
    with pytest.raises(NetworkError):
        fetch_raw([reply])


def test_a_cookie_goes_back_byte_for_byte(site):
    site.routes["/b"] = lambda request: Reply(request.headers["Cookie"].encode("latin-1"))
    texts = st.sampled_from(["voilà", "Москва", "北京", "Å"])
    values = st.builds(
        str.encode, texts, st.sampled_from(["utf-8", "gb18030", "cp1252"]), st.just("replace")
    )
    with Fetcher(headers={"Cookie": "mine=é"}) as fetcher:

        @given(values)
        def check(value):
            site.routes["/a"] = redirect("/b", **{"Set-Cookie": f"city={value.decode('latin-1')}"})
            assert fetcher.get(site.url("/a")).content == "mine=é; city=".encode() + value

        check()


def test_brotli_sent_unasked_is_read_within_the_cap(site, get):
    url = site.add("/a", brotli.compress(PAGE), headers={"Content-Encoding": "br"})
    assert get(url).content == PAGE
    with pytest.raises(TooLargeError):
        get(url, max_bytes=len(PAGE) - 1)


@pytest.mark.parametrize(
    ("coding", "packed", "trailer"),
    [
        ("gzip", gzip.compress(PAGE), 8),
        ("gzip", gzip.compress(PAGE[:99]) + gzip.compress(PAGE[99:]), 8),
        ("deflate", zlib.compress(PAGE), 4),
    ],
    ids=["gzip", "members", "deflate"],
)
def test_only_the_trailer_may_be_missing(site, coding, packed, trailer):
    with Fetcher(**ONCE) as fetcher:
        for missing in range(1, 30):
            url = site.add("/a", packed[:-missing], headers={"Content-Encoding": coding})
            if missing <= trailer:
                assert fetcher.get(url).content == PAGE
            else:
                with pytest.raises(NetworkError, match="cut short"):
                    fetcher.get(url)


def from_windows(kind, number, text):
    error = kind(errno.EINVAL, text)
    error.winerror = number
    return error


@pytest.mark.parametrize(
    ("cause", "reason"),
    [
        (from_windows(ConnectionRefusedError, 1225, "The remote computer…"), "connection refused"),
        (from_windows(OSError, 1231, "No such network."), "no such network"),
        (socket.gaierror(8, "nodename not known"), "nodename not known"),  # macOS's number
        (ExceptionGroup("", [ConnectionRefusedError(61, "failed")] * 2), "connection refused"),
    ],
)
def test_other_systems_errors_are_named(get, cause, reason):
    def fail(request):
        raise httpx.ConnectError("All connection attempts failed") from cause

    with pytest.raises(NetworkError) as caught:
        get("http://127.0.0.1/", {"transport": httpx.MockTransport(fail), **ONCE})
    assert caught.value.reason == reason
