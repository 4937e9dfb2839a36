"""The poller's log."""

from __future__ import annotations

import logging

from harvester.errors import HarvesterError

log = logging.getLogger("harvester.crawler")


def cause(error: Exception) -> str:
    """Word an error for the log or for `status`."""
    if isinstance(error, HarvesterError | OSError):
        return str(error)
    log.debug("unexpected error", exc_info=error)
    return f"{type(error).__name__}: {error}"
