"""Comparing the articles that an earlier release stored, which no migration has time for."""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import Mapping
from typing import Any

from harvester.crawler.services import Services
from harvester.crawler.store import stories
from harvester.errors import HarvesterError
from harvester.stories import Sketch, sketch

log = logging.getLogger("harvester.crawler")

_BATCH = 200
_SECONDS_AT_START = 3.0
_PAUSE = 0.5


async def compare_older(services: Services, tasks: asyncio.TaskGroup) -> None:
    """Do the latest now, since new articles copy those, and the rest while polling."""
    deadline = time.monotonic() + _SECONDS_AT_START
    while await _compare_some(services):
        if time.monotonic() > deadline:
            if not services.once:
                tasks.create_task(_compare_rest(services))
            return


async def _compare_rest(services: Services) -> None:
    while await _compare_some(services):
        await asyncio.sleep(_PAUSE)


async def _compare_some(services: Services) -> bool:
    """Return whether to go on."""
    try:
        if older := await services.store.run(stories.uncompared, _BATCH):
            sketches = await services.workers.run(_sketches, older)
            await services.store.run(stories.join_older, sketches)
    except HarvesterError as error:
        log.warning("older articles get their stories after the next start: %s", error)
        return False
    return len(older) == _BATCH


def _sketches(articles: Mapping[int, Mapping[str, Any]]) -> dict[int, Sketch | None]:
    return {seq: sketch(fields) for seq, fields in articles.items()}
