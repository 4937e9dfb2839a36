"""How each site is doing, from the store."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from harvester.crawler.config.settings import Config
from harvester.crawler.monitor.saved import Health, load_healths
from harvester.crawler.store import outbox, sites
from harvester.crawler.store.links import State


def report(connection: sa.Connection, config: Config) -> dict[str, Any]:
    """Return each site's health, and how many articles each output is still owed."""
    healths, counts = load_healths(connection), sites.link_counts(connection)
    last_articles = sites.last_articles(connection)
    rows = []
    for site in config.sites:
        health, last_article = healths.get(site.key, Health()), last_articles.get(site.key)
        rows.append(
            {
                "source": site.source,
                "url": site.address,
                "flags": health.flags(site, last_article, datetime.now(UTC)),
                "problems": [each.problem for each in health.alarms.still_for(site).raised],
                "last_success": health.last_success,
                "last_article": last_article,
                **{state.value: counts[site.key][state] for state in State},
                "last_error": health.last_error and site.secrets.mask(health.last_error),
                "last_error_at": health.last_error_at,
            }
        )
    return {"sites": rows, "owed": outbox.backlog(connection, [site.key for site in config.sites])}
