"""`harvester export CONFIG`."""

from __future__ import annotations

import argparse
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harvester.batch.writers import writer_for
from harvester.cli import UsageError, wrong_call
from harvester.cli.poll import add_config_argument, load_config
from harvester.crawler.config.setting_types import seconds
from harvester.crawler.config.settings import Config
from harvester.crawler.config.yaml_file import suggest
from harvester.crawler.records import RECORD_FIELDS
from harvester.crawler.store import articles, links, sites
from harvester.crawler.store.database import reading, sqlite_file
from harvester.formats.records import FORMATS, Layout
from harvester.plumbing.urls import clean

if TYPE_CHECKING:
    from sqlalchemy import Connection

_REJECTED_FIELDS = ("source", "url", "state", "reason", "found_at")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config_argument(parser)
    add = parser.add_argument
    add("--since", type=_moment, help="stored since a local day or time (2025-03-01T09:00), or 24h")
    add("--site", action="append", default=[], help="a site's name or URL; may be repeated")
    add("--rejected", action="store_true", help="list the links that gave no article, and why")
    add("-f", "--format", choices=FORMATS, help="by default from the output's name, or jsonl")
    add("--fields", help="the fields to write, separated by commas")
    add("-o", "--output", type=Path, metavar="FILE", help="write here, not to standard output")


def run(args: argparse.Namespace) -> int:
    config = load_config(args.config)
    if args.output and args.output.resolve() in _own_files(config):
        raise UsageError(f"{args.output} is one of the poller's own files: choose another")
    available = _REJECTED_FIELDS if args.rejected else RECORD_FIELDS
    fields = args.fields or (",".join(available) if args.rejected else None)
    with wrong_call():
        layout = Layout.choose(args.format, fields, available=available, output=args.output)
        writer = writer_for(layout, args.output)
    with reading(config.store) as connection, writer:
        keys = _site_keys(connection, config, args.site)
        if args.rejected:
            rows = _rejected(connection, config, keys if args.site else None, args.since)
        else:
            records = articles.stream(connection, since=args.since, sites=keys, sources=args.site)
            rows = (record.to_dict() for record in records)
        for row in rows:
            writer.write(layout.render(row))
    return 0


def _moment(text: str) -> datetime:
    with suppress(ValueError, OverflowError):
        return datetime.fromisoformat(text).astimezone(UTC)
    with suppress(ValueError):
        if not text.isdigit():
            return datetime.now(UTC) - timedelta(seconds=seconds(text))
    raise argparse.ArgumentTypeError(
        f"cannot read {text!r}: write a day (2025-03-01), a time (2025-03-01T09:00+09:00) "
        "or an age (24h, 7d)"
    )


def _own_files(config: Config) -> set[Path]:
    paths = [config.path, config.watchlist, *(output.jsonl for output in config.outputs)]
    return {path.resolve() for path in (*paths, sqlite_file(config.store)) if path}


def _site_keys(connection: Connection, config: Config, names: Sequence[str]) -> list[str]:
    """Find the named sites in the config. A name may also be that of one since removed."""
    keys = []
    for name in names:
        found = [s.key for s in config.sites if name == s.source or clean(name) == clean(s.url)]
        if not found and name not in (stored := articles.sources(connection)):
            known = dict.fromkeys([*(site.source for site in config.sites), *stored])
            raise UsageError(f"no site is named {name!r}: {suggest(name, known)}")
        keys += found
    return keys


def _rejected(
    connection: Connection, config: Config, keys: Sequence[str] | None, since: datetime | None
) -> Iterator[dict[str, Any]]:
    names = sites.urls(connection) | {site.key: site.source for site in config.sites}
    for site, url, state, reason, found_at in links.rejected(connection, keys, since):
        values = (names[site], url, state, reason, found_at.isoformat())
        yield dict(zip(_REJECTED_FIELDS, values, strict=True))
