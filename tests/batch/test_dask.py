import subprocess

import psutil
import pytest
from distributed import LocalCluster

from harvester.batch.cluster import extract_archives, plan_outputs
from harvester.batch.job import Job
from harvester.formats.records import JsonLines
from tests.batch.support import COMMAND, packed, records, story_records, wait_for


@pytest.fixture(scope="module")
def cluster():
    # With any other host or with threads for workers, Dask looks up its outside address.
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
    ) as cluster:
        yield cluster


def titles_in(folder):
    return sorted(row["title"] for file in folder.iterdir() for row in records(file.read_text()))


def test_every_record_comes_out_once_when_a_worker_is_killed(cluster, tmp_path):
    names = [[f"{archive}-{page}" for page in range(150)] for archive in range(4)]
    for number, pages in enumerate(names):
        (tmp_path / f"{number}.warc.gz").write_bytes(packed(story_records(pages)))
    out = tmp_path / "out"
    options = ["--dask", cluster.scheduler_address, "-o", out, "--fields=title"]
    call = [*COMMAND, *tmp_path.glob("*.warc.gz"), *options]
    workers = [psutil.Process(nanny.pid) for nanny in cluster.workers.values()]

    def kill_one_in_mid_file():
        for worker in workers:
            if any(file.path.endswith(".part") for file in worker.open_files()):
                worker.kill()
                return True
        return False

    with subprocess.Popen(call, stderr=subprocess.PIPE, text=True) as run:
        wait_for(kill_one_in_mid_file)
        assert run.stderr.read().startswith("harvester: 600 extracted, 0 failed")
    assert run.returncode == 0
    assert len(list(out.iterdir())) == 4
    assert titles_in(out) == sorted(f"Story {name}" for pages in names for name in pages)


def test_a_malformed_address_is_one_line(harvester, tmp_path):
    (tmp_path / "a.warc").write_bytes(packed(story_records("a")))
    status, _, err = harvester(tmp_path / "a.warc", "--dask=tpc://127.0.0.1:1", "-o", tmp_path)
    assert (status, err.count("\n")) == (1, 1)
    assert "unknown address scheme" in err


def test_an_archive_that_only_crashed_is_not_taken_for_done(cluster, tmp_path):
    archive = tmp_path / "a.warc"
    archive.write_bytes(packed(story_records("a")))
    layout, broken = JsonLines(("title",)), Job(finish=lambda *result: 1 / 0)
    outputs = plan_outputs([archive], tmp_path, layout)
    (outcome,) = extract_archives(cluster.scheduler_address, outputs, broken, layout)
    assert "ZeroDivisionError" in str(outcome.failures[0])
    assert list(tmp_path.iterdir()) == [archive]


def test_a_rerun_does_only_what_is_missing(cluster, harvester, tmp_path):
    crawl, out = tmp_path / "crawl", tmp_path / "out"
    crawl.mkdir()
    (crawl / "a.warc.gz").write_bytes(packed(story_records("a")))
    (crawl / "b.warc.gz").write_bytes(packed(story_records("bc"))[:-50])
    call = [crawl, "--dask", cluster.scheduler_address, "-o", out]

    status, _, err = harvester(*call)
    assert status == 1
    assert "b.warc.gz: the archive is cut short" in err
    (done,) = out.iterdir()
    written = done.stat()

    (crawl / "b.warc.gz").write_bytes(packed(story_records("bc")))
    assert harvester(*call)[0] == 0
    assert done.stat().st_mtime_ns == written.st_mtime_ns
    assert titles_in(out) == ["Story a", "Story b", "Story c"]

    (crawl / "a.warc.gz").write_bytes(packed(story_records("d")))  # a new crawl, by an old name
    assert harvester(*call)[0] == 0
    assert titles_in(out) == ["Story a", "Story b", "Story c", "Story d"]
