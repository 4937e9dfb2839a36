"""Oversized, broken and random pages give an article whole, or an error that names the cause."""

import gzip
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import harvester
from tests.core.pages import LAST, LEAD, MIDDLE, page

PAGES = [path.read_bytes() for path in sorted(Path(__file__).parents[1].glob("fixtures/*.html"))]
ATTRIBUTES = " ".join(f'data-{n}="{n}"' for n in range(60_000))
SURVIVED = {
    "deep": lambda: page().replace("<main>", "<div>" * 1990),
    "unclosed-inline": lambda: page("<font>" * 1500),
    "nested-lists": lambda: page("<ul><li>Item" * 500 + "</ul>" * 500),
    "long-script": lambda: page(head=f"<script>{'1,' * 6_000_000}</script>"),
    "long-paragraph": lambda: page(f"<p>{'It was a long night. ' * 550_000}</p>"),
    "many-paragraphs": lambda: page("".join(f"<p>{MIDDLE} {n}.</p>" for n in range(5000))),
    "many-attributes": lambda: page(top=f"<div {ATTRIBUTES}>Menu</div>"),
    "after-the-end": lambda: "<html><body><p>Loading</p></body></html>" + page(),
    "control-characters": lambda: page("<p>It \0 was \x01\x1b a &#xD800; \ud800 night.</p>"),
    "invalid-bytes": lambda: page("<p>It was @@ a night.</p>").encode().replace(b"@@", b"\xff\xc3"),
    "utf-16": lambda: page().encode("utf-16"),
    "utf-8-with-bom": lambda: page().encode("utf-8-sig"),
}
REFUSED = {
    "empty": lambda: b"",
    "is empty": lambda: " \n",
    "PDF is damaged": lambda: b"%PDF-1.7\n1 0 obj",
    "PNG image": lambda: b"\x89PNG\r\n\x1a\n\0\0",
    "JPEG image": lambda: b"\xff\xd8\xff\xe0\0\x10JFIF",
    "gzip": lambda: gzip.compress(b"<p>x"),
    "JSON": lambda: b'{"title": "<p>x</p>"}',
    "a feed": lambda: b'<?xml version="1.0"?>\n<rss version="2.0"><channel/></rss>',
    "binary": lambda: bytes(range(256)) * 4,
    "32 MB": lambda: b"<p>" + b"x" * 32_000_000,
    "2,000 levels": lambda: page("<div>" * 50_000),
    "300,000 elements": lambda: page("<p>x" * 300_001),
}


@pytest.mark.parametrize("name", SURVIVED)
def test_nothing_is_lost(name):
    article = harvester.extract(SURVIVED[name]())
    for output in (article.text, article.markdown, article.html):
        assert all(paragraph in output for paragraph in (LEAD, MIDDLE, LAST))
        assert "\0" not in output


@pytest.mark.parametrize("cause", REFUSED)
def test_refusals_name_their_cause(cause):
    with pytest.raises(harvester.InputError, match=cause):
        harvester.extract(REFUSED[cause]())


TAGS = "p div h1 h2 a ul ol li table tr td pre br img nav footer article sup span title html script"
FRAGMENTS = [
    *(f"<{tag}>" for tag in TAGS.split()),
    *(f"</{tag}>" for tag in TAGS.split()),
    *("<a href=/s>", "<a href=http://[>", "<img src=a.jpg>", "<div hidden>", "<span hidden>"),
    *("<div class=comment>", "<td rowspan=9 colspan=0>", "<time datetime=2024-02-30>", "<!--"),
    *(LEAD, MIDDLE, "Read also:", "By A. Name", "5 May 2024", "1", " ", "\u200b", "\xad", "\x01"),
]
SOUP = st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join).map(str.encode)
SPLICED = st.builds(
    lambda html, start, length, patch: html[:start] + patch + html[start + length :],
    st.sampled_from(PAGES),
    st.integers(0, 2000),
    st.integers(0, 200),
    SOUP | st.binary(max_size=8),
)


@settings(max_examples=600)
@given(st.binary() | SOUP | SPLICED, st.sampled_from([None, {"body": "body"}, {"remove": "div"}]))
def test_any_bytes_give_an_article_or_our_error(data, selectors):
    try:
        article = harvester.extract(data, selectors=selectors)
    except harvester.HarvesterError:
        return
    assert article.to_dict() == harvester.extract(data, selectors=selectors).to_dict()


def test_eight_threads_get_the_same_results():
    def read(html):
        return harvester.extract(html).to_dict()

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(read, PAGES * 8)) == list(map(read, PAGES)) * 8
