"""Turns what callers pass into single pages to work on, each with a name."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from lxml import etree

from harvester.batch.failure import Failure
from harvester.batch.files import files_in, is_archive
from harvester.errors import HarvesterError, InputError
from harvester.page.document import Document
from harvester.page.parsing import parse
from harvester.plumbing.urls import is_url, redact

if TYPE_CHECKING:
    from harvester.batch.remote import RemoteArchive
    from harvester.fetch import AsyncFetcher, Fetcher

TREES = (etree._Element, etree._ElementTree)


@dataclass(frozen=True, repr=False)
class Address:
    """A URL that is yet to be downloaded."""

    url: str

    @property
    def source(self) -> str:
        return redact(self.url)


Item = Path | Document | Address | Failure


def name_of(item: Item) -> str:
    return str(item) if isinstance(item, Path) else item.source


def is_remote_archive(given: object) -> bool:
    if not isinstance(given, str) or "://" not in given:
        return False
    from harvester.batch.remote import is_archive_url

    return is_archive_url(given)


def archived_pages(archive: Path | RemoteArchive) -> Iterator[Item]:
    try:
        from harvester.batch.warc import read_pages

        yield from read_pages(archive)
    except HarvesterError as error:  # damage, or the extra is missing
        yield Failure.of(str(archive), error)


def expand(
    inputs: Iterable[object],
    fetcher: Fetcher | AsyncFetcher | None = None,
    pages_of: Callable[[Path | RemoteArchive], Iterator[Item]] = archived_pages,
) -> Iterator[Item]:
    """Yield an item for each input, and for each page of a folder or archive, lazily."""
    for position, given in enumerate(inputs):
        if is_remote_archive(given):
            from harvester.batch.remote import archives_at

            for found in archives_at(str(given), fetcher):
                yield from [found] if isinstance(found, Failure) else pages_of(found)
        elif isinstance(given, os.PathLike):
            for file in expand_folder(Path(given)):
                if isinstance(file, Path) and is_archive(file):
                    yield from pages_of(file)
                else:
                    yield file
        else:
            yield _item(given, f"input[{position}]")


def expand_folder(path: Path) -> Iterable[Path | Failure]:
    # Unlike Path.is_dir, this never raises: the reader reports what is wrong with the path.
    return files_in(path) if os.path.isdir(path) else [path]  # noqa: PTH112


def _item(given: object, position: str) -> Item:
    if isinstance(given, Failure):
        return given
    if isinstance(given, Document):
        return replace(given, source=given.source or redact(given.url or position))
    if isinstance(given, TREES):  # a tree cannot be pickled
        markup = "".join(
            etree.tostring(root, method="html", encoding="unicode", with_tail=False)
            for root in parse(given)
        )
        return Document(markup, source=position)
    if isinstance(given, bytes | bytearray):
        return Document(bytes(given), source=position)
    if not isinstance(given, str):
        problem = f"expected a URL, markup, a Path or an lxml tree, not {type(given).__name__}"
        return Failure(position, InputError(problem))
    if is_url(given):
        return Address(given.strip())
    if "<" in given or not given.strip():
        return Document(given, source=position)
    problem = "neither a URL nor HTML: start a URL with https://, and pass a file as a pathlib.Path"
    return Failure(redact(given.strip()[:2000])[:200], InputError(problem))
