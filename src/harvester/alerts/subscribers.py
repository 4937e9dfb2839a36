"""Matching one article against what every subscriber follows."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from harvester.alerts.phrases import Finder, Keyword
from harvester.alerts.text import Text
from harvester.crawler.records import Record

# One change of subscriptions need not prepare all the other keywords again.
_keyword = lru_cache(maxsize=65536)(Keyword)


class Subscription(NamedTuple):
    """A chat follows a keyword, or a company by its listed name, from a moment on."""

    chat: int
    term: str
    is_company: bool
    since: datetime


class Subscribers:
    """All subscriptions, searched for in one pass over an article."""

    def __init__(self, subscriptions: Iterable[Subscription]) -> None:
        self._companies: dict[str, list[Subscription]] = defaultdict(list)
        self._keywords: dict[str, list[Subscription]] = defaultdict(list)
        for each in subscriptions:
            (self._companies if each.is_company else self._keywords)[each.term].append(each)
        self._finder = Finder((_keyword(term), term) for term in self._keywords)

    def match(self, record: Record) -> dict[int, list[str]]:
        """Return the chats that should hear of an article, each with its terms that matched."""
        if record.first_round:
            return {}
        text = Text(*map(record.fields.get, ("title", "summary", "text")))
        terms = dict.fromkeys(hit.owner for hit in self._finder.find(text))
        groups = [self._companies.get(name, []) for name in record.companies]
        matched = defaultdict(list)
        for group in groups + [self._keywords[term] for term in terms]:
            for chat, term, _, since in group:
                if since <= record.fetched_at:
                    matched[chat].append(term)
        return matched
