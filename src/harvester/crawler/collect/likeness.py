"""How alike two articles are in their text and in what they attach."""

from __future__ import annotations

import re
from collections.abc import Mapping
from html import unescape
from typing import Any

from harvester.crawler.store.keys import place_key
from harvester.lexicon import pattern
from harvester.page.files import is_document
from harvester.plumbing.urls import clean

Fields = Mapping[str, Any]  # `Article.to_dict()`, of this release or an earlier one

_NUMBER = re.compile(r"\d[\d.,]*")
_ADDRESS = re.compile(r'<(?:a href|img src)="([^"]*)"')
_STUB = 200  # bytes of a text that may say no more than "see the attachment"
_COUNTER_LINE = 100


def without_numbers(text: str) -> str:
    return _NUMBER.sub("0", text)


def is_stub(fields: Fields) -> bool:
    return len(fields["text"].encode()) < _STUB


def attachments(fields: Fields) -> set[str]:
    """Return keys for the files that belong to an article. Identity knows them from here alone.

    They are its attachments, the documents that its body links to and, of a stub, any link or
    picture.
    """
    takes_any = is_stub(fields)
    linked = (unescape(url) for url in _ADDRESS.findall(fields.get("html") or ""))
    urls = [url for url in linked if takes_any or is_document(url)]
    urls += [file["url"] for file in fields.get("attachments") or ()]
    return {place_key(url) for url in map(clean, urls) if url}


def attachments_of(old: Fields, new: Fields) -> tuple[set[str], set[str]]:
    """Return both articles' files, known equally well: an earlier release listed none."""
    is_listed = old.get("attachments") is not None
    return attachments(old), attachments(new if is_listed else {**new, "attachments": None})


def says_the_same(first: str, second: str) -> bool:
    """Whether the texts differ in nothing but a count of readers."""
    return _lines(first) == _lines(second)


def is_extended(first: str, second: str) -> bool:
    """Whether one text is all of the other, with at most as much again added."""
    return _shared(first, second) == 1 and len(first) / 2 <= len(second) <= 2 * len(first)


def is_edited(first: str, second: str) -> bool:
    """Whether most of the shorter text's paragraphs are in the other."""
    return _shared(first, second) > 0.5


def _shared(first: str, second: str) -> float:
    shorter, longer = sorted((_lines(first), _lines(second)), key=lambda each: sum(map(len, each)))
    others = set(longer)
    return sum(len(line) for line in shorter if line in others) / (sum(map(len, shorter)) or 1)


def _lines(text: str) -> list[str]:
    """A counter stands above or below the story. A number anywhere else is part of it."""
    lines = [" ".join(words) for words in map(str.split, text.splitlines()) if words]
    edges = {0, 1, len(lines) - 2, len(lines) - 1} if len(lines) > 1 else ()
    return [
        without_numbers(line) if index in edges and _is_counter(line) else line
        for index, line in enumerate(lines)
    ]


def _is_counter(line: str) -> bool:
    return len(line) < _COUNTER_LINE and bool(pattern("{view_counts}").search(line.lower()))
