"""The file or pipe that records go to, each one whole."""

from __future__ import annotations

import errno
import gzip
import io
import os
import signal
import sys
import threading
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO, Self


class Output:
    """Writes records between a header and a footer; gzipped if the name ends in `.gz`.

    The file is opened at the first record, so a run that fails before it has a result
    leaves an existing file as it was. Ctrl-C waits for the record that is being written.
    """

    def __init__(self, path: Path | None, header: bytes, separator: bytes, footer: bytes) -> None:
        if path:
            _check_writable(path)
        self.count = 0
        self._path = path
        self._header, self._separator, self._footer = header, separator, footer
        self._stream: BinaryIO | io.BufferedIOBase | None = None
        self._cleanup = ExitStack()
        self._writing = self._interrupted = self._abandoned = False

    def __enter__(self) -> Self:
        in_main_thread = threading.current_thread() is threading.main_thread()
        if in_main_thread and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            previous = signal.signal(signal.SIGINT, self._on_interrupt)
            self._cleanup.callback(signal.signal, signal.SIGINT, previous)
        return self

    def write(self, record: bytes) -> None:
        """Write and flush one rendered record."""
        self._send((self._separator if self.count else self._header) + record)

    def abandon(self) -> None:
        """Write no empty result: if there has been no record, the file is left alone."""
        self._abandoned = True

    def __exit__(self, error_type: object, *exc_info: object) -> None:
        with self._cleanup:
            if self._writing:  # the write itself failed, so nothing can follow it
                return
            self._interrupted = False
            if self.count:
                self._send(self._footer, records=0)
            elif error_type is None and not self._abandoned:
                self._send(self._header + self._footer, records=0)

    def _send(self, content: bytes, records: int = 1) -> None:
        self._writing = True
        self._stream = self._stream or self._open()
        while content:  # an unbuffered stream may take only a part
            content = content[self._stream.write(content) :]
        self._stream.flush()
        self.count += records
        self._writing = False
        if self._interrupted:
            raise KeyboardInterrupt

    def _open(self) -> BinaryIO | io.BufferedIOBase:
        if self._path is None:
            return sys.stdout.buffer
        if self._path.suffix.lower() == ".gz":
            return self._cleanup.enter_context(gzip.GzipFile(self._path, "wb", compresslevel=4))
        return self._cleanup.enter_context(self._path.open("wb"))

    def _on_interrupt(self, *signal_info: object) -> None:
        # A second Ctrl-C gets out of a write to a pipe that nobody reads.
        if self._interrupted or not self._writing:
            raise KeyboardInterrupt
        self._interrupted = True


def _check_writable(path: Path) -> None:
    if path.is_dir():
        problem = errno.EISDIR
    elif not path.parent.is_dir():
        problem = errno.ENOENT
    elif not os.access(path if path.exists() else path.parent, os.W_OK):
        problem = errno.EACCES
    else:
        return
    raise OSError(f"cannot write {path}: {os.strerror(problem)}")
