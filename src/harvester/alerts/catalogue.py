"""Which words and companies the stored articles have, kept so that a search need not read them."""

from __future__ import annotations

import logging
import threading
from collections.abc import Sequence
from itertools import chain
from typing import Any

import sqlalchemy as sa

from harvester.alerts.companies import Company, read_companies
from harvester.alerts.phrases import Keyword
from harvester.alerts.related import Ranking, rank
from harvester.alerts.search import articles_with, index_entry
from harvester.alerts.tables import mentions, open_tables, words
from harvester.alerts.text import Text
from harvester.alerts.watchlist import Watchlist, look_up_once
from harvester.crawler.config.settings import Config
from harvester.crawler.store.database import PATIENCE, StoreError, transaction
from harvester.crawler.store.keys import digest
from harvester.crawler.store.tables import articles
from harvester.errors import InputError

log = logging.getLogger(__name__)

_BATCH = 500
# Raise this when company matching changes, and stored articles are matched again.
_RULES = "1"


class Catalogue:
    """The index of a config's store, by its watchlist. Close it after use."""

    def __init__(self, config: Config) -> None:
        if not config.watchlist:
            raise InputError("there are no companies to rank: the config has no `watchlist`")
        self._path = config.watchlist
        self._companies: list[Company] = []
        self._fingerprint = ""
        self._watchlist: Watchlist | None = None
        self._engine = open_tables(config.store)
        self.interrupted = threading.Event()

    def close(self) -> None:
        self._engine.dispose()

    def related(self, keyword: str, limit: int = 10) -> Ranking:
        """Rank the companies that go with a keyword or a company; quotes force a keyword."""
        if not (phrase := Keyword(keyword)):
            raise InputError("a keyword needs a letter or a digit")
        self._read_watchlist()
        self._catch_up()
        subjects = look_up_once(keyword, self._companies)
        with transaction(self._engine) as connection:
            rows = connection.execute(sa.select(mentions.c.article, mentions.c.companies))
            # In parts: a list of all the rows would keep the garbage collector busy.
            names: dict[int, str] = dict(chain.from_iterable(rows.partitions(_BATCH)))
            if subjects:
                lines = [f"\n{subject}\n" for subject in subjects]
                matching = {seq for line in lines for seq in names if line in f"\n{names[seq]}\n"}
            else:
                matching = articles_with(connection, phrase) & names.keys()
            ranked = rank(connection, names, matching, leave_out=subjects, limit=limit)
        label = f"{', '.join(subjects)} (company)" if subjects else keyword
        return Ranking(label, len(matching), len(names), ranked)

    def add(self, numbers: Sequence[int]) -> None:
        """Index the articles with these row numbers, unless that is done."""
        if not self._fingerprint:
            self._read_watchlist()
        while True:
            try:
                return self._add(numbers)
            except StoreError as error:
                # Another process got to one of them first; the next try leaves that one out.
                if not isinstance(error.__cause__, sa.exc.IntegrityError):
                    raise

    def _read_watchlist(self) -> None:
        companies = read_companies(self._path)
        fingerprint = digest(_RULES, repr(companies))
        if fingerprint != self._fingerprint:
            self._companies, self._fingerprint, self._watchlist = companies, fingerprint, None

    def _catch_up(self) -> None:
        with transaction(self._engine) as connection:
            numbers = sorted(connection.scalars(self._outdated(articles.c.seq)))
        if len(numbers) > _BATCH:
            log.info("reading %s articles that this watchlist has not seen", f"{len(numbers):,}")
        for start in range(0, len(numbers), _BATCH):
            if self.interrupted.is_set():
                raise InputError("the search was interrupted")
            self.add(numbers[start : start + _BATCH])

    def _outdated(self, *columns: sa.ColumnElement[Any]) -> sa.Select[*tuple[Any, ...]]:
        return (
            sa.select(*columns)
            .select_from(articles.outerjoin(mentions, mentions.c.article == articles.c.seq))
            .where(mentions.c.watchlist.is_distinct_from(self._fingerprint))
        )

    def _add(self, numbers: Sequence[int]) -> None:
        columns = articles.c["seq", "title", "summary", "text"]
        query = self._outdated(mentions.c.article, *columns).where(articles.c.seq.in_(numbers))
        with transaction(self._engine, PATIENCE) as connection:
            rows = connection.execute(query.order_by(articles.c.seq)).all()
        self._watchlist = self._watchlist or Watchlist(self._companies)
        # The slow part comes before the transaction, which holds up the poller's writes.
        found, entries, stale = [], [], []
        for known, seq, *parts in rows:
            text = Text(*parts)
            companies = "\n".join(self._watchlist.match_text(text))
            found.append({"article": seq, "watchlist": self._fingerprint, "companies": companies})
            if known is None:
                entries.append({"rowid": seq, "words": index_entry(text, self._engine)})
            else:
                stale.append(seq)
        with transaction(self._engine, PATIENCE) as connection:
            if stale:
                connection.execute(mentions.delete().where(mentions.c.article.in_(stale)))
            if found:
                connection.execute(mentions.insert(), found)
            if entries:
                connection.execute(words.insert(), entries)
