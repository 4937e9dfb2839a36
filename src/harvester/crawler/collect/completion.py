"""The rest of an article: its further pages, and the text of its PDFs.

Whatever fails here leaves the article as it is, with the cause in its evidence.
"""

from __future__ import annotations

import asyncio
import re
from collections.abc import Awaitable, Callable
from dataclasses import replace

from harvester.article import Article
from harvester.crawler.monitor.log import reason_of
from harvester.extractors import Attachment
from harvester.extractors.evidence import Evidence
from harvester.joining import Story, appended
from harvester.page.files import is_document, is_file_name

Reader = Callable[[str], Awaitable[Article]]

_MOST_FILES = 10
_MOST_TEXT = 500_000  # characters: a record holds its text three times, and must fit a store's row
_PDF = re.compile(r"(?i)\bpdf\b")


async def with_further_pages(article: Article, read_page: Reader) -> Article:
    story = Story.begin(article)
    while url := story.wanted:
        try:
            story = story.joined(await read_page(url))
        except Exception as error:
            story = story.stopped(_reason(error))
    return story.article


async def with_attached_text(article: Article, read_pdf: Reader) -> Article:
    """Read the files side by side, so that those which hang cost one timeout between them."""
    files = list(filter(_may_be_pdf, article.attachments))
    if not files:
        return article
    readings = (read_pdf(file.url) for file in files[:_MOST_FILES])
    results = await asyncio.gather(*readings, return_exceptions=True)
    notes, room = [], _MOST_TEXT
    for file, result in zip(files, results, strict=False):
        if isinstance(result, BaseException):
            notes.append(f"{file.name} not read: {_reason(result)}")
        elif (size := len(result.text)) > room:
            notes.append(f"{file.name} not read: past the limit of {_MOST_TEXT:,} characters")
        else:
            article, room = appended(article, result, file.name), room - size
            notes.append(f"{file.name} follows the text")
    if more := files[_MOST_FILES:]:
        notes.append(f"{len(more)} more not read: past the limit of {_MOST_FILES} files")
    return replace(article, evidence=Evidence(article.evidence, attachments="; ".join(notes)))


def _may_be_pdf(file: Attachment) -> bool:
    is_of_known_format = is_file_name(file.name) or is_document(file.url)
    return not is_of_known_format or _PDF.search(f"{file.name} {file.url}") is not None


def _reason(error: BaseException) -> str:
    if not isinstance(error, Exception):  # the poller is stopping
        raise error
    return reason_of(error)
