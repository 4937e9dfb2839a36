import json
import subprocess
import sys
from pathlib import Path

import pytest

import harvester
from tests.fetch.helpers import redirect
from tests.localsite import PARAGRAPHS, article_page

http = pytest.importorskip("scrapy.http")

from harvester.scrapy import ArticleSpider, article_item, extract_response  # noqa: E402

SPIDER = Path(__file__).parents[2] / "examples" / "scrapy_spider.py"
URL = "https://news.test/a"


def links(*paths):
    items = (f'<li><a href="{path}">Read the story at {path} in full</a></li>' for path in paths)
    return f"<ul>{''.join(items)}</ul>"


def story(title, *paths):
    return article_page(title).replace("</body>", f"<nav>{links(*paths)}</nav></body>")


def crawl(url, tmp_path, depth):
    output = tmp_path / "articles.jsonl"
    command = [sys.executable, "-m", "scrapy", "runspider", SPIDER, "-O", output]
    command += ["-a", f"url={url}", "-a", f"depth={depth}", "-s", "DOWNLOAD_DELAY=0"]
    command += ["-s", "TELNETCONSOLE_ENABLED=0", "-s", "REMOTE_CONTROL_ENABLED=0"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=150)
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr
    return [json.loads(line) for line in output.read_text("utf-8").splitlines()], done.stderr


def test_a_real_crawl_yields_each_article_within_the_depth(site, other, tmp_path):
    site.add("/robots.txt", "User-agent: harvester\nDisallow: /secret")
    paths = ["/1", "/1?utm_source=home", "/secret", "/gone", "/report", "/away", other.url("/x")]
    site.add("/", f"<title>Front page</title>{links(*paths)}")
    site.add("/1", story("북항 부두 재개장", "/2", "/"))
    site.add("/2", story("Two links away", "/3"))
    site.add("/3", story("Three links away"))
    site.add("/secret", story("Forbidden"))
    site.add("/report", b"%PDF-1.7", content_type="application/pdf")
    site.routes["/away"] = redirect(other.url("/y"))

    items, log = crawl(site.url().replace("://", "://ann:s3cret@"), tmp_path, depth=2)

    assert sorted(item["title"] for item in items) == ["Two links away", "북항 부두 재개장"]
    assert {(item["published"], item["text"]) for item in items} == {
        ("2024-03-05", "\n\n".join(PARAGRAPHS))
    }
    assert not site.hits("/3") + site.hits("/secret") + other.requests
    assert site.hits("/2")[0].headers["Authorization"].startswith("Basic ")
    assert "s3cret" not in log + repr(items)


def test_a_crawl_that_cannot_start_says_why(site, tmp_path):
    site.add("/robots.txt", "User-agent: *\nDisallow: /")
    items, log = crawl(site.url(), tmp_path, depth=0)
    assert not items
    assert f"ERROR: Cannot start from {site.url()}: Forbidden by robots.txt" in log


def test_an_item_is_what_extract_gives():
    page = article_page("북항 부두 재개장").replace("utf-8", "euc-kr")
    expected = harvester.extract(page, url=URL).to_dict()
    assert article_item(http.HtmlResponse(URL, body=page.encode("euc-kr"))) == expected
    assert article_item(http.HtmlResponse(URL, body=page, encoding="utf-8")) == expected


def test_options_and_fields_are_passed_on():
    response = http.HtmlResponse(URL, body=article_page(), encoding="utf-8")
    item = article_item(response, fields=["text"], selectors={"body": "//p[2]"})
    assert item == {"text": PARAGRAPHS[1]}


def test_a_cached_page_keeps_its_own_day():
    page = "<h1>Quay to reopen</h1><time>2 hours ago</time>" + f"<p>{PARAGRAPHS[0]}</p>"
    headers = {"Date": "Tue, 05 Mar 2024 15:00:00 GMT"}
    response = http.HtmlResponse(
        URL, body=page, encoding="utf-8", headers=headers, flags=["cached"]
    )
    own_day = harvester.Extractors(date=lambda page, *rest: page.fetched_at.date())
    assert str(extract_response(response, extractors=own_day).published) == "2024-03-05"


def test_a_response_that_is_no_page_is_an_error():
    with pytest.raises(harvester.NotHTMLError):
        article_item(http.Response(URL, body=b"%PDF-1.7"))
    with pytest.raises(harvester.NotHTMLError, match="text/plain"):
        article_item(http.TextResponse(URL, body=b"Notes", headers={"Content-Type": "text/plain"}))


@pytest.mark.parametrize(
    "arguments",
    [{}, {"url": "news.test"}, {"url": URL, "depth": "-1"}, {"url": URL, "fields": "title,txet"}],
)
def test_wrong_arguments_stop_the_crawl(arguments):
    with pytest.raises(harvester.InputError):
        ArticleSpider(**arguments)
