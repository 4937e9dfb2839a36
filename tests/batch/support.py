import gzip
import json
import sys
import time

from harvester import Failure
from tests.localsite import article_page

COMMAND = [sys.executable, "-m", "harvester", "extract"]
BOT_CHECK = (
    "<html><head><title>Just a moment...</title></head><body><h1>Checking your browser</h1>"
    "<p>Please verify you are human. Enable JavaScript and cookies to continue.</p></body></html>"
)


def titles(results):
    return [None if isinstance(result, Failure) else result.title for result in results]


def records(text):
    return [json.loads(line) for line in text.splitlines()]


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)
    return value


def warc_record(url, block, kind="response", extra=""):
    head = (
        f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\n{extra}"
        f"WARC-Date: 2024-03-06T10:00:00Z\r\nContent-Length: {len(block)}\r\n\r\n"
    )
    return head.encode() + block + b"\r\n\r\n"


def reply_record(url, body, status="200 OK", content_type="text/html", headers="", extra=""):
    head = f"HTTP/1.1 {status}\r\nContent-Type: {content_type}\r\n{headers}\r\n"
    return warc_record(url, head.encode() + body, extra=extra)


def story_records(names):
    return [
        reply_record(f"https://example.com/{name}", article_page(f"Story {name}").encode())
        for name in names
    ]


def packed(warc_records):
    return b"".join(gzip.compress(record, mtime=0) for record in warc_records)
