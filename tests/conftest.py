import os

import pytest
from hypothesis import HealthCheck, settings

from tests.programs import program

# Fixtures, and kinds of `store_url`, that start a program which pip does not install.
EXTERNAL = {"chromium", "influxdb", "mariadb", "postgresql"}

# The tests start hundreds of interpreters. Spare each one compiling the source again,
# and NumPy's pool of threads, which spin on cores that other tests need.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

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
