import pytest
from hypothesis import HealthCheck, settings

from tests.programs import program

# Fixtures, and kinds of `store_url`, that start a program which pip does not install.
EXTERNAL = {"chromium", "influxdb", "mariadb", "postgresql"}

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def chromium():
    return program("chromium")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark the tests of each external program, and give them to one worker, so it starts once."""
    for item in items:
        store = item.callspec.params.get("store_url") if hasattr(item, "callspec") else None
        for name in EXTERNAL & {*item.fixturenames, store}:
            item.add_marker(pytest.mark.external)
            item.add_marker(pytest.mark.xdist_group(name))
