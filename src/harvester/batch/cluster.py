"""WARC archives on a Dask cluster: one task and one output file for each."""

from __future__ import annotations

import glob
import hashlib
import os
import re
import uuid
from collections import Counter
from collections.abc import Generator, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from harvester.batch.failure import ExtractionError, Failure
from harvester.batch.files import peek
from harvester.batch.job import Dropped, Job
from harvester.batch.writers import writer_for
from harvester.errors import HarvesterError, InputError, needs_extra
from harvester.formats.records import Layout

with needs_extra("dask"):
    import warcio  # noqa: F401 - so that the hint names this extra
    from distributed import Client, KilledWorker, as_completed
    from distributed.comm.addressing import get_address_host_port

_CONNECT_SECONDS = 10


class ClusterError(HarvesterError):
    """The Dask scheduler cannot be reached, or was lost."""


@dataclass(frozen=True)
class Outcome:
    """How many articles an archive gave, and what failed: some of its pages, or all of it."""

    articles: int
    failures: list[Failure]
    dropped: Counter[str] = field(default_factory=Counter)


def plan_outputs(archives: Iterable[Path], folder: Path, layout: Layout) -> dict[Path, Path]:
    """Map each output file to its archive.

    The name holds a hash of the archive's first record, which has the crawl's time and id.
    A later crawl under the same file name is thus not mistaken for one that is done.
    """
    outputs: dict[Path, Path] = {}
    for archive in archives:
        stem = re.sub(r"(?i)(\.warc)?(\.gz|\.zst)?$", "", archive.name)
        digest = hashlib.sha256(peek(archive)).hexdigest()[:8]
        output = folder.absolute() / f"{stem}-{digest}{layout.suffix}"
        other = outputs.setdefault(output, archive.absolute())
        if other.resolve() != archive.resolve():
            raise InputError(f"{other} and {archive} would share one output file: rename one")
    return outputs


def extract_archives(
    address: str, outputs: dict[Path, Path], job: Job[bytes | Dropped], layout: Layout
) -> Generator[Outcome, None, None]:
    """Run a task for each output, and yield the outcomes as they come."""
    try:
        get_address_host_port(address)  # a Client with a malformed address hangs as it closes
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise ClusterError(f"cannot reach the Dask scheduler: {error}") from None
    with client:
        futures = {
            client.submit(_extract_archive, archive, output, job, layout, pure=False): archive
            for output, archive in outputs.items()
        }
        for future in as_completed(list(futures), loop=client.loop):  # type: ignore[no-untyped-call]
            archive = futures.pop(future)
            if future.cancelled():
                raise ClusterError("lost the Dask scheduler: run the command again to go on")
            try:
                outcome = future.result()
            except KilledWorker:
                died = ClusterError("every worker that tried this archive died")
                outcome = Outcome(0, [Failure(str(archive), died)])
            except Exception as error:
                outcome = Outcome(0, [Failure.of(str(archive), error)])
            # A result that is still held would be computed again if its worker died.
            future.release()
            yield outcome


def _extract_archive(
    archive: Path, output: Path, job: Job[bytes | Dropped], layout: Layout
) -> Outcome:
    from harvester.batch.warc import ArchiveError, read_pages

    # Each attempt has a file of its own: a worker that was given up for dead may still write.
    partial = output.with_name(f".{output.name}.{uuid.uuid4().hex}.part")
    failures = []
    dropped: Counter[str] = Counter()
    try:
        with writer_for(layout, partial) as writer:
            for page in read_pages(archive):
                result = page if isinstance(page, Failure) else job(page)
                if isinstance(result, Failure):
                    failures.append(result)
                elif isinstance(result, Dropped):
                    dropped[result.option] += 1
                else:
                    writer.write(result)
        # Nothing but crashes points at the worker's installation, so a rerun should try again.
        crashed = any(isinstance(each.error, ExtractionError) for each in failures)
        if writer.count or dropped or not crashed:
            _publish(partial, output)
    except ArchiveError as error:
        # With an output file, a rerun would take the archive for done.
        raise ArchiveError(f"{error}; no output was written for it") from None
    finally:
        partial.unlink(missing_ok=True)
    return Outcome(writer.count, failures, dropped)


def _publish(partial: Path, output: Path) -> None:
    try:
        with partial.open("r+b") as file:
            os.fsync(file.fileno())
        partial.replace(output)
    except FileNotFoundError:
        if not output.exists():  # else another attempt finished first, and cleared this one away
            raise
    for abandoned in output.parent.glob(f".{glob.escape(output.name)}.*.part"):
        abandoned.unlink(missing_ok=True)
