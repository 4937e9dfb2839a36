"""The shares of a cluster's work. Each is one task and one output file."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from harvester.batch.failure import Failure
from harvester.batch.files import peek
from harvester.batch.remote import RemoteArchive
from harvester.errors import InputError
from harvester.page.document import Document

PAGES_PER_SHARE = 500
_RECEIPTS = ".pages"  # a hidden folder, which readers of the output pass over


@dataclass(frozen=True)
class ArchiveShare:
    """An archive, which is done when its output exists."""

    output: Path
    archive: Path | RemoteArchive

    def __str__(self) -> str:
        return str(self.archive)

    def pages(self) -> Iterator[Document | Failure]:
        from harvester.batch.warc import read_pages

        return read_pages(self.archive)


@dataclass(frozen=True)
class PageShare:
    """Saved pages. A receipt names those that the output holds, since a folder may grow."""

    output: Path
    files: tuple[Path, ...]

    def __str__(self) -> str:
        more = len(self.files) - 1
        return f"{self.files[0]} and {more:,} more" if more else str(self.files[0])

    def pages(self) -> Iterator[Path]:
        return iter(self.files)

    @property
    def receipt(self) -> Path:
        return self.output.parent / _RECEIPTS / f"{self.output.name}.done"

    def receipt_text(self, failed: set[str]) -> str:
        return json.dumps([_identity(file) for file in self.files if str(file) not in failed])


Share = ArchiveShare | PageShare


def share_archives(
    archives: Iterable[Path | RemoteArchive], folder: Path, suffix: str
) -> list[ArchiveShare]:
    """A share for each archive, done or not.

    A file's output is named by a hash of its first record, which has the crawl's time and id.
    A later crawl under the same name is thus not mistaken for one that is done. A remote
    archive goes by its URL, so that planning asks nothing of its server.
    """
    shares: dict[Path, ArchiveShare] = {}
    for archive in archives:
        stem = re.sub(r"(?i)(\.warc)?(\.gz|\.zstd?)?$", "", archive.name)
        if isinstance(archive, Path):
            archive = archive.absolute()
            name = f"{stem}-{_digest(peek(archive))[:8]}"
        else:
            safe_stem = re.sub(r"[^\w.-]", "_", stem, flags=re.ASCII).lstrip("._")[:100]
            name = f"{safe_stem}-{_digest(str(archive).encode())[:16]}"
        output = folder.absolute() / f"{name}{suffix}"
        other = shares.setdefault(output, ArchiveShare(output, archive)).archive
        if _place(other) != _place(archive):
            raise InputError(f"{other} and {archive} would share one output file: rename one")
    return list(shares.values())


def share_pages(files: list[Path], folder: Path, suffix: str) -> list[PageShare]:
    """Shares for those of `files`, which are absolute, that no output in `folder` holds."""
    done = _done_pages(folder, suffix)
    shares = []
    # Cut before what is done is left out, so that a task of an interrupted run that is still
    # under way writes the same file as the task that replaces it.
    for start in range(0, len(files), PAGES_PER_SHARE):
        named = {_identity(file): file for file in files[start : start + PAGES_PER_SHARE]}
        if to_do := {key: file for key, file in named.items() if key not in done}:
            name = f"pages-{_digest(json.dumps(list(to_do)).encode())[:16]}{suffix}"
            shares.append(PageShare(folder.absolute() / name, tuple(to_do.values())))
    return shares


def _place(archive: Path | RemoteArchive) -> Path | str:
    return archive.resolve() if isinstance(archive, Path) else str(archive)


def _done_pages(folder: Path, suffix: str) -> set[str]:
    done: set[str] = set()
    for receipt in (folder / _RECEIPTS).glob(f"*{suffix}.done"):
        if (folder / receipt.stem).exists():
            try:
                done.update(json.loads(receipt.read_bytes()))
            except ValueError:
                raise InputError(f"{receipt} is damaged: delete it and {receipt.stem}") from None
    return done


def _identity(file: Path) -> str:
    with suppress(OSError):
        return f"{file.stat().st_size} {file}"
    return str(file)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
