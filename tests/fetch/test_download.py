import gzip
import pickle
import socket
import ssl
import tracemalloc
import zlib
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harvester.errors import HarvesterError, InputError, NotHTMLError
from harvester.fetch import (
    Fetcher,
    FetchError,
    FetchTimeoutError,
    HTTPStatusError,
    InvalidURLError,
    NetworkError,
    RedirectError,
    TooLargeError,
)
from tests.fetch.helpers import in_turn, redirect, resolver
from tests.localsite import LocalSite, Reply, article_page

PAGE = article_page().encode()
ONCE = {"retries": 0}


def test_a_response_holds_what_extraction_needs(site, get):
    before = datetime.now(UTC)
    response = pickle.loads(pickle.dumps(get(site.add("/a", PAGE, headers={"ETag": '"1"'}))))
    assert (response.url, response.status, response.content) == (site.url("/a"), 200, PAGE)
    assert response.content_type == "text/html; charset=utf-8"
    assert response.headers["ETAG"] == '"1"'
    assert before <= response.fetched_at <= datetime.now(UTC)


def test_user_agent_is_honest_and_settable(site, get):
    url = site.add("/a", PAGE)
    get(url)
    get(url, {"user_agent": "Desk/2", "headers": {"Accept-Language": "ko"}}, headers={"X-A": "é"})
    default, chosen = (request.headers for request in site.requests)
    assert default["User-Agent"].startswith("harvester/")
    assert (chosen["User-Agent"], chosen["Accept-Language"]) == ("Desk/2", "ko")
    assert chosen["X-A"].encode("latin-1").decode() == "é"


def test_urls_are_sent_as_a_browser_would(site, get):
    site.fallback = Reply(PAGE)
    get(f" {site.url('/x/../뉴스 1?q=a|b#top')}\n")
    assert site.requests[0].path == "/%EB%89%B4%EC%8A%A4%201?q=a|b"


def test_304_is_a_result_only_when_asked_for(site, get):
    url = site.add("/a", status=304)
    assert get(url, headers={"If-None-Match": '"1"'}).not_modified
    with pytest.raises(HTTPStatusError):
        get(url)


def test_404_is_a_typed_error_that_is_not_retried(site, get):
    with pytest.raises(HTTPStatusError, match="404 Not Found") as caught:
        get(site.url("/gone"))
    copy = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(copy, HarvesterError)
    assert (copy.url, copy.status, copy.transient) == (site.url("/gone"), 404, False)
    assert str(copy) == str(caught.value)
    assert len(site.requests) == 1


def test_network_errors_name_their_cause(get):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(NetworkError, match="connection refused"):
            get(f"http://127.0.0.1:{unused.getsockname()[1]}/", ONCE)
    with pytest.raises(NetworkError, match=r"cannot find the host nowhere\.test"):
        get("http://nowhere.test/", ONCE | {"resolver": resolver()})


@pytest.mark.parametrize("url", ["file:///etc/hostname", "http://", "http://[::1", "story.html"])
def test_only_web_urls_are_fetched(url, get):
    with pytest.raises(InvalidURLError):
        get(url)


def test_a_pdf_is_refused_before_it_is_read(site, get):
    def endless():
        yield b"%PDF-"
        site.closing.wait(60)

    url = site.add("/a.pdf", endless(), content_type="application/pdf")
    with pytest.raises(NotHTMLError, match=r"a\.pdf: .*application/pdf"):
        get(url, html_only=True)


def test_a_body_cut_short_is_an_error(site, get):
    url = site.add("/a", iter([PAGE[:200]]), headers={"Content-Length": len(PAGE)})
    with pytest.raises(NetworkError):
        get(url, ONCE)


@pytest.mark.parametrize(
    "options",
    [
        {"timeout": 0},
        {"timeout": None},
        {"max_bytes": -1},
        {"retries": -1},
        {"proxy": "ftp://127.0.0.1"},
        {"proxy": True},
        {"client": object()},
        {"headers": {"Bad Name": "x"}},
        {"user_agent": "a\r\nX-Injected: 1"},
    ],
)
def test_bad_options_are_refused_at_once(options):
    with pytest.raises(InputError):
        Fetcher(**options)


class TestRedirects:
    @pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
    def test_followed(self, site, get, status):
        site.routes["/old/x"] = redirect("../new", status)
        assert site.add("/new", PAGE) == get(site.url("/old/x")).url

    def test_raw_bytes_in_location_are_kept(self, site, get):
        site.routes["/old"] = redirect("/뉴".encode("euc-kr").decode("latin-1"))
        assert site.add("/%B4%BA", PAGE) == get(site.url("/old")).url

    def test_a_loop_ends(self, site, get):
        site.fallback = redirect("/again")
        with pytest.raises(RedirectError, match="more than 10"):
            get(site.url())

    def test_other_schemes_are_refused(self, site, get):
        site.fallback = redirect("file:///etc/hostname")
        with pytest.raises(RedirectError, match="file:"):
            get(site.url())

    def test_an_error_names_both_ends(self, site, get):
        site.routes["/old"] = redirect("/gone")
        with pytest.raises(HTTPStatusError, match=r"/gone: HTTP 404.*redirected from .*/old"):
            get(site.url("/old"))

    def test_a_cookie_lasts_for_one_download(self, site):
        ask = redirect("/a", **{"Set-Cookie": "seen=1"})
        site.routes["/a"] = lambda r: Reply(PAGE) if "seen=1" in r.headers["Cookie"] else ask
        with Fetcher(headers={"Cookie": "mine=1"}) as fetcher:
            assert fetcher.get(site.url("/a")).content == fetcher.get(site.url("/a")).content
        assert [r.headers["Cookie"] for r in site.requests] == ["mine=1", "mine=1; seen=1"] * 2

    @pytest.mark.parametrize(
        "head, lands_on",
        [
            ('<meta http-equiv="refresh" content="0; url=/new?a=1&amp;b=2">', "/new?a=1&b=2"),
            ("<META CONTENT=\"3;URL='new'\" HTTP-EQUIV=Refresh>", "/new"),
            ('<meta http-equiv="refresh" content="600; url=/new">', "/a"),
            ('<meta http-equiv="refresh" content="0">', "/a"),
            ('<meta http-equiv="refresh" content="1; url=/a#again">', "/a"),
            ('<meta http-equiv="refresh" content="0; url=javascript:go()">', "/a"),
            ('<noscript><meta http-equiv="refresh" content="0; url=/new"></noscript>', "/a"),
            ('<!-- <meta http-equiv="refresh" content="0; url=/new"> -->', "/a"),
        ],
    )
    def test_meta_refresh(self, site, get, head, lands_on):
        site.add("/new", PAGE)
        assert get(site.add("/a", article_page(head=head))).url == site.url(lands_on)


class TestCompression:
    @pytest.mark.parametrize(
        "coding, packed",
        [
            ("gzip", gzip.compress(PAGE)),
            ("GZIP", gzip.compress(PAGE[:99]) + gzip.compress(PAGE[99:]) + b"\0\0"),
            ("deflate", zlib.compress(PAGE)),
            ("deflate", zlib.compress(PAGE, wbits=-15)),
            ("gzip, gzip", gzip.compress(gzip.compress(PAGE))),
            ("utf-8", PAGE),
        ],
        ids=["gzip", "members", "zlib", "bare", "twice", "mislabelled"],
    )
    def test_unpacked(self, site, get, coding, packed):
        assert get(site.add("/a", packed, headers={"Content-Encoding": coding})).content == PAGE

    @pytest.mark.parametrize(
        "coding, packed, cause",
        [
            ("gzip", gzip.compress(PAGE)[:-40], "cut short"),
            ("gzip", PAGE, "damaged"),
            ("br", b"\x1b\x03", "cut short"),
            ("compress", b"\x1f\x9d", "not asked for"),
        ],
        ids=["short", "damaged", "brotli", "unknown"],
    )
    def test_never_half_read(self, site, get, coding, packed, cause):
        with pytest.raises(FetchError, match=cause):
            get(site.add("/a", packed, headers={"Content-Encoding": coding}), ONCE)

    def test_the_cap_is_exact_however_the_content_is_packed(self):
        with LocalSite() as site, Fetcher() as fetcher:

            @given(st.lists(st.tuples(st.binary(min_size=2), st.integers(1, 3000)), min_size=1))
            def check(runs):
                members = [piece * count for piece, count in runs]
                content, packed = b"".join(members), b"".join(map(gzip.compress, members))
                url = site.add("/a", packed, headers={"Content-Encoding": "gzip"})
                assert fetcher.get(url, max_bytes=max(len(content), len(packed))).content == content
                with pytest.raises(TooLargeError):
                    fetcher.get(url, max_bytes=len(content) - 1)

            check()

    def test_a_bomb_is_not_unpacked(self, site, get):
        bomb = gzip.compress(gzip.compress(bytes(60_000_000), 1))
        url = site.add("/a", bomb, headers={"Content-Encoding": "gzip, gzip"})
        get(site.add("/warm", PAGE))
        tracemalloc.start()
        try:
            with pytest.raises(TooLargeError, match="1,000,000 bytes"):
                get(url, {"max_bytes": 1_000_000})
            assert tracemalloc.get_traced_memory()[1] < 10_000_000
        finally:
            tracemalloc.stop()

    def test_a_stream_of_unknown_length_is_capped(self, site, get):
        with pytest.raises(TooLargeError):
            get(site.add("/a", (bytes(10_000) for _ in range(1000))), {"max_bytes": 50_000})


class TestDeadline:
    def test_a_dripping_server_ends(self, site, get):
        def drip():
            while not site.closing.wait(0.02):
                yield b" "

        with pytest.raises(FetchTimeoutError, match=r"/a: timed out after 0\.4 s"):
            get(site.add("/a", drip()), {"timeout": 0.4})

    def test_redirects_share_it(self, site, get):
        site.fallback = lambda request: site.closing.wait(0.2) or redirect("/again")
        with pytest.raises(FetchTimeoutError):
            get(site.url(), {"timeout": 0.5})

    def test_it_covers_the_name_lookup(self, site, get):
        stuck = {"timeout": 0.2, "resolver": lambda host: site.closing.wait(60) and []}
        with pytest.raises(FetchTimeoutError):
            get("http://slow.test/", stuck)


class TestRetries:
    def test_a_passing_failure_is_retried(self, site, get):
        site.routes["/a"] = in_turn(None, Reply(PAGE))
        assert get(site.url("/a")).content == PAGE

    def test_they_are_bounded(self, site, get):
        with pytest.raises(HTTPStatusError) as caught:
            get(site.add("/a", status=503, headers={"Retry-After": 0}), {"retries": 3})
        assert caught.value.transient
        assert len(site.requests) == 4

    def test_retry_after_is_waited_for(self, site, get):
        site.routes["/a"] = in_turn(Reply(status=429, headers={"Retry-After": 1}), Reply(PAGE))
        get(site.url("/a"))
        assert site.requests[1].at - site.requests[0].at >= 1

    @pytest.mark.parametrize("as_date", [False, True])
    def test_retry_after_past_the_deadline_is_handed_to_the_caller(self, site, get, as_date):
        later = format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True)
        with pytest.raises(HTTPStatusError) as caught:
            get(site.add("/a", status=429, headers={"Retry-After": later if as_date else 3600}))
        assert caught.value.retry_after == pytest.approx(3600, abs=60)
        assert len(site.requests) == 1


class TestTLS:
    @pytest.fixture
    def secure(self, tmp_path):
        trustme = pytest.importorskip("trustme")
        authority = trustme.CA()
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert("news.test").configure_cert(context)
        authority.cert_pem.write_to_path(tmp_path / "ca.pem")
        with LocalSite(ssl_context=context) as site:
            site.add("/a", PAGE)
            yield site

    def test_the_certificate_is_checked_against_the_name(self, secure, get, tmp_path):
        options = {
            "resolver": resolver(news="127.0.0.1", impostor="127.0.0.1"),
            "ssl_context": ssl.create_default_context(cafile=tmp_path / "ca.pem"),
        }
        assert get(f"https://news.test:{secure.port}/a", options).content == PAGE
        assert secure.requests[0].headers["Host"] == f"news.test:{secure.port}"
        with pytest.raises(NetworkError, match="bad TLS certificate: Hostname mismatch") as caught:
            get(f"https://impostor.test:{secure.port}/a", options)
        assert not caught.value.transient

    def test_authorities_come_from_the_environment(self, secure, get, tmp_path, monkeypatch):
        url, options = (
            f"https://news.test:{secure.port}/a",
            {"resolver": resolver(news="127.0.0.1")},
        )
        with pytest.raises(NetworkError, match="bad TLS certificate"):
            get(url, options)
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        assert get(url, options).content == PAGE
