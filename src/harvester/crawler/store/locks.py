"""Locks between the processes of one machine."""

from __future__ import annotations

import getpass
import tempfile
from pathlib import Path

from filelock import BaseFileLock, FileLock

from harvester.crawler.store.keys import digest


def machine_lock(*names: str) -> BaseFileLock:
    """Return a resource's lock. It ends with its process, however that ends."""
    try:
        user = getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        user = ""
    path = Path(tempfile.gettempdir()) / f"harvester-{digest(user, *names)}.lock"
    return FileLock(path, thread_local=False)
