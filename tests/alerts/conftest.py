import pytest

from tests.alerts.stand_in import StandIn
from tests.crawler.servers import mariadb_server, postgresql_server, store_url  # noqa: F401


@pytest.fixture
def telegram():
    with StandIn() as stand_in:
        yield stand_in
