"""What a first round would find, without storing it."""

from __future__ import annotations

import asyncio

from harvester.crawler.config.settings import Config
from harvester.crawler.sources.listing import Kind
from harvester.crawler.sources.reader import SiteReader
from harvester.fetch import AsyncFetcher, PoliteFetcher
from harvester.plumbing.urls import clean
from harvester.plumbing.workers import Workers

Row = dict[str, str | None]


def survey(config: Config) -> tuple[list[Row], list[str]]:
    """Return the listings and then the article links of the config's first site, and warnings."""
    with Workers(1) as workers:
        return asyncio.run(_survey(config, workers))


async def _survey(config: Config, workers: Workers) -> tuple[list[Row], list[str]]:
    site = config.sites[0]
    async with AsyncFetcher() as fetcher:
        polite = PoliteFetcher(fetcher, delay=config.delay)
        result = await SiteReader(site, polite, workers).read()
        sitemaps = [clean(url, site.url) for url in await polite.sitemaps(site.url)]
    kinds = {url or site.address: each.kind for url, each in result.known.items()}
    kinds |= {url: Kind.SITEMAP for url in sitemaps if url and url not in kinds}
    rows: list[Row] = [
        {"kind": kind, "url": url, "published": None, "title": None}
        for url, kind in kinds.items()
        if kind
    ]
    rows += [
        {"kind": "article", "url": entry.url, "published": entry.published, "title": entry.title}
        for entry in result.entries
    ]
    return rows, result.warnings
