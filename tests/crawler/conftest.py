import pytest

from tests.crawler.news import NewsSite
from tests.crawler.servers import (  # noqa: F401 (fixtures)
    influxdb,
    mariadb_server,
    postgresql_server,
    store_url,
)


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def site():
    with NewsSite() as site:
        yield site


@pytest.fixture
def other_site():
    with NewsSite() as site:
        yield site
