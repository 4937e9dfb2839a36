import pytest

from tests.localsite import LocalSite, Reply, article_page


def _news_site(host):
    with LocalSite(host) as site:
        site.add("/robots.txt", status=404)
        site.fallback = lambda request: Reply(article_page(f"Story {request.path[1:]}"))
        yield site


@pytest.fixture
def site():
    """Answers /NAME with an article titled "Story NAME"."""
    yield from _news_site("127.0.0.1")


@pytest.fixture
def other_site():
    yield from _news_site("127.0.0.1")


@pytest.fixture
def folder(tmp_path):
    """Three saved pages, titled "Story 0" to "Story 2"."""
    pages = tmp_path / "pages"
    pages.mkdir()
    for number in range(3):
        (pages / f"{number}.html").write_text(article_page(f"Story {number}"))
    return pages


@pytest.fixture
def harvester(capsys):
    """Runs `harvester extract` in this process; gives the status, output and error text."""
    from harvester.cli import main

    def call(*arguments):
        status = main(["extract", *map(str, arguments)])
        return status, *capsys.readouterr()

    return call
