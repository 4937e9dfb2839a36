"""JSON Lines, in a file or on standard output."""

from __future__ import annotations

import io
import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from harvester.crawler.outputs import Output, OutputClosedError
from harvester.crawler.records import RECORD_FIELDS, Record
from harvester.crawler.store.locks import machine_lock
from harvester.formats.records import JsonLines
from harvester.plumbing.threads import in_own_thread

_LAYOUT = JsonLines(RECORD_FIELDS)
_LINE_START = b'{"id": "'
_ID = slice(len(_LINE_START), len(_LINE_START) + 32)
_BLOCK = 1 << 16


def _lines(records: Sequence[Record]) -> bytes:
    return b"".join(_LAYOUT.render(record.to_dict()) for record in records)


class JsonLinesFile(Output):
    """Appends each article exactly once. Each write opens the file anew, for log rotation."""

    def __init__(self, path: Path) -> None:
        self._path = path

    async def send(self, records: Sequence[Record]) -> None:
        await in_own_thread(lambda: self._append(records))

    async def already_sent(self, ids: Sequence[str]) -> Sequence[str]:
        return await in_own_thread(lambda: self._find(ids))

    def _append(self, records: Sequence[Record]) -> None:
        with self._opened() as file:
            file.write(_lines(records))
            file.flush()
            os.fsync(file.fileno())

    def _find(self, ids: Sequence[str]) -> list[str]:
        wanted = {id.encode() for id in ids}
        with self._opened() as file:
            file.seek(0)
            return [line[_ID].decode() for line in file if line[_ID] in wanted]

    @contextmanager
    def _opened(self) -> Iterator[BinaryIO]:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with machine_lock(str(self._path.resolve())), self._path.open("a+b") as file:
            _mend_last_line(file)
            yield file


def _mend_last_line(file: BinaryIO) -> None:
    """Drop a line that a crash or a full disk cut short. Anything else is kept, and ended."""
    start = end = file.seek(0, os.SEEK_END)
    step = 1
    while start:
        step = min(step, start)
        file.seek(start - step)
        newline = file.read(step).rfind(b"\n")
        start -= step - (newline + 1)
        if newline >= 0:
            break
        step = _BLOCK
    if start == end:
        return
    file.seek(start)
    line = file.read()
    if _LINE_START.startswith(line[: len(_LINE_START)]) and not _is_json(line):
        file.truncate(start)
    else:
        file.write(b"\n")


def _is_json(line: bytes) -> bool:
    try:
        json.loads(line)
    except ValueError:
        return False
    return True


class StandardOutput(Output):
    """What was printed cannot be read back, so the line in flight at a crash may repeat."""

    name = "stdout"
    batch_size = 1

    def __init__(self, _: bool = True) -> None:
        """Take the config's `stdout: true`, which says nothing more."""

    async def send(self, records: Sequence[Record]) -> None:
        try:
            await in_own_thread(lambda: _print(_lines(records)))
        except BrokenPipeError:
            raise OutputClosedError from None


def _print(content: bytes) -> None:
    try:
        descriptor = sys.stdout.fileno()
    except io.UnsupportedOperation:
        sys.stdout.write(content.decode())
        return
    # Past Python's buffer, whose lock would keep the process alive while a pipe is full.
    while content:
        content = content[os.write(descriptor, content) :]
