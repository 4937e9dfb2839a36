import asyncio
import gzip
import subprocess
import sys
import threading
from datetime import date

import lxml.html
import pytest

import harvester
from harvester.fetch import FetchError, HTTPStatusError
from harvester.page.parsing import MAX_BYTES
from tests.localsite import PARAGRAPHS, article_page

PAGE = article_page()
TEXT = "\n\n".join(PARAGRAPHS)


@pytest.fixture(params=["extract", "aextract"])
def extract(request):
    if request.param == "extract":
        return harvester.extract
    return lambda *args, **options: asyncio.run(harvester.aextract(*args, **options))


def test_every_kind_of_source_gives_the_same_article(extract, site, tmp_path):
    (tmp_path / "a.html").write_text(PAGE)
    (tmp_path / "a.html.gz").write_bytes(gzip.compress(PAGE.encode()))
    tree = lxml.html.document_fromstring(PAGE)
    url = site.add("/a", PAGE)
    article = extract(f" {url}\n")
    assert (article.url, article.title, article.text) == (url, "Northern quay to reopen", TEXT)
    assert article.published == date(2024, 3, 5)
    for source in (PAGE, PAGE.encode(), tree, tree.getroottree(), *tmp_path.iterdir()):
        assert extract(source, url=url) == article
    assert len(site.requests) == 1


def test_the_download_supplies_the_encoding_and_the_final_url(extract, site):
    page = article_page("북항 부두 재개장").replace('<meta charset="utf-8">', "").encode("euc-kr")
    final = site.add("/a", page, content_type="text/html; charset=euc-kr")
    article = extract(site.add("/old", status=301, headers={"Location": final}))
    assert (article.title, article.url) == ("북항 부두 재개장", final)


def test_options_reach_a_downloaded_page(extract, site):
    assert extract(site.add("/a", PAGE), selectors={"body": "//p[2]"}).text == PARAGRAPHS[1]


def test_a_bad_option_costs_no_download(extract, site):
    for options in ({"selectors": {"body": "p["}}, {"timezone": "Nowhere/Town"}):
        with pytest.raises(harvester.InputError):
            extract(site.url(), **options)
    assert not site.requests


def test_a_str_is_never_a_file_nor_a_guessed_url(extract, tmp_path):
    (tmp_path / "page.html").write_text(PAGE)
    for text in ("example.com/a", str(tmp_path / "page.html")):
        with pytest.raises(harvester.InputError, match=r"https://.*pathlib\.Path"):
            extract(text)


def test_nothing_is_downloaded_when_url_is_given_or_markup_follows(extract, site):
    with pytest.raises(harvester.InputError, match="two URLs"):
        extract(site.url(), url=site.url())
    assert PARAGRAPHS[0] in extract(f"{site.url()} {PAGE}").text
    with pytest.raises(harvester.InputError, match="render"):
        extract(PAGE, render=True)
    assert not site.requests


@pytest.mark.parametrize("source", ["", b"", None, 7, ["<p>a</p>"]])
def test_other_things_are_refused(extract, source):
    with pytest.raises(harvester.InputError):
        extract(source)


def test_bad_files_are_named(extract, tmp_path):
    (tmp_path / "short.gz").write_bytes(gzip.compress(PAGE.encode())[:-30])
    (tmp_path / "bomb.gz").write_bytes(gzip.compress(bytes(MAX_BYTES + 1), 1))
    for path in (tmp_path, tmp_path / "missing.html", tmp_path / "short.gz"):
        with pytest.raises(harvester.InputError, match=f"cannot read .*{path.name}"):
            extract(path)
    with pytest.raises(harvester.LimitError, match=r"bomb\.gz"):
        extract(tmp_path / "bomb.gz")


@pytest.mark.parametrize(
    "body, content_type",
    [
        (b"%PDF-1.7 ...", "application/pdf"),
        (b"%PDF-1.7 ...", "text/html"),
        (b"", "text/html"),
        (b"User-agent: *\nDisallow:\n", "text/plain"),
        (b"p { color: red }", "text/css"),
        (b"<?xml version='1.0'?><rss><channel/></rss>", "application/rss+xml"),
    ],
)
def test_a_reply_that_is_no_page_is_an_error_with_its_url(extract, site, body, content_type):
    url = site.add("/a", body, content_type=content_type)
    with pytest.raises(harvester.NotHTMLError, match=url) as caught:
        extract(url)
    assert isinstance(caught.value, FetchError)


@pytest.mark.parametrize("content_type", [None, "text/plain", "application/octet-stream"])
def test_a_mislabelled_page_is_still_read(extract, site, content_type):
    assert extract(site.add("/a", PAGE, content_type=content_type)).text == TEXT


def test_an_error_page_is_never_an_article(extract, site):
    with pytest.raises(HTTPStatusError):
        extract(site.add("/a", PAGE, status=404))


def test_credentials_stay_out_of_the_article(extract, site):
    url = site.add("/a", article_page(head='<link rel="canonical" href="/a">'))
    secret = url.replace("://", "://ann:s3cret@")
    for article in (extract(secret), extract(PAGE, url=secret)):
        assert article.url == url
        assert "s3cret" not in repr(article.to_dict())


def test_each_function_uses_its_own_kind_of_fetcher(site):
    url = site.add("/a", PAGE)

    async def main():
        async with harvester.AsyncFetcher(user_agent="async") as awaited:
            with harvester.Fetcher(user_agent="blocking") as blocking:
                assert harvester.extract(url, fetcher=blocking).text == TEXT
                assert (await harvester.aextract(url, fetcher=awaited)).text == TEXT
                with pytest.raises(harvester.InputError, match="goes with aextract"):
                    harvester.extract(url, fetcher=awaited)
                with pytest.raises(harvester.InputError, match="goes with extract"):
                    await harvester.aextract(url, fetcher=blocking)

    asyncio.run(main())
    assert [request.headers["User-Agent"] for request in site.requests] == ["blocking", "async"]


def test_aextract_leaves_the_loop_free_while_it_extracts(site):
    async def main(source):
        loop, answered = asyncio.get_running_loop(), threading.Event()

        def title(*args):
            loop.call_soon_threadsafe(answered.set)
            return "free" if answered.wait(20) else "blocked"

        return await harvester.aextract(source, extractors=harvester.Extractors(title=title))

    for source in (PAGE, site.add("/a", PAGE)):
        assert asyncio.run(main(source)).title == "free"


def test_markup_is_extracted_without_the_network_libraries():
    script = (
        f"import sys, harvester; harvester.extract({PAGE!r}); import harvester.fetch;"
        "print(*{'httpx', 'asyncio', 'protego', 'playwright'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.stdout.strip(), done.stderr) == ("", "")
