"""Telling a file, such as a PDF or a workbook, from a page: by its address or by its name."""

from __future__ import annotations

import re

FORMATS = r"pdf|hwpx?|docx?|xls[xm]?|pptx?|od[tsp]|rtf|csv|zip|7z|rar|tgz|tar\.gz"
_DOCUMENT = re.compile(rf"\.({FORMATS})($|[?&;#])", re.IGNORECASE)
_DOWNLOAD = re.compile(
    r"[/_](\w{0,30}file_?down\w{0,30}|download(_?file)?)(\.\w+)?\?", re.IGNORECASE
)


def is_document(url: str) -> bool:
    return _DOCUMENT.search(url, url.find("/", len("https://"))) is not None


def is_download(url: str) -> bool:
    return _DOWNLOAD.search(url) is not None


def is_file_name(text: str) -> bool:
    return _DOCUMENT.search(text) is not None
