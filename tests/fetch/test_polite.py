import asyncio
from itertools import pairwise

import pytest

from harvester.fetch import (
    AddressError,
    AsyncFetcher,
    PoliteFetcher,
    Response,
    RobotsError,
    RobotsUnreachableError,
)
from tests.fetch.helpers import in_turn, redirect
from tests.localsite import Reply


@pytest.fixture(autouse=True)
def _any_page(site):
    site.fallback = Reply("page")


def run(use, *, delay=0, robots=True, **options):
    async def main():
        async with AsyncFetcher(**{"retries": 0} | options) as fetcher:
            return await use(PoliteFetcher(fetcher, delay=delay, robots=robots))

    return asyncio.run(main())


def fetch_all(urls, **options):
    return run(
        lambda polite: asyncio.gather(*map(polite.get, urls), return_exceptions=True), **options
    )


def serve_robots(site, text, **reply):
    site.add("/robots.txt", text, content_type="text/plain", **reply)


def gaps(requests):
    return [later.at - earlier.at for earlier, later in pairwise(requests)]


@pytest.mark.parametrize(
    "robots, outcome",
    [
        ("User-agent: *\nDisallow: /a", RobotsError),
        ("\ufeffUser-agent: *\r\nDisallow: /a", RobotsError),
        ("User-agent: *\rDisallow: /*?id=", RobotsError),
        ("User-agent: *\nDisallow: /\nAllow: /a", Response),
        ("User-agent: *\nDisallow: /\n\nUser-agent: Harvester\nDisallow:", Response),
        ("User-agent: x\nUser-agent: harvester/2 # us\nDisallow: /\nUser-agent: *", RobotsError),
        ("User-agent: Harvest\nDisallow: /\n\nUser-agent: *\nDisallow: /b", Response),
        ("<html><body>No such page</body></html>", Response),
        ("User-agent: *\nDisallow: /a\n" + "# filler\n" * 70_000, RobotsError),
        ("User-agent: *\nCrawl-delay: inf", Response),
    ],
    ids=range(10),
)
def test_rules(site, robots, outcome):
    serve_robots(site, robots)
    assert isinstance(fetch_all([site.url("/a?id=1")])[0], outcome)
    assert bool(site.hits("/a?id=1")) == (outcome is Response)


@pytest.mark.parametrize(
    "reply, outcome",
    [
        (Reply(status=404), Response),
        (Reply(status=403), Response),
        (redirect("/robots.txt"), Response),
        (Reply(status=500), RobotsUnreachableError),
        (lambda request: None, RobotsUnreachableError),
    ],
)
def test_without_rules(site, reply, outcome):
    site.routes["/robots.txt"] = reply
    assert isinstance(fetch_all([site.url("/a")])[0], outcome)


def test_rules_are_read_once_through_redirects_and_for_our_own_name(site):
    site.routes["/robots.txt"] = redirect("/moved.txt")
    site.add("/moved.txt", "User-agent: deskbot\nDisallow: /1")
    urls = [site.url(f"/{number}") for number in range(3)]
    results = fetch_all(urls, user_agent="Mozilla/5.0 (compatible; DeskBot/1.0)")
    assert [type(result) for result in results] == [Response, RobotsError, Response]
    assert len(site.hits("/moved.txt")) == 1


@pytest.mark.parametrize(
    "user_agent",
    [
        "DeskBot",
        "deskbot/2.1 (news; like Googlebot; +https://example.com/bot) python/3.12",
        "Mozilla/5.0 (compatible; DeskBot/1.0; +https://example.com/bot)",
        "Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko); compatible; DeskBot/1.0",
        "Mozilla/5.0 (X11; Linux) AppleWebKit/537.36 Chrome/126.0 Safari/537.36 DeskBot/1.0",
    ],
)
def test_only_the_product_token_picks_the_rules(site, user_agent):
    words = ["news", "Googlebot", "bot", "python", "Mozilla", "compatible", "Chrome", "Linux"]
    others = "".join(f"User-agent: {word}\nDisallow: /2\n\n" for word in words)
    for ours in ("deskbot", "*"):
        serve_robots(site, f"{others}User-agent: {ours}\nDisallow: /1")
        results = fetch_all([site.url("/1"), site.url("/2")], user_agent=user_agent)
        assert [type(result) for result in results] == [RobotsError, Response]


def test_a_site_that_comes_back_is_noticed(site):
    site.routes["/robots.txt"] = in_turn(Reply(status=503), Reply(status=404))

    async def keep_trying(polite):
        while True:
            try:
                return await polite.get(site.url("/a"))
            except RobotsUnreachableError as error:
                assert error.transient
                await asyncio.sleep(0.05)

    assert run(keep_trying).content == b"page"
    assert len(site.hits("/robots.txt")) == 2


def test_a_redirect_is_held_to_its_targets_rules(site, neighbour):
    site.routes["/a"] = redirect(neighbour.url("/secret"))
    serve_robots(neighbour, "User-agent: *\nDisallow: /secret")
    assert isinstance(fetch_all([site.url("/a")])[0], RobotsError)
    assert not neighbour.hits("/secret")


def test_robots_txt_is_held_to_the_address_rules(site, other):
    async def linked_then_named(polite):
        with pytest.raises(AddressError):
            await polite.get(other.url("/a"), origin=site.url())
        assert not other.requests
        return await polite.get(other.add("/a", "page"))

    assert run(linked_then_named).content == b"page"


def test_robots_can_be_left_out_yet_asked_for_sitemaps(site):
    serve_robots(site, f"User-agent: *\nDisallow: /\nSitemap: {site.url('/map.xml')}")
    assert fetch_all([site.url("/a")], robots=False)[0].content == b"page"
    assert run(lambda polite: polite.sitemaps(site.url()), robots=False) == [site.url("/map.xml")]


def test_requests_to_a_host_are_spaced_and_in_order(site):
    site.routes["/3"] = redirect("/4")
    fetch_all([site.url(f"/{number}") for number in (1, 2, 3)], delay=0.3)
    assert [request.path for request in site.requests] == ["/robots.txt", "/1", "/2", "/3", "/4"]
    assert sum(gaps(site.requests)) >= 4 * 0.3


def test_crawl_delay_raises_the_delay_and_is_not_part_of_the_deadline(site):
    serve_robots(site, "User-agent: *\nCrawl-delay: 1.2")
    results = fetch_all([site.url("/1"), site.url("/2")], timeout=2)
    assert [type(result) for result in results] == [Response, Response]
    assert sum(gaps(site.requests)) >= 2 * 1.2


def test_a_crawl_delay_of_hours_is_an_error_not_a_hang(site):
    serve_robots(site, "User-agent: *\nCrawl-delay: 86400")
    (error,) = fetch_all([site.url("/1")])
    assert error.transient
    assert error.retry_after > 86000


def test_a_waiting_host_holds_up_no_other(site, other):
    serve_robots(site, "User-agent: *\nCrawl-delay: 200")

    async def both(polite):
        waiting = asyncio.create_task(polite.get(site.url("/a")))
        await polite.sitemaps(site.url())
        await polite.get(other.add("/a", "page"))
        return waiting.done()

    assert run(both) is False


def test_retry_after_pauses_the_whole_host(site):
    site.routes["/1"] = in_turn(Reply(status=429, headers={"Retry-After": 2}), Reply("page"))
    fetch_all([site.url("/1"), site.url("/2")], delay=1, robots=False, retries=1)
    assert gaps(site.requests)[0] >= 2
