"""Writing articles, and reading them back as records."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime
from typing import Any

import sqlalchemy as sa

from harvester.article import FIELDS
from harvester.crawler.records import Record
from harvester.crawler.store.tables import article_companies, article_details, articles

_IN_COLUMNS = ("url", "title", "summary", "text")
_PAGE_SIZE = 200
_COMPANY_LENGTH = 500

_NUMBERS = sa.bindparam("numbers", expanding=True, type_=sa.BigInteger)
_RECORDS = (
    sa.select(articles, article_details.c.fields, article_details.c.raw)
    .join(article_details)
    .where(articles.c.seq.in_(_NUMBERS))
    .order_by(articles.c.seq)
)
_COMPANIES = (
    sa.select(article_companies.c.article, article_companies.c.company)
    .where(article_companies.c.article.in_(_NUMBERS))
    .order_by(article_companies.c.position)
)
_LOOKALIKES = sa.select(
    articles.c.id,
    articles.c.url_key,
    articles.c.content_key,
    articles.c.title,
    articles.c.published,
    articles.c.text,
).where(
    articles.c.id.in_([sa.bindparam("url"), sa.bindparam("canonical")])
    | articles.c.url_key.in_([sa.bindparam("url"), sa.bindparam("canonical")])
    | (articles.c.content_key == sa.bindparam("content"))
)


def insert(
    connection: sa.Connection,
    record: Record,
    *,
    site: str,
    url_key: str | None = None,
    content_key: str | None = None,
) -> int:
    """Store an article and return its row number."""
    fields = dict(record.fields)
    row = {name: fields.pop(name, None) for name in _IN_COLUMNS} | {
        "id": record.id,
        "url_key": url_key or record.id,
        "content_key": content_key,
        "site": site,
        "source": record.source,
        "first_round": record.first_round,
        "fetched_at": record.fetched_at,
        "stored_at": record.stored_at or datetime.now(UTC),
        "published": date.fromisoformat(day) if (day := fields.get("published")) else None,
    }
    row["text"] = row["text"] or ""
    primary_key = connection.execute(articles.insert(), row).inserted_primary_key
    assert primary_key
    seq: int = primary_key[0]
    details = {"article": seq, "fields": json.dumps(fields, ensure_ascii=False), "raw": record.raw}
    connection.execute(article_details.insert(), details)
    if record.companies:
        connection.execute(
            article_companies.insert(),
            [
                {"article": seq, "position": position, "company": name[:_COMPANY_LENGTH]}
                for position, name in enumerate(record.companies)
            ],
        )
    return seq


def lookalikes(
    connection: sa.Connection, url: str, canonical: str, content: str | None
) -> Sequence[Any]:
    """Return the articles that have any of these keys."""
    keys = {"url": url, "canonical": canonical, "content": content}
    return connection.execute(_LOOKALIKES, keys).all()


def load(connection: sa.Connection, numbers: Sequence[int]) -> list[Record]:
    """Return the articles with these row numbers, oldest first."""
    if not numbers:
        return []
    companies = defaultdict(list)
    for seq, company in connection.execute(_COMPANIES, {"numbers": numbers}):
        companies[seq].append(company)
    records = []
    for row in connection.execute(_RECORDS, {"numbers": numbers}):
        fields = json.loads(row.fields) | {name: getattr(row, name) for name in _IN_COLUMNS}
        record = Record(
            id=row.id,
            source=row.source,
            fetched_at=row.fetched_at,
            fields={name: fields.get(name) for name in FIELDS},
            companies=tuple(companies[row.seq]),
            first_round=row.first_round,
            raw=row.raw,
            seq=row.seq,
            stored_at=row.stored_at,
        )
        records.append(record)
    return records


def stream(
    connection: sa.Connection,
    *,
    since: datetime | None = None,
    sites: Sequence[str] = (),
    sources: Sequence[str] = (),
) -> Iterator[Record]:
    """Yield articles in the order stored: all, or those of any of the sites and sources."""
    query = sa.select(articles.c.seq).order_by(articles.c.seq).limit(_PAGE_SIZE)
    if since:
        query = query.where(articles.c.stored_at >= since)
    if sites or sources:
        query = query.where(articles.c.site.in_(sites) | articles.c.source.in_(sources))
    last = 0
    while numbers := connection.scalars(query.where(articles.c.seq > last)).all():
        yield from load(connection, numbers)
        last = numbers[-1]


def sources(connection: sa.Connection) -> Sequence[str]:
    return connection.scalars(sa.select(articles.c.source).distinct()).all()
