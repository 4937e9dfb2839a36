"""Throwaway database servers on loopback. Import the fixtures into a conftest.py to use them."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
import sqlalchemy as sa

from tests.programs import program

_numbers = itertools.count()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, what="the condition", timeout=60):
    """Return the first true value of `condition()`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.03)
    return value


@contextmanager
def _running(command, folder, answers, **options):
    log = Path(folder, "server.log")
    with log.open("wb") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, cwd=folder, **options)

    def ready():
        assert process.poll() is None, log.read_text()
        try:
            answers()
        except (sa.exc.OperationalError, httpx.TransportError):
            return False
        return True

    try:
        wait_for(ready, command[0])
        yield
    finally:
        process.terminate()
        process.wait(60)


def _execute(url, statement):
    engine = sa.create_engine(url, isolation_level="AUTOCOMMIT", poolclass=sa.NullPool)
    with engine.connect() as connection:
        connection.exec_driver_sql(statement)


@pytest.fixture(scope="session")
def mariadb_server():
    install, server, port = program("mariadb-install-db"), program("mariadbd"), free_port()
    url = f"mysql+pymysql://root@127.0.0.1:{port}/mysql"
    with tempfile.TemporaryDirectory() as folder:
        common = ["--no-defaults", f"--datadir={folder}/data", "--innodb-log-file-size=8M"]
        common += [f"--tmpdir={folder}"]  # in a shared one, servers delete each other's tables
        common += ["--user=root"] if os.geteuid() == 0 else []
        setup = [install, *common, "--auth-root-authentication-method=normal", "--skip-test-db"]
        subprocess.run(setup, check=True, capture_output=True)
        listen = ["--bind-address=127.0.0.1", f"--port={port}", f"--socket={folder}/socket"]
        with _running([server, *common, *listen], folder, lambda: _execute(url, "SELECT 1")):
            yield url


@pytest.fixture(scope="session")
def postgresql_server():
    initdb, server, port = program("initdb"), program("postgres"), free_port()
    url = f"postgresql+psycopg://postgres@127.0.0.1:{port}/postgres"
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        data = ["-D", f"{folder}/data"]
        setup = [initdb, *data, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "-N"]
        subprocess.run(setup, check=True, capture_output=True, user=user, cwd=folder)
        command = [server, *data, "-F", "-h", "127.0.0.1", "-p", str(port), "-k", folder]
        with _running(command, folder, lambda: _execute(url, "SELECT 1"), user=user):
            yield url


@pytest.fixture(params=["sqlite", "mariadb", "postgresql"])
def store_url(request, tmp_path):
    """An empty store of each kind, as a user would write it in a config."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/store.db"
    server = request.getfixturevalue(f"{request.param}_server")
    name = f"store_{next(_numbers)}"
    _execute(server, f"CREATE DATABASE {name}")
    return str(sa.make_url(server).set(drivername=request.param, database=name))


@pytest.fixture
def influxdb(tmp_path):
    """The URL of an InfluxDB that reports its usage to nobody."""
    server, port = program("influxd"), free_port()
    (tmp_path / "influxdb.conf").write_text(f"""
        reporting-enabled = false
        reporting-disabled = true
        bind-address = "127.0.0.1:{free_port()}"
        [meta]
        dir = "{tmp_path}/meta"
        [data]
        dir = "{tmp_path}/data"
        wal-dir = "{tmp_path}/wal"
        [monitor]
        store-enabled = false
        [http]
        bind-address = "127.0.0.1:{port}"
    """)
    url = f"http://127.0.0.1:{port}"
    command = [server, "run", "-config", "influxdb.conf"]
    with _running(command, tmp_path, lambda: httpx.get(f"{url}/ping", trust_env=False)):
        yield url
