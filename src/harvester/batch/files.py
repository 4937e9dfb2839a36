"""Which files are pages or PDFs, which are archives, and which of them a folder holds."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from harvester.batch.failure import Failure
from harvester.errors import InputError
from harvester.page.parsing import is_pdf
from harvester.plumbing.compression import READ_ERRORS, unpacked

_PAGE_NAME = re.compile(r"\.([sx]?html?|pdf)(\.gz)?$", re.IGNORECASE)
_ARCHIVE_NAME = re.compile(r"\.warc(\.gz|\.zstd?)?$", re.IGNORECASE)
_PAGE_START = re.compile(rb"[^\w<]*(?=<).*?<(!doctype\s+html|html|head|body)[\s>]", re.I | re.S)
WARC_MAGIC = b"WARC/"
PEEK_BYTES = 2048


def looks_like_page(start: bytes) -> bool:
    return is_pdf(start) or _PAGE_START.match(start[:PEEK_BYTES]) is not None


def is_archive(path: Path) -> bool:
    if _PAGE_NAME.search(path.name):
        return False
    return bool(_ARCHIVE_NAME.search(path.name)) or peek(path).startswith(WARC_MAGIC)


def is_page_or_archive(path: Path) -> bool:
    """Go by the name or, for the likes of `story.php?id=7`, by the first bytes."""
    return bool(_PAGE_NAME.search(path.name)) or is_archive(path) or looks_like_page(peek(path))


def peek(path: Path) -> bytes:
    """Return a file's first bytes, unpacked; none if it cannot be read."""
    try:
        if not path.is_file():  # what is read from a pipe is gone
            return b""
        with path.open("rb") as file:
            return unpacked(file).read(PEEK_BYTES)
    except READ_ERRORS:
        return b""


def files_in(folder: Path) -> Iterator[Path | Failure]:
    """Yield the pages and archives under a folder, in name order."""
    empty = True
    for found in _walk(folder, ancestors=()):
        empty = False
        yield found
    if empty:
        yield Failure(str(folder), InputError("the folder holds no HTML page, PDF or WARC archive"))


def _walk(folder: Path, ancestors: tuple[Path, ...]) -> Iterator[Path | Failure]:
    if (real := folder.resolve()) in ancestors:  # a link back up
        return
    try:
        with os.scandir(folder) as entries:
            listing = sorted((entry.name, entry.is_dir()) for entry in entries)
    except OSError as error:
        yield Failure.unreadable(str(folder), error)
        return
    for name, is_folder in listing:
        path = folder / name
        if name.startswith("."):
            continue
        if is_folder:
            if not _holds_page_assets(path):
                yield from _walk(path, (*ancestors, real))
        elif is_page_or_archive(path):
            yield path


def _holds_page_assets(folder: Path) -> bool:
    """Whether this is where a browser's "Save page" put a page's frames and adverts."""
    page = folder.name.removesuffix("_files")
    return page != folder.name and any(
        (folder.parent / (page + suffix)).is_file() for suffix in (".html", ".htm")
    )
