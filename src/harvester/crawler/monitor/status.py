"""How each site is doing, from the store."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from harvester.crawler.config.settings import Config, Site
from harvester.crawler.store import outbox, sites
from harvester.crawler.store.links import State
from harvester.crawler.urls import without_secrets

_TEXTLESS_PAGES = 3


def report(connection: sa.Connection, config: Config) -> dict[str, Any]:
    """Return each site's health, and how many articles each output is still owed."""
    healths, counts = sites.healths(connection), sites.link_counts(connection)
    last_articles = sites.last_articles(connection)
    rows = []
    for site in config.sites:
        health, last_article = healths.get(site.key, sites.Health()), last_articles.get(site.key)
        rows.append(
            {
                "source": site.source,
                "url": without_secrets(site.url),
                "flags": _flags(site, health, last_article),
                "last_success": health.last_success,
                "last_article": last_article,
                **{state.value: counts[site.key][state] for state in State},
                "last_error": health.last_error,
                "last_error_at": health.last_error_at,
            }
        )
    return {"sites": rows, "owed": outbox.backlog(connection, [site.key for site in config.sites])}


def _flags(site: Site, health: sites.Health, last_article: datetime | None) -> list[str]:
    since = last_article or health.first_success
    flags = {
        "never polled": not health.last_success and not health.failures,
        "failing": health.failures,
        "quiet": since and (datetime.now(UTC) - since).total_seconds() > site.quiet_after,
        "no text": health.textless >= _TEXTLESS_PAGES,
    }
    return [flag for flag, applies in flags.items() if applies]
