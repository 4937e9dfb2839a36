"""Locks between the processes of one machine."""

from __future__ import annotations

import getpass
import tempfile
from pathlib import Path

from harvester.crawler.urls import digest


def lock_file(*names: str) -> Path:
    """Return the file to lock for a resource, away from the user's own folders."""
    try:
        user = getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        user = ""
    return Path(tempfile.gettempdir()) / f"harvester-{digest(user, *names)}.lock"
