"""`harvester extract --dask`."""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from importlib import import_module
from pathlib import Path

from harvester.batch import Failure
from harvester.batch.cluster import extract_archives, plan_outputs
from harvester.batch.files import is_archive
from harvester.batch.inputs import expand_folder
from harvester.batch.job import Dropped, Job
from harvester.batch.progress import Progress, closing_count
from harvester.cli import FAILED, UsageError, wrong_call
from harvester.formats.records import Layout, Parquet


def run_on_cluster(
    args: argparse.Namespace, inputs: Iterable[object], job: Job[bytes | Dropped], layout: Layout
) -> int:
    if args.output is None:
        raise UsageError("--dask needs -o DIR, a folder that every worker can reach")
    if isinstance(layout, Parquet):
        import_module("harvester.batch.parquet")  # a missing extra is told before any work is done
    archives, failures = _archives(inputs)
    with wrong_call():
        outputs = plan_outputs(archives, args.output, layout)
        args.output.mkdir(parents=True, exist_ok=True)
    to_do = {output: archive for output, archive in outputs.items() if not output.exists()}
    progress = Progress(total=len(to_do), unit="archive")
    for failure in failures:
        progress.say(failure)
    articles, failed = 0, len(failures)
    dropped: Counter[str] = Counter()
    if to_do:
        outcomes = extract_archives(args.dask, to_do, job, layout)
        with closing(outcomes if args.quiet else progress.track(outcomes)) as outcomes:
            for outcome in outcomes:
                articles += outcome.articles
                dropped += outcome.dropped
                failed += len(outcome.failures)
                for failure in outcome.failures:
                    progress.say(failure)
    if not args.quiet:
        skipped = f"{len(outputs) - len(to_do):,} of {len(outputs):,} archives were already done"
        progress.say(f"{closing_count(articles, failed, dropped)}; {skipped}")
    return FAILED if failed else 0


def _archives(inputs: Iterable[object]) -> tuple[list[Path], list[Failure]]:
    archives, failures = [], []
    for given in inputs:
        for item in expand_folder(given) if isinstance(given, Path) else [given]:
            if isinstance(item, Failure):
                failures.append(item)
            elif isinstance(item, Path) and is_archive(item):
                archives.append(item)
            else:
                raise UsageError("--dask takes WARC archives, and folders of them, only")
    return archives, failures
