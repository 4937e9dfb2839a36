"""The sites behind schema_1.sql, a store that the release with schema 1 wrote.

Keys hold the port, so the sites have a fixed address, and are reached through a proxy of ours.
To write the store again, run this module with that release installed.
"""

import sqlite3
import sys
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from tests.crawler.news import canonical, config, index, item, poll_once, rss, story
from tests.localsite import LocalSite, Reply

ROOT = "http://127.0.0.1:1"
DUMP = Path(__file__).with_suffix(".sql")
PDF = Reply(b"%PDF-1.4", content_type="application/pdf")


def guid(name):
    return f'<guid isPermaLink="false">{name}</guid>'


def pages(session="A1", position=1, more_links=(), more_items=()):
    """By path and query, without any session id."""
    links = [
        "/news/1001",
        "/amp/1002",
        "/copy/1001",
        f"/news/1003;jsessionid={session}?menu=7",
        f"/news/1004?pos={position}",
        "/news/1005",
        "/news/1006",
    ]
    items = [
        item("/feed/2001", "Story 2001", extra=guid("g1")),
        item("/files/2002.pdf", "Annual report", extra=guid("g2")),
        item(None, "A notice without a link", extra=guid("g3")),
        item("/status#a", "Locks closed"),
        item("/status#b", "Locks open"),
        item(f"/view.do;jsessionid={session}?id=1", "First board notice"),
        item(f"/view.do;jsessionid={session}?id=2", "Second board notice"),
        item("/latest", "Story 2003", extra=guid("g4")),
    ]
    stories = {
        "/news/1001": 1001,
        "/copy/1001": 1001,
        "/news/1003": 1003,
        "/news/1004": 1004,
        "/news/1006": 1006,
        "/feed/2001": 2001,
        "/latest": 2003,
    }
    return {path: Reply(story(f"Story {number}")) for path, number in stories.items()} | {
        "/": Reply(index(*more_links, *links)),
        "/feed": Reply(rss(*more_items, *items), content_type="application/rss+xml"),
        "/amp/1002": Reply(story("Story 1002", canonical("/news/1002"))),
        "/news/1005": Reply(status=503),
        "/files/2002.pdf": PDF,
        "/view.do?id=1": Reply(story("First board notice")),
        "/view.do?id=2": Reply(story("Second board notice")),
    }


@contextmanager
def served(replies, store):
    """Give the config of the sites."""

    def answer(request):
        parts = urlsplit(request.path)
        path = parts.path.partition(";")[0]
        return replies.get(f"{path}?{parts.query}") or replies.get(path, Reply(status=404))

    with LocalSite() as proxy:
        proxy.fallback = answer
        sites = {"url": ROOT + "/", "backfill": 6}, {"url": ROOT + "/feed", "retries": 0}
        yield config(*sites, store=store, proxy=proxy.url(""), outputs=[])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        with served(pages(), f"sqlite:///{folder}/store.db") as settings:
            poll_once(settings)
        with closing(sqlite3.connect(f"{folder}/store.db")) as connection:
            sys.stdout.writelines(f"{line}\n" for line in connection.iterdump())
