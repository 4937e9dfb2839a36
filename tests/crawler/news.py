"""A news site on loopback, and ways to poll it."""

import asyncio
import json
import subprocess
import sys
import threading
from contextlib import contextmanager
from html import escape
from pathlib import Path

import yaml

from harvester.cli import main
from harvester.crawler import Config, Poller
from tests.localsite import PARAGRAPHS, LocalSite, article_page

BOT_CHECK = (
    "<html><head><title>Just a moment...</title></head><body><h1>Checking your browser</h1>"
    "<p>Verify you are human. Enable JavaScript and cookies to continue.</p></body></html>"
)


def story(title, head=""):
    return article_page(title, (f"{title}: {PARAGRAPHS[0]}", *PARAGRAPHS[1:]), head)


def canonical(url):
    return f'<link rel="canonical" href="{url}">'


def index(*paths, head="", extra=""):
    links = (
        f'<li><a href="{escape(p)}">The whole story of {escape(p)} today</a></li>' for p in paths
    )
    return f"<html><head><title>News</title>{head}</head><body>{extra}<ul>{''.join(links)}</ul>"


def item(link, title="A feed title", date="Tue, 05 Mar 2024 09:30:00 +0100", extra=""):
    link = f"<link>{escape(link)}</link>" if link else ""
    return f"<item><title>{title}</title>{link}<pubDate>{date}</pubDate>{extra}</item>"


def rss(*items):
    return (
        '<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/">'
        f"<channel><title>News</title>{''.join(items)}</channel></rss>"
    )


class NewsSite(LocalSite):
    """Its home page lists what has been published, newest first."""

    def __init__(self):
        super().__init__()
        self.listed = []
        self.add("/", index())

    def publish(self, path, page=None, **reply):
        self.add(path, story(f"Story {path}") if page is None else page, **reply)
        self.listed.insert(0, path)
        self.add("/", index(*self.listed))
        return self.url(path)

    def feed(self, *items):
        return self.add("/feed", rss(*items), content_type="application/rss+xml")


def settings(*sites, **more):
    return {"sites": list(sites), "delay": 0, "workers": 1, **more}


def config(*sites, **more):
    return Config.from_dict(settings(*sites, **more))


def config_file(*sites, name="sites.yaml", **more):
    Path(name).write_text(yaml.safe_dump(settings(*sites, **more)))
    return name


def poll_once(config, **options):
    async def collect():
        return [delivery async for delivery in Poller(config, once=True, **options)]

    return asyncio.run(collect())


def urls(deliveries):
    return sorted(delivery.article.url for delivery in deliveries)


@contextmanager
def polling(config, **options):
    """Poll in a thread, and give the list that the deliveries go to."""
    poller, deliveries = Poller(config, **options), []

    async def collect():
        async for delivery in poller:
            deliveries.append(delivery)

    thread = threading.Thread(target=asyncio.run, args=(collect(),))
    thread.start()
    try:
        yield deliveries
    finally:
        poller.stop()
        thread.join()


@contextmanager
def command(*arguments, **options):
    with subprocess.Popen([sys.executable, "-m", "harvester", *arguments], **options) as process:
        try:
            yield process
        finally:
            process.kill()


def printed(capsys, *arguments):
    capsys.readouterr()
    assert main(arguments) == 0
    return capsys.readouterr().out


def status(capsys, path="sites.yaml"):
    return json.loads(printed(capsys, "status", path, "--json"))


def exported(capsys, *options, path="sites.yaml"):
    return [json.loads(line) for line in printed(capsys, "export", path, *options).splitlines()]


def lines(path):
    """The whole lines of a JSON Lines file so far."""
    content = Path(path).read_bytes() if Path(path).is_file() else b""
    return [json.loads(line) for line in content.split(b"\n")[:-1]]
