"""Finding the stored articles that answer a query.

The index, and skimming what it lacks, only narrow the field. Each result is confirmed by the
matcher that alerts use.
"""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Sequence, Set
from datetime import datetime
from functools import partial
from itertools import chain, islice

import sqlalchemy as sa

from harvester.alerts.catalogue import INDEXED_OR_NOT, Catalogue
from harvester.alerts.phrases import Prefix
from harvester.alerts.query import Match, Query
from harvester.alerts.syntax import And, Listed, Node, Not, Term
from harvester.alerts.tables import mentions
from harvester.alerts.watchlist import beginnings, look_up_once
from harvester.alerts.word_index import Bounds, bounds
from harvester.crawler.records import Record
from harvester.crawler.store.articles import load
from harvester.crawler.store.database import transaction
from harvester.crawler.store.tables import articles

_BATCH = 25
# A longer list is in so many articles that reading them finds one sooner than the index does.
_FEW_COMPANIES = 100
_OUTDATED = sa.select(articles.c.seq).select_from(INDEXED_OR_NOT).where(mentions.c.moment.is_(None))
# By a subquery, which SQLite answers from an index without paging through the articles.
_UNINDEXED = sa.select(articles.c.seq, articles.c.published, articles.c.fetched_at).where(
    articles.c.seq.in_(_OUTDATED.correlate(None))
)


def read_query(catalogue: Catalogue, text: str) -> Query:
    """Return a query by the watchlist last read, or raise InputError."""
    look_up = partial(look_up_once, companies=catalogue.companies)
    return Query(text, look_up if catalogue.fingerprint else None)


def search(
    catalogue: Catalogue,
    query: Query,
    since: datetime | None = None,
    sites: Sequence[str] = (),
    sources: Sequence[str] = (),
) -> Iterator[tuple[Record, Match]]:
    """Yield each story's newest match, newest first, of the articles that `export` would take."""
    conditions = [articles.c.stored_at >= since] if since else []
    if sites or sources:
        conditions.append(articles.c.site.in_(sites) | articles.c.source.in_(sources))
    numbers = _candidates(catalogue, query, conditions)
    told: set[str] = set()
    while batch := list(islice(numbers, _BATCH)):
        with transaction(catalogue.engine) as connection:
            loaded = [record for record in load(connection, batch) if record.story not in told]
        records = {record.seq: record for record in catalogue.retagged(loaded)}
        for record in filter(None, map(records.get, batch)):
            if record.story not in told and (match := query.match(record)):
                told.add(record.story)
                yield record, match


def copies(catalogue: Catalogue, record: Record) -> list[tuple[str, str | None]]:
    """Return the source and link of each other article of the same story, oldest first."""
    same = (articles.c.story == record.story) | (articles.c.id == record.story)
    query = sa.select(articles.c.source, articles.c.url).where(same, articles.c.id != record.id)
    with transaction(catalogue.engine) as connection:
        return [(source, url) for source, url in connection.execute(query.order_by(articles.c.seq))]


def _candidates(
    catalogue: Catalogue, query: Query, conditions: Sequence[sa.ColumnElement[bool]]
) -> Iterator[int]:
    """Return the row numbers of the articles that may match, newest first."""
    with transaction(catalogue.engine) as connection:
        # These first, or an article that another process indexes in between would be in neither.
        unindexed = connection.execute(_UNINDEXED.where(*conditions)).all()
        dated = sa.select(mentions.c.article, mentions.c.moment).where(
            mentions.c.moment.is_not(None)
        )
        # In parts: a list of all the rows would keep the garbage collector busy.
        moments: dict[int, int] = dict(
            chain.from_iterable(connection.execute(dated).partitions(500))
        )
        numbers = (
            moments.keys() & _Index(connection, catalogue, moments.keys()).bounds(query.tree).maybe
        )
        if conditions:
            numbers.intersection_update(
                connection.scalars(sa.select(articles.c.seq).where(*conditions))
            )
    numbers.difference_update(seq for seq, _, _ in unindexed)
    ordered = sorted(sorted(numbers, reverse=True), key=moments.__getitem__, reverse=True)
    if not unindexed:
        return iter(ordered)
    from harvester.alerts.unindexed import sieve, skim  # NumPy is slow to import

    skimmed = skim(catalogue.engine, unindexed, sieve(query.tree, catalogue.companies))
    indexed = ((moments[seq], seq) for seq in ordered)
    return (seq for _, seq in heapq.merge(indexed, skimmed, reverse=True))


class _Index:
    """What can be said of a query's parts without reading any article."""

    def __init__(
        self, connection: sa.Connection, catalogue: Catalogue, everything: Set[int]
    ) -> None:
        self._connection, self._catalogue, self._all = connection, catalogue, everything

    def bounds(self, tree: Node) -> Bounds:
        if isinstance(tree, Term):
            return bounds(self._connection, tree.keyword)
        if isinstance(tree, Listed):
            return self._mentioning(tree.name)
        if isinstance(tree, Not):
            surely, maybe = self.bounds(tree.part)
            return Bounds(self._all - maybe, self._all - surely)
        surely, maybe = self.bounds(tree.parts[0])
        for part in map(self.bounds, tree.parts[1:]):
            if isinstance(tree, And):
                surely, maybe = surely & part.surely, maybe & part.maybe
            else:
                surely, maybe = surely | part.surely, maybe | part.maybe
        return Bounds(surely, maybe)

    def _mentioning(self, name: str | None) -> Bounds:
        """Trust the tags by today's watchlist, and go by words for the other articles."""
        is_current = mentions.c.watchlist == self._catalogue.fingerprint
        lines = sa.literal("\n").concat(mentions.c.companies).concat("\n")
        # Not LIKE, which ignores case in SQLite.
        has = sa.func.replace(lines, f"\n{name}\n", "") != lines if name else lines != "\n\n"
        # Stale ones first, or an article that another process tags in between would be in neither.
        stale = self._numbers(~is_current)
        tagged = self._numbers(is_current & has)
        rows = [row for row in self._catalogue.companies if name in (row.name, None)]
        if stale and len(rows) <= _FEW_COMPANIES:
            likely = (bounds(self._connection, Prefix(start)).maybe for start in beginnings(rows))
            stale &= set().union(*likely)
        return Bounds(tagged, tagged | stale)

    def _numbers(self, condition: sa.ColumnElement[bool]) -> set[int]:
        return set(self._connection.scalars(sa.select(mentions.c.article).where(condition)))
