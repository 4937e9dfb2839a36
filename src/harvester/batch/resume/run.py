"""Writes a run's results so that another run can go on where it stopped."""

from __future__ import annotations

import errno
import os
import zlib
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self

from harvester.batch.failure import Failure
from harvester.batch.inputs import Item, name_of
from harvester.batch.job import Dropped
from harvester.batch.resume.journal import Entry, Journal, key_of
from harvester.batch.resume.targets import FileTarget, FolderTarget, Target
from harvester.formats.article_files import ArticleFile
from harvester.formats.records import Layout, Parquet
from harvester.page.document import Document


class Run:
    """Pass the inputs through `to_do`, and give `take` a result for each, in order.

    An input that failed is not done, so a run that resumes tries it again.
    """

    can_resume = True

    def __init__(
        self, layout: Layout, path: Path, settings: Mapping[str, object], *, resume: bool
    ) -> None:
        self._skipped = 0
        self._target = _target(layout, path)
        self._journal = Journal(self._target.journal_path, settings)
        self._base = path.absolute().parent
        self._resume = resume
        self._done: Counter[int] = Counter()  # a count, since an input may be named twice
        self._keys: deque[int] = deque()  # of the inputs that are under way
        self._has_begun = self._has_failure = False
        self._keep_journal = resume
        self._open = ExitStack()

    def remark(self) -> str:
        """What the closing count should add about the earlier run."""
        remark = f"; {self._skipped:,} already done" if self._resume else ""
        if others := self._done.total():
            remark += f", and {others:,} kept from inputs that this run does not name"
        return remark

    def __enter__(self) -> Self:
        with ExitStack() as opening:
            opening.push(self._close_journal)
            opening.enter_context(self._target)
            if self._resume and (self._target.path.exists() or self._journal.exists()):
                self._recover()
            self._open = opening.pop_all()
        return self

    def __exit__(self, error_type: type[BaseException] | None, *exc_info: Any) -> None:
        if error_type is None and not self._has_failure:
            with self._open:
                self._begin()  # no input is a result too
        else:
            self._open.__exit__(error_type, *exc_info)

    def to_do(self, items: Iterable[Item]) -> Iterator[Item]:
        for item in items:
            key = self._key(item)
            if self._done and not isinstance(item, Failure) and self._claim(key, item):
                self._skipped += 1
            else:
                self._keys.append(key)
                yield item

    def take(self, result: bytes | Dropped | Failure) -> None:
        key = self._keys.popleft()
        if isinstance(result, Failure):
            self._has_failure = self._keep_journal = True
            return
        self._begin()
        if isinstance(result, Dropped):
            self._keep_journal = True
            self._journal.note(Entry(key, dropped=result.option))
        else:
            self._journal.note(Entry.written(key, result))
            self._target.write(key, result)

    def _begin(self) -> None:
        """Put off until the first result, so that a run with none leaves the output alone."""
        if self._has_begun:
            return
        self._has_begun = True
        try:
            self._journal.path.parent.mkdir(parents=True, exist_ok=True)
            self._journal.lock()
        except OSError as error:
            # A file that we may write can lie in a folder that we may not.
            if self._resume or error.errno not in (errno.EACCES, errno.ENAMETOOLONG):
                raise
        self._target.begin()
        self._journal.go_on()

    def _recover(self) -> None:
        if not self._journal.exists():
            self._journal.create(self._target.survey())
        self._journal.lock()
        for entry in self._journal.entries():
            if not (entry.dropped or self._target.holds(entry)):
                break
            self._done[entry.key] += 1
        self._target.go_on()
        self._journal.go_on()
        self._has_begun = True

    def _claim(self, key: int, item: Item) -> bool:
        # An output that had no journal knows its inputs only by `source`.
        for known in (key, key_of(name_of(item))):
            if self._done[known]:
                self._done[known] -= 1
                return True
        return False

    def _key(self, item: Item) -> int:
        """The same for one input however its path is spelt, and if all is moved together."""
        if isinstance(item, Document) and isinstance(item.content, bytes):
            return key_of(item.url, str(item.fetched_at), zlib.crc32(item.content))
        if isinstance(item, Path):
            with suppress(ValueError):  # on another drive
                return key_of("file", os.path.relpath(item, self._base))
        return key_of(name_of(item))

    def _close_journal(self, error_type: object, *exc_info: object) -> None:
        """After a run in which every input gave a record, the output says all."""
        self._journal.close(remove=error_type is None and not self._keep_journal)


def _target(layout: Layout, path: Path) -> Target:
    if isinstance(layout, Parquet):
        from harvester.batch.resume.parquet_target import ParquetTarget

        return ParquetTarget(layout, path)
    return (FolderTarget if isinstance(layout, ArticleFile) else FileTarget)(layout, path)
