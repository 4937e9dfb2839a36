"""`harvester explain`: an HTML report of how one page was read."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import Any

from harvester.api import read_file
from harvester.article import Article
from harvester.cli import UsageError, wrong_call
from harvester.cli.extract_options import add_page_arguments, selectors_from
from harvester.explain import explain
from harvester.page.page import Page, resolve_timezone
from harvester.page.parsing import MAX_BYTES
from harvester.page.selectors import compile_selectors
from harvester.plumbing.urls import is_url, redact


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", metavar="SOURCE", help="a URL, a file, or - for stdin")
    add("-o", "--output", type=Path, metavar="FILE", help="write here, not to standard output")
    add("--render", action="store_true", help="load the URL in headless Chromium")
    add_page_arguments(add)


def run(args: argparse.Namespace) -> int:
    with wrong_call():
        selectors = selectors_from(args)
        compile_selectors(selectors)
        timezone = resolve_timezone(args.timezone)
    if args.output and args.output.resolve() == Path(args.source).resolve():
        raise UsageError(f"-o {args.output} is also the input: choose another name")
    html, known = _load(args)
    article = Article.from_html(html, selectors=selectors, timezone=timezone, **known)
    report = explain(Page(html, selectors=selectors, **known), article)
    if args.output:
        args.output.write_text(report, encoding="utf-8")
    else:
        sys.stdout.write(report)
    return 0


def _load(args: argparse.Namespace) -> tuple[bytes, dict[str, Any]]:
    if is_url(args.source):
        from harvester.fetch import Fetcher

        with Fetcher() as fetcher:
            response = fetcher.get(args.source.strip(), html_only=True, render=args.render)
        names = ("url", "content_type", "fetched_at")
        return response.content, {name: getattr(response, name) for name in names}
    if args.render:
        raise UsageError("--render loads a page from its URL, and no URL is named")
    html = sys.stdin.buffer.read(MAX_BYTES + 1) if args.source == "-" else read_file(args.source)
    return html, {"url": args.url and redact(args.url), "fetched_at": args.fetched_at}
