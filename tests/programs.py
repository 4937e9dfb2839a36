"""Finding the servers and the browser that some tests start."""

import os
import shutil
from pathlib import Path

import pytest


def program(name):
    """Find a program, in TEST_PROGRAMS if set. Without it a test is skipped, but fails in CI."""
    folders = [os.environ["PATH"], "/usr/sbin", *Path("/usr/lib/postgresql").glob("*/bin")]
    path = os.environ.get("TEST_PROGRAMS") or os.pathsep.join(map(str, folders))
    found = shutil.which(name, path=path)
    if not found:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{name} is not installed")
    return found
