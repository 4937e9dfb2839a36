import gzip
import zlib
from datetime import UTC, datetime
from itertools import pairwise

import brotli
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from warcio.capture_http import capture_http

from harvester import Extractors, Failure, extract_many
from harvester.plumbing.compression import zstd
from tests.batch.support import packed, reply_record, story_records, titles, warc_record
from tests.localsite import article_page

URL = "https://example.com/a"
PAGE = article_page("Story a").encode()
STORIES = story_records("abc")
TITLES = ["Story a", "Story b", "Story c"]


@pytest.fixture
def read(tmp_path):
    def read(content, name="crawl.warc", **options):
        (tmp_path / name).write_bytes(content)
        return list(extract_many([tmp_path / name], **{"workers": 0} | options))

    return read


def zstd_packed(records, *, dictionary=None):
    """A frame for each record, after the frame with the "plain" or "packed" dictionary."""
    shared, opening = None, b""
    if dictionary:
        shared = zstd().train_dict(story_records(range(40)), 2000)
        content = shared.dict_content
        content = zstd().compress(content) if dictionary == "packed" else content
        opening = b"\x5d\x2a\x4d\x18" + len(content).to_bytes(4, "little") + content
    options = {zstd().CompressionParameter.checksum_flag: True}
    return opening + b"".join(zstd().compress(each, None, options, shared) for each in records)


ZSTD_ARCHIVE = zstd_packed(STORIES, dictionary="packed")


def segments(name, *cuts):
    page = article_page(f"Story {name}").encode()
    block = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n" + page
    first, *rest = (block[a:b] for a, b in pairwise([0, *cuts, len(block)]))
    parts = [
        warc_record(URL, first, extra=f"WARC-Record-ID: <{name}>\r\nWARC-Segment-Number: 1\r\n")
    ]
    for number, part in enumerate(rest, 2):
        extra = f"WARC-Segment-Origin-ID: <{name}>\r\nWARC-Segment-Number: {number}\r\n"
        if number > len(cuts):
            extra += f"WARC-Segment-Total-Length: {len(block)}\r\n"
        parts.append(warc_record(URL, part, "continuation", extra))
    return parts


def chunked(body):
    return b"a\r\n%b\r\n%x\r\n%b\r\n0\r\n\r\n" % (body[:10], len(body) - 10, body[10:])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.warc", b"".join(STORIES)),
        ("a.warc.gz", packed(STORIES)),
        ("one-member.warc.gz", gzip.compress(b"".join(STORIES), mtime=0)),
        ("a.warc.zst", zstd_packed(STORIES)),
        ("dictionary.warc.zst", zstd_packed(STORIES, dictionary="plain")),
        ("packed-dictionary.zst", zstd_packed(STORIES, dictionary="packed")),
        ("misnamed.gz", packed(STORIES)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_pages_come_out_with_their_urls(read, name, content):
    results = read(content, name, workers=1)
    assert titles(results) == TITLES
    assert results[0].url == URL
    assert results[0].source.endswith(f"{name}#{URL}")


def test_an_archive_recorded_by_another_tool(site, tmp_path):
    import http.client

    with capture_http(str(tmp_path / "live.warc.gz")):
        connection = http.client.HTTPConnection(site.host, site.port)
        connection.request("GET", "/a")
        connection.getresponse().read()
        connection.close()
    assert titles(extract_many(tmp_path, workers=0)) == ["Story a"]


def test_only_web_pages_are_taken(read):
    results = read(
        warc_record("", b"software: test", "warcinfo")
        + warc_record(URL, b"GET /a HTTP/1.1\r\n\r\n", "request")
        + reply_record(URL, b"\x89PNG", content_type="image/png")
        + reply_record(URL, b"<html>Moved", "301 Moved")
        + reply_record("https://example.com/robots.txt", b"<html>None", "404 Not Found")
        + warc_record(URL, PAGE, "resource", "Content-Type: text/html\r\n")
        + reply_record(URL, PAGE, "503 Busy")
    )
    assert titles(results) == ["Story a", None]
    assert "HTTP 503" in str(results[1])


def test_the_charset_and_the_time_of_capture_are_used(read):
    page = article_page("Причал").replace('<meta charset="utf-8">', "").encode("koi8-r")
    record = reply_record(URL, page, content_type="text/html; charset=koi8-r")
    spy = Extractors(summary=lambda page, *others: page.fetched_at.isoformat())
    (article,) = read(record, extractors=spy)
    assert article.title == "Причал"
    assert datetime.fromisoformat(article.summary) == datetime(2024, 3, 6, 10, tzinfo=UTC)


@pytest.mark.parametrize(
    ("headers", "body"),
    [
        ("Content-Encoding: gzip\r\n", gzip.compress(PAGE)),
        ("Content-Encoding: deflate\r\n", zlib.compress(PAGE, wbits=-15)),
        ("Content-Encoding: br\r\n", brotli.compress(PAGE)),
        ("Transfer-Encoding: chunked\r\n", chunked(PAGE)),
        ("Transfer-Encoding: Chunked\r\nContent-Encoding: gzip\r\n", chunked(gzip.compress(PAGE))),
        (f"Content-Length: {len(PAGE)}\r\n", PAGE),
        ("Content-Encoding: zstd\r\n", zstd().compress(PAGE[:600]) + zstd().compress(PAGE[600:])),
        ("Content-Encoding: gzip\r\n", gzip.compress(PAGE[:600]) + gzip.compress(PAGE[600:])),
        ("Content-Encoding: gzip\r\n", gzip.compress(PAGE, 0)),
        ("Content-Encoding: gzip, br\r\n", brotli.compress(gzip.compress(PAGE))),
        ("Transfer-Encoding: chunked\r\n", chunked(PAGE)[:-2] + b"Expires: 0\r\n\r\n"),
    ],
    ids=[
        "gzip",
        "deflate",
        "br",
        "chunked",
        "both",
        "length",
        "zstd",
        "members",
        "stored",
        "layers",
        "trailer",
    ],
)
def test_a_reply_is_decoded_and_a_partial_one_fails(read, headers, body):
    bodies = [body, PAGE, body[:-40]]  # the second was decoded by the crawler
    content = b"".join(reply_record(URL, body, headers=headers) for body in bodies)
    results = read(content)
    assert titles(results) == ["Story a", "Story a", None]
    assert results[0].text == results[1].text


@pytest.mark.parametrize("coding", ["gzip", "deflate", "br", "zstd"])
@pytest.mark.parametrize(
    "body",
    [
        b"Notice: undefined index\n" + PAGE,
        b"<!-- %b -->" % (b"licence " * 400) + PAGE,
        b"\n" * 3000 + PAGE,
        PAGE[PAGE.index(b"<article") :],
        PAGE.decode().encode("utf-16"),
    ],
    ids=["notice", "comment", "blank", "fragment", "utf-16"],
)
def test_a_decoded_body_under_a_stale_header_is_read(read, coding, body):
    headers = f"Content-Encoding: {coding}\r\nTransfer-Encoding: chunked\r\nContent-Length: 9\r\n"
    assert titles(read(reply_record(URL, body, headers=headers))) == ["Story a"]


def test_interim_replies_are_passed_over(read):
    interim = b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n"
    final = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n" + PAGE
    assert titles(read(warc_record(URL, interim + final) + warc_record(URL, interim))) == [
        "Story a"
    ]


@settings(max_examples=30)
@given(cuts=st.lists(st.integers(1, len(PAGE)), min_size=1, max_size=4, unique=True).map(sorted))
def test_segments_are_joined_among_other_records(read, cuts):
    (first, *rest), other = segments("a", *cuts), segments("c", 500)
    results = read(b"".join([first, STORIES[1], other[0], *rest, other[1]]))
    assert titles(results) == ["Story b", "Story a", "Story c"]
    assert results[1].text == results[0].text


@pytest.mark.parametrize("cuts", [(20, 700), (600, 700)])
@pytest.mark.parametrize("missing", [1, 2])
def test_a_missing_segment_is_reported(read, cuts, missing):
    parts = segments("a", *cuts)
    del parts[missing]
    (failure,) = read(b"".join(parts))
    assert "segments" in str(failure)


@settings(max_examples=60)
@given(data=st.data())
def test_a_cut_or_damaged_zstd_archive_never_gives_a_wrong_article(read, data):
    content = bytearray(ZSTD_ARCHIVE)
    intact = read(content)
    position = data.draw(st.integers(1, len(content) - 1))
    if data.draw(st.booleans()):
        del content[position:]
    else:
        content[position] ^= 1
    articles = [each for each in read(content) if not isinstance(each, Failure)]
    assert articles == intact[: len(articles)]


def test_a_page_the_crawler_truncated_fails(read):
    (failure,) = read(reply_record(URL, PAGE, extra="WARC-Truncated: length\r\n"))
    assert "only a part" in str(failure)


def test_a_bomb_is_refused(read):
    bomb = gzip.compress(b" " * 33_000_000, 1)
    (failure,) = read(reply_record(URL, bomb, headers="Content-Encoding: gzip\r\n"))
    assert "limit" in str(failure)


@pytest.mark.parametrize("parts", [STORIES, [packed([story]) for story in STORIES]])
@settings(max_examples=60)
@given(data=st.data())
def test_a_cut_anywhere_in_a_record_is_reported(read, parts, data):
    whole = data.draw(st.integers(0, 2))
    cut = data.draw(st.integers(1, len(parts[whole]) - 5))
    *articles, last = read(b"".join(parts[:whole]) + parts[whole][:cut])
    assert isinstance(last, Failure)
    assert titles(articles) in (TITLES[:whole], TITLES[: whole + 1])


@settings(max_examples=60)
@given(position=st.integers(10, len(packed(STORIES[1:2])) - 1))
def test_a_flipped_bit_never_gives_a_wrong_article(read, position):
    intact = read(packed(STORIES))
    content = bytearray(packed(STORIES))
    content[len(packed(STORIES[:1])) + position] ^= 1
    *articles, last = read(content)
    assert isinstance(last, Failure)
    assert articles in ([], intact[:1], intact[:2])


@pytest.mark.parametrize("content", [b"", b"plain text\n", PAGE])
def test_a_file_that_is_no_archive_fails(read, content):
    assert titles(read(content)) == [None]
