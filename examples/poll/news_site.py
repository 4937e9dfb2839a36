"""A made-up news site on this machine, for sites.yaml. It publishes every few seconds."""

import argparse
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

COMPANIES = ("Northquay Shipping", "Larkfield Energy", "Tessera Bank", "Oakmere Foods")
EVENTS = ("raises its forecast", "wins a harbour contract", "names a new auditor")
INTERVAL = timedelta(seconds=5)
STARTED = datetime.now(UTC).replace(microsecond=0)
ALREADY_PUBLISHED = 3
LISTED = 10


def published(number):
    return STARTED + (number - ALREADY_PUBLISHED) * INTERVAL


def latest():
    newest = ALREADY_PUBLISHED + (datetime.now(UTC) - STARTED) // INTERVAL
    return range(newest, max(0, newest - LISTED), -1)


def headline(section, number):
    company = COMPANIES[number % len(COMPANIES)]
    return {
        "news": f"{company} {EVENTS[number % len(EVENTS)]}",
        "announcements": f"{company}: notice {number} to shareholders",
        "regulator": f"Decision {number} concerning {company}",
    }[section]


def page(title, body, head=""):
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{title}</title>{head}'
        f'</head><body><nav><a href="/">Home</a></nav>{body}</body></html>'
    )


def story(section, number):
    title, time = headline(section, number), published(number)
    return page(
        title,
        f'<article><h1>{title}</h1><div class="release">'
        f"<p>The statement was made public at {time:%H:%M:%S} UTC, after a board meeting that had "
        "been brought forward by a week at the request of the two largest shareholders.</p>"
        "<p>Analysts said that the decision had been widely expected, although few of them had "
        "thought that it would come before the end of the quarter.</p>"
        "<p>Further details are due with the next report, which the company has promised to "
        "publish before its annual meeting in the spring.</p></div></article>",
        f'<meta property="article:published_time" content="{time.isoformat()}">',
    )


def index(section, title, head=""):
    items = (f'<li><a href="/{section}/{n}">{headline(section, n)}</a></li>' for n in latest())
    return page(title, f'<h1>{title}</h1><ul class="releases">{"".join(items)}</ul>', head)


def news_feed():
    items = (
        f"<item><title>{headline('news', n)}</title><link>/news/{n}?utm_source=rss</link>"
        f"<pubDate>{format_datetime(published(n))}</pubDate></item>"
        for n in latest()
    )
    return f'<rss version="2.0"><channel><title>News</title>{"".join(items)}</channel></rss>'


def announcements_feed():
    entries = (
        f"<entry><id>notice:{n}</id><title>{headline('announcements', n)}</title>"
        f'<link href="/announcements/{n}{".pdf" if n % 2 else ""}"/>'
        f"<updated>{published(n).isoformat()}</updated></entry>"
        for n in latest()
    )
    return f'<feed xmlns="http://www.w3.org/2005/Atom">{"".join(entries)}</feed>'


def content(path):
    """Return the type and text of what is at a path, or None."""
    if match := re.fullmatch(r"/(news|announcements|regulator)/(\d{1,6})", path):
        return "text/html", story(match[1], int(match[2]))
    if path.endswith(".pdf"):
        return "application/pdf", "%PDF-1.4\n%%EOF\n"
    advert = '<link rel="alternate" type="application/rss+xml" href="/news.rss">'
    return {
        "/": ("text/html", index("news", "The Harbour Times", advert)),
        "/regulator/": ("text/html", index("regulator", "Decisions")),
        "/news.rss": ("application/rss+xml", news_feed()),
        "/announcements.atom": ("application/atom+xml", announcements_feed()),
        "/robots.txt": ("text/plain", "User-agent: *\nDisallow: /private/\n"),
    }.get(path)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        found = content(self.path.partition("?")[0])
        if found is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Type", f"{found[0]}; charset=utf-8")
        self.end_headers()
        self.wfile.write(found[1].encode())

    def log_message(self, *args):
        pass


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8765)
    with ThreadingHTTPServer(("127.0.0.1", parser.parse_args().port), Handler) as server:
        print(f"Serving http://127.0.0.1:{server.server_port}/", flush=True)
        with suppress(KeyboardInterrupt):
            server.serve_forever()
