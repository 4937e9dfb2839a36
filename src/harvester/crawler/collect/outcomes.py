"""Recording what became of a link. A link is done only together with its article."""

from __future__ import annotations

from dataclasses import replace
from datetime import UTC, datetime

import sqlalchemy as sa

from harvester.crawler.collect.extraction import Extracted
from harvester.crawler.config.settings import Site
from harvester.crawler.records import Record
from harvester.crawler.services import Context
from harvester.crawler.sources.listing import describe, is_older, latest_time
from harvester.crawler.store import articles, duplicates, links, outbox
from harvester.crawler.store.links import Link, State
from harvester.crawler.urls import url_key
from harvester.extractors.kinds import PageKind


async def record_outcome(context: Context, site: Site, link: Link, found: Extracted) -> State:
    """Store the article, if there is a new one, and owe it to every output.

    A feed entry stays pending if its page is a stored one on another topic, such as a viewer
    that all of a feed's notices open in.
    """
    article, record = found.article, None
    if article and not is_older(
        latest_time(article.published_at or article.published), site.max_age
    ):
        record = Record(
            id="",
            source=site.source,
            fetched_at=found.fetched_at or datetime.now(UTC),
            fields=found.fields,
            companies=tuple(context.companies(article)) if context.companies else (),
            first_round=link.first_round,
            raw=found.raw,
        )

    def save(connection: sa.Connection) -> tuple[State, str | None]:
        if found.links:
            old = {entry.key for entry in found.links} if link.first_round else set()
            room = site.backfill - links.backfilled(connection, site.key)
            links.add(connection, site, found.links, old, room)
        article_id = reason = None
        if record:
            own_key = url_key(found.fields["url"]) if found.from_page else link.entry.key
            article_id = _insert_if_new(connection, context, site, record, own_key)
            if not article_id and found.from_page and found.is_off_topic:
                return State.PENDING, None
            state = State.STORED if article_id else State.DUPLICATE
        elif article:
            state = State.SKIPPED
        else:
            state, reason = State.REJECTED, describe(found.page_kind or PageKind.EMPTY)
        links.finish(connection, link, state, reason)
        return state, article_id

    state, article_id = await context.store.run(save)
    if article and article_id:
        context.on_stored(article_id, article)
    return state


def _insert_if_new(
    connection: sa.Connection, context: Context, site: Site, record: Record, own_key: str
) -> str | None:
    keys = duplicates.Keys.of(record.fields, record.source, own_key)
    article_id = duplicates.new_id(connection, keys, record.fields)
    if article_id:
        record = replace(record, id=article_id)
        seq = articles.insert(
            connection, record, site=site.key, url_key=keys.url, content_key=keys.content
        )
        outbox.owe(connection, context.identity, context.outputs, site.key, seq)
    return article_id
