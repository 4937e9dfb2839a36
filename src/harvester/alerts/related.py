"""Ranking companies by how closely their mentions go with a keyword."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from itertools import islice
from typing import NamedTuple

import sqlalchemy as sa

from harvester.crawler.store.tables import articles

_HEADLINES = 3


class Association(NamedTuple):
    """A company in `articles` articles, of which `together` have the keyword as well."""

    company: str
    score: float
    together: int
    articles: int
    headlines: list[str]


class Ranking(NamedTuple):
    """The companies that go with a keyword, which is in `matching` of all `articles`."""

    keyword: str
    matching: int
    articles: int
    companies: list[Association]

    def to_text(self) -> str:
        """Return the ranking as a person reads it."""
        lines = [f"{self.keyword}: in {self.matching:,} of {self.articles:,} stored articles."]
        if self.companies:
            lines.append("Score: phi correlation, 0 if unrelated and 1 if always together.")
        elif self.matching:
            lines.append("No listed company goes with it.")
        for rank, row in enumerate(self.companies, 1):
            lines.append(
                f"\n{rank}. {row.company}: score {row.score:.2f}, "
                f"in {row.together:,} of its {row.articles:,} articles"
            )
            lines.extend(f"   - {headline}" for headline in row.headlines)
        return "\n".join(lines)


def rank(
    connection: sa.Connection,
    mentions: Mapping[int, str],
    matching: Collection[int],
    *,
    leave_out: Collection[str],
    limit: int,
) -> list[Association]:
    """Rank the companies in `mentions`, which has each article's names, a line each."""
    newest_first = sorted(matching, reverse=True)
    overall = _count(mentions.values())
    together = _count(map(mentions.__getitem__, newest_first))
    scores = {
        name: _phi(count, overall[name], len(matching), len(mentions))
        for name, count in together.items()
        if name and name not in leave_out
    }
    ranked = []
    for name in sorted(scores, key=lambda name: (-scores[name], -together[name], name))[:limit]:
        if scores[name] >= 0:
            line = f"\n{name}\n"
            samples = (seq for seq in newest_first if line in f"\n{mentions[seq]}\n")
            headlines = _headlines(connection, islice(samples, min(together[name], 10)))
            ranked.append(Association(name, scores[name], together[name], overall[name], headlines))
    return ranked


def _count(rows: Iterable[str]) -> Counter[str]:
    return Counter("\n".join(rows).split("\n"))


def _phi(both: int, company: int, keyword: int, total: int) -> float:
    """Return the correlation, over all articles, of having the company and having the keyword."""
    spread = company * (total - company) * keyword * (total - keyword)
    return (both * total - company * keyword) / math.sqrt(spread) if spread else 0.0


def _headlines(connection: sa.Connection, numbers: Iterable[int]) -> list[str]:
    query = sa.select(articles.c.title).where(articles.c.seq.in_(list(numbers)))
    titles = filter(None, connection.scalars(query.order_by(articles.c.seq.desc())))
    return list(dict.fromkeys(map(printable, titles)))[:_HEADLINES]


def printable(text: str) -> str:
    """Keep an article's words from reaching a terminal as a control sequence."""
    return "".join(char if char.isprintable() else " " for char in text)
