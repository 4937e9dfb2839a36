import asyncio
import os
import signal
import threading
import time

import psutil
import pytest

from harvester import InputError
from harvester.plumbing.workers import WorkerDiedError, Workers
from tests.batch.support import wait_for


def test_calls_run_in_another_process_and_can_be_awaited():
    with Workers(1) as workers:
        assert asyncio.run(workers.run(os.getpid)) != os.getpid()
        assert workers.submit(int, "ff", base=16).result() == 255
        assert workers.submit(lambda: os.environ["OPENBLAS_NUM_THREADS"]).result() == "1"


def test_an_old_process_is_replaced_between_calls(monkeypatch):
    monkeypatch.setattr("harvester.plumbing.workers.CALLS_PER_PROCESS", 2)
    with Workers(1) as workers:
        a, b, c, d = (workers.submit(os.getpid).result() for _ in range(4))
        assert a == b != c == d
        assert not psutil.pid_exists(a)


def test_printing_does_not_disturb_replies(capfd):
    with Workers(1) as workers:
        assert workers.submit(lambda: os.write(1, b"noise")).result() == 5
    assert capfd.readouterr() == ("", "noise")


def test_errors_come_back_even_if_they_do_not_unpickle():
    class AwkwardError(Exception):
        def __init__(self, first, second):
            super().__init__(f"{first} {second}")

    def fail():
        raise AwkwardError("very", "awkward")

    with Workers(1) as workers:
        assert isinstance(workers.submit(int, "x").exception(), ValueError)
        assert "AwkwardError: very awkward" in str(workers.submit(fail).exception())
        assert isinstance(workers.submit(id, threading.Lock()).exception(), InputError)
        assert workers.submit(abs, -1).result() == 1


def test_a_death_fails_only_the_running_call():
    def work(number):
        return os.kill(os.getpid(), signal.SIGKILL) if number == 2 else number

    with Workers(2) as workers:
        futures = [workers.submit(work, number) for number in range(6)]
        with pytest.raises(WorkerDiedError, match="signal 9"):
            futures.pop(2).result()
        assert [future.result() for future in futures] == [0, 1, 3, 4, 5]


def test_a_worker_killed_while_idle_fails_nothing():
    with Workers(1) as workers:
        process = psutil.Process(workers.submit(os.getpid).result())
        process.kill()
        wait_for(lambda: process.status() == psutil.STATUS_ZOMBIE and process.num_threads() == 1)
        assert workers.submit(os.getpid).result() != process.pid


def test_closing_does_not_wait_for_a_stuck_call():
    with Workers(1) as workers:
        pid = workers.submit(os.getpid).result()
        wait_for(workers.submit(time.sleep, 1000).running)
    assert not psutil.pid_exists(pid)
