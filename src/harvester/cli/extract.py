"""`harvester extract`: articles from URLs, files, folders and WARC archives."""

from __future__ import annotations

import argparse
import glob
import os
import sys
from collections.abc import Generator, Iterable
from contextlib import closing
from importlib import import_module
from pathlib import Path

from harvester.article import FIELDS
from harvester.batch import Document, Failure
from harvester.batch.files import (
    WARC_MAGIC,
    is_archive,
    is_page_or_archive,
    looks_like_page,
    peek,
)
from harvester.batch.inputs import expand
from harvester.batch.job import Job
from harvester.batch.progress import Progress
from harvester.cli import FAILED, UsageError, wrong_call
from harvester.cli.extract_options import add_arguments, fetcher_from, options_from, standard_input
from harvester.errors import InputError
from harvester.formats.records import Html, Layout, Writer
from harvester.plumbing.urls import is_url, redact

__all__ = ["add_arguments", "run"]

Input = str | Path | Document | Failure


def run(args: argparse.Namespace) -> int:
    with wrong_call():
        inputs = _inputs(args)
        single = not args.input and len(inputs) == 1 and _is_one_page(inputs[0])
        if args.url and not (single and is_url(args.url) and not isinstance(inputs[0], str)):
            raise UsageError("--url takes the http(s) address of one saved page, or of -")
        layout = Layout.choose(
            args.format,
            args.fields,
            available=("source", *FIELDS),
            output=None if args.dask else args.output,
            single=single,
        )
        job = Job(
            finish=layout.render_article,
            url=args.url,
            fetched_at=args.fetched_at,
            options=options_from(args),
        )
    if args.dask:
        from harvester.cli.extract_dask import run_on_cluster

        return run_on_cluster(args, inputs, job, layout)
    with wrong_call():
        _check_output(args.output, [*inputs, *(Path(name) for name in args.input)])
        writer = Writer(layout, args.output)
        results = _results(args, inputs, job, single)
    progress = Progress(inputs)
    # Articles that scroll past on a terminal show the progress themselves.
    if not (single or args.quiet or (args.output is None and sys.stdout.isatty())):
        results = progress.track(results)
    failures = 0
    with writer, closing(results):
        for result in results:
            if isinstance(result, Failure):
                failures += 1
                writer.abandon()
                progress.say(result)
            else:
                writer.write(result)
    if (failures or not writer.count) and not (single or args.quiet):
        progress.say(f"{writer.count:,} extracted, {failures:,} failed")
    return FAILED if failures else 0


def _inputs(args: argparse.Namespace) -> list[Input]:
    names = [*args.sources, *args.input]
    if not names:
        raise UsageError("name a URL, file, folder or archive, a list with --input, or - for stdin")
    if names.count("-") > 1:
        raise UsageError("standard input (-) can be read only once")
    inputs = [given for name in args.sources for given in _named(name)]
    for name in args.input:
        from harvester.batch.url_lists import parse_url_list
        from harvester.plumbing.textfiles import decode_text, read_text

        text = decode_text(sys.stdin.buffer.read(), name) if name == "-" else read_text(name)
        inputs += parse_url_list(text, name)
    if any(isinstance(given, Path) and is_archive(given) for given in inputs) and not args.dask:
        import_module("harvester.batch.warc")  # a missing extra is told before any work is done
    return inputs


def _named(name: str) -> list[Input]:
    if name == "-":
        return [_standard_input()]
    if is_url(name):
        return [name]
    if os.path.lexists(name):
        return [Path(name)]
    # Windows shells leave patterns to the program, and quoting one avoids "argument list too long".
    if matches := sorted(glob.glob(name, recursive=True)):  # noqa: PTH207
        return [Path(match) for match in matches]
    problem = "no such file or folder (a URL starts with https:// or http://, and has no spaces)"
    return [Failure(redact(name) if "://" in name else name, InputError(problem))]


def _standard_input() -> Document | Failure:
    try:
        return standard_input().updated(source="-")
    except InputError as error:
        return Failure.of("-", error)


def _is_one_page(given: Input) -> bool:
    return not isinstance(given, Path) or not (given.is_dir() or is_archive(given))


def _check_output(output: Path | None, inputs: Iterable[Input]) -> None:
    if output is None:
        return
    for path in (given for given in inputs if isinstance(given, Path) and given.exists()):
        if output.is_file() and output.samefile(path):
            raise UsageError(f"-o {output} is also an input: choose another name")
        if output.resolve().is_relative_to(path.resolve()) and is_page_or_archive(output):
            raise UsageError(f"-o {output} would be read as an input: put it outside {path}")
    # `-o *.html`, with the output's name forgotten, makes the first page the output.
    start = peek(output)
    if start.startswith(WARC_MAGIC) or (
        looks_like_page(start) and not start.startswith(Html.HEADER)
    ):
        raise UsageError(f"-o {output} is a saved page or archive: choose another name")


def _results(
    args: argparse.Namespace, inputs: list[Input], job: Job[bytes], single: bool
) -> Generator[bytes | Failure, None, None]:
    if single and not args.render and isinstance(inputs[0], Path | Document):
        return (job(page) for page in [inputs[0]])
    from harvester.batch.workers import Pipeline

    has_urls = any(isinstance(given, str) for given in inputs)
    if args.render and not has_urls:
        raise UsageError("--render loads pages from their URLs, and no URL is named")
    pipeline = Pipeline(
        workers=0 if single else args.workers,
        fetcher=fetcher_from(args) if has_urls else None,
        render=args.render,
        delay=args.delay if args.delay is not None else 0 if single else 1,
        robots=not args.ignore_robots,
    )
    return pipeline.run(job, expand(inputs))
