"""Bulk extraction by the command line: cores, a rival, memory and WARC throughput.

    python -m benchmarks.bulk CORPUS

Each figure is a whole command's run, start-up included, pinned to one or two cores.
Needs Linux and an otherwise idle machine.
"""

from __future__ import annotations

import argparse
import io
import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from benchmarks.corpus import LabelledPage, load

# What trafilatura's JSON holds: no detected language, and the body in one form only.
RIVALS_FIELDS = "source,url,title,summary,published,authors,tags,image,site_name,text"


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_megabytes: float
    results: int


def run(command: list[str | Path], cores: int, watch_memory: bool = False) -> Run:
    """Run a command in an empty folder; its results are the lines of the files it leaves."""
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=scratch, stderr=errors, preexec_fn=lambda: os.sched_setaffinity(0, allowed)
        )
        peak = _peak_memory(process) if watch_memory else 0
        status = process.wait()
        seconds = time.perf_counter() - started
        results = 0
        for path in filter(Path.is_file, Path(scratch).rglob("*")):
            with path.open("rb") as file:
                results += sum(1 for _ in file)
        # Status 1 is expected: a corpus holds a few bot checks and error pages.
        if status not in (0, 1) or not results:
            errors.seek(0)
            raise SystemExit(f"{command[:4]} failed:\n{errors.read().decode()[-2000:]}")
    return Run(seconds, peak / 1e6, results)


def _peak_memory(process: subprocess.Popen[bytes]) -> int:
    """The largest resident size of the process and its workers together."""
    parent, peak = psutil.Process(process.pid), 0
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [parent, *parent.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.05)
    return peak


def harvester(source: Path, *options: str) -> list[str | Path]:
    return [sys.executable, "-m", "harvester", "extract", source, "-o", "out.jsonl", *options]


def trafilatura(program: Path, folder: Path) -> list[str | Path]:
    options = ["--json", "--with-metadata", "--parallel", "2", "--keep-dirs", "-o", "out"]
    return [program.absolute(), "--input-dir", folder, *options]


def write_folder(folder: Path, pages: list[LabelledPage], count: int) -> Path:
    """Save `count` pages, going round the corpus again with hard links."""
    folder.mkdir()
    for number in range(count):
        path = folder / f"{number:06}.html"
        if number < len(pages):
            path.write_bytes(pages[number].html)
        else:
            path.hardlink_to(folder / f"{number % len(pages):06}.html")
    return folder


def write_archive(path: Path, pages: list[LabelledPage], count: int) -> Path:
    with path.open("wb") as file:
        writer = WARCWriter(file, gzip=True)
        for page in itertools.islice(itertools.cycle(pages), count):
            headers = [("Content-Type", page.content_type or "text/html")]
            record = writer.create_warc_record(
                page.url or "https://example.com/",
                "response",
                payload=io.BytesIO(page.html),
                http_headers=StatusAndHeaders("200 OK", headers, protocol="HTTP/1.1"),
            )
            writer.write_record(record)
    return path


def measure_speed(folder: Path, archive: Path, args: argparse.Namespace) -> None:
    commands = {
        "folder, 1 core": (harvester(folder), 1),
        "folder, 2 cores": (harvester(folder), 2),
        "folder, 2 cores, trafilatura's fields": (harvester(folder, "--fields", RIVALS_FIELDS), 2),
        "WARC, 2 cores": (harvester(archive), 2),
    }
    if args.trafilatura.exists():
        commands["trafilatura, 2 cores"] = (trafilatura(args.trafilatura, folder), 2)
    else:
        print(f"No comparison: {args.trafilatura} is not installed.\n")
    # The commands take turns, so that a drift in the machine's speed falls on all alike.
    rounds = [{name: run(*call) for name, call in commands.items()} for _ in range(args.rounds)]
    print(f"| {args.pages:,} pages | Pages/s, median | Range | Results |\n|---|---|---|---|")
    rate = {}
    for name in commands:
        rates = [args.pages / runs[name].seconds for runs in rounds]
        rate[name] = statistics.median(rates)
        spread = f"{min(rates):.0f} to {max(rates):.0f}"
        print(f"| {name} | {rate[name]:.0f} | {spread} | {rounds[0][name].results:,} |")
    print(f"\nGain from a second core: {rate['folder, 2 cores'] / rate['folder, 1 core']:.2f}x")
    if rival := rate.get("trafilatura, 2 cores"):
        for name in ("folder, 2 cores", "folder, 2 cores, trafilatura's fields"):
            print(f"Against trafilatura ({name}): {rate[name] / rival:.1f}x")
    megabytes = archive.stat().st_size / 1e6 * rate["WARC, 2 cores"] / args.pages
    print(f"WARC: {megabytes:.1f} MB/s of .warc.gz")


def measure_memory(scratch: Path, pages: list[LabelledPage], counts: list[int]) -> None:
    print("\n| Pages | Peak MB, all processes, 2 cores |\n|---|---|")
    for count in counts:
        # The smaller run's pages over again, so that both meet the same largest page.
        folder = write_folder(scratch / f"memory-{count}", pages[: min(counts)], count)
        peak = run(harvester(folder), 2, watch_memory=True).peak_megabytes
        print(f"| {count:,} | {peak:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("corpus", type=Path, help="a folder of labelled pages")
    add("--pages", type=int, default=2000, help="pages in each timed run")
    add("--rounds", type=int, default=3, help="timed runs of each command; 0 for none")
    add("--memory", type=int, nargs="*", default=[2000, 20000], metavar="PAGES")
    add("--trafilatura", type=Path, default=Path(".rivals/trafilatura/bin/trafilatura"))
    args = parser.parse_args()
    if len(os.sched_getaffinity(0)) < 2:
        raise SystemExit("this benchmark needs two cores")
    pages = list(load(args.corpus))
    # Evenly through the corpus, so that a sample draws on every set.
    pages = [pages[n * len(pages) // args.pages] for n in range(args.pages)]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if args.rounds:
            folder = write_folder(scratch / "pages", pages, args.pages)
            measure_speed(folder, write_archive(scratch / "a.warc.gz", pages, args.pages), args)
        if args.memory:
            measure_memory(scratch, pages, args.memory)


if __name__ == "__main__":
    main()
