"""Against a stand-in that follows the index's documented API."""

import json
from urllib.parse import parse_qsl, urlsplit

import pytest

from harvester import HarvesterError
from harvester.batch.common_crawl import list_urls
from tests.localsite import Reply


def capture(path, status="200", mime="text/html"):
    url = f"https://example.com/{path}"
    return json.dumps(
        {"urlkey": f"com,example)/{path}", "url": url, "status": status, "mime": mime}
    )


def query(request):
    return dict(parse_qsl(urlsplit(request.path).query))


@pytest.fixture
def index(site):
    site.pages = [
        [capture("a"), capture("a"), capture("a.pdf", mime="application/pdf"), capture("b")],
        [capture("b"), capture("c", status="301"), capture("d")],
    ]

    def answer(request):
        asked = query(request)
        if not asked["url"].startswith("example.com"):
            return Reply('{"message": "No Captures found"}', 404)
        if "showNumPages" in asked:
            return Reply(json.dumps({"pages": len(site.pages), "pageSize": 5}))
        return Reply("\n".join(site.pages[int(asked["page"])]), content_type="text/x-ndjson")

    site.add("/collinfo.json", json.dumps([{"id": "CC-NEW"}, {"id": "CC-OLD"}]))
    site.routes["/CC-NEW-index"] = site.routes["/CC-OLD-index"] = answer
    return site


def test_each_page_is_listed_once_even_if_the_index_is_busy(index):
    answer = index.routes["/CC-NEW-index"]
    busy = [Reply("Slow down", 503, {"Retry-After": "0"})]
    index.routes["/CC-NEW-index"] = lambda request: busy.pop() if busy else answer(request)
    urls = list(list_urls("Example.com", index_url=index.url()))
    assert urls == [f"https://example.com/{path}" for path in "abd"]
    assert query(index.requests[-1])["matchType"] == "domain"


def test_a_section_of_an_older_crawl(index):
    next(list_urls("https://example.com/a&b/", crawl="CC-OLD", index_url=index.url()))
    assert index.requests[-1].path.startswith("/CC-OLD-index")
    asked = query(index.requests[-1])
    assert (asked["url"], asked["matchType"]) == ("example.com/a&b/", "prefix")


def test_no_captures(index):
    assert list(list_urls("example.org", index_url=index.url())) == []


@pytest.mark.parametrize(
    ("domain", "crawl", "cause"),
    [
        ("not a domain", None, "not a domain"),
        ("example.com", "CC-NONE", "newest is CC-NEW"),
        ("example.com", None, "cut short"),
    ],
)
def test_errors_name_their_cause(index, domain, crawl, cause):
    index.pages[1][-1] = capture("d")[:20]
    with pytest.raises(HarvesterError, match=cause):
        list(list_urls(domain, crawl=crawl, index_url=index.url()))
