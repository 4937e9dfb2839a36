"""Matching one article against what every subscriber follows."""

from __future__ import annotations

import logging
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

from harvester.alerts.query import Matcher
from harvester.alerts.syntax import Listed, LookUp, Node, QueryError, Term, parse
from harvester.crawler.records import Record

log = logging.getLogger(__name__)
Chat = TypeVar("Chat")

# One change of subscriptions need not prepare all the other keywords and queries again.
_term = lru_cache(maxsize=65536)(Term)
_parse = lru_cache(maxsize=65536)(parse)


class Subscription(NamedTuple, Generic[Chat]):
    """A chat follows a keyword, a company by its listed name, or a query, from a moment on.

    Nothing in a keyword is an operator.
    """

    chat: Chat
    term: str
    is_company: bool
    since: datetime
    is_query: bool = False


class Subscribers(Generic[Chat]):
    """All subscriptions, searched for in one pass over an article."""

    def __init__(
        self, subscriptions: Iterable[Subscription[Chat]], look_up: LookUp | None = None
    ) -> None:
        followers: dict[Node, list[Subscription[Chat]]] = defaultdict(list)
        for each in subscriptions:
            try:
                followers[_tree(each, look_up)].append(each)
            except QueryError as error:  # it leant on a name that the watchlist has dropped
                log.warning("chat %s gets no alerts for %r: %s", each.chat, each.term, error)
        self._matcher = Matcher(followers)
        self._followers = list(followers.values())

    def match(self, record: Record) -> dict[Chat, list[str]]:
        """Return the chats that should hear of an article, with the companies and terms why."""
        if record.first_round:
            return {}
        matched: dict[Chat, list[str]] = defaultdict(list)
        for number, (companies, terms) in self._matcher.match(record).items():
            for each in self._followers[number]:
                if each.since <= record.fetched_at:
                    known = matched[each.chat]
                    for reason in companies + terms or (each.term,):
                        if reason not in known:
                            known.append(reason)
        return matched


def _tree(subscription: Subscription[Chat], look_up: LookUp | None) -> Node:
    if subscription.is_query:
        return _parse(subscription.term, look_up)
    return Listed(subscription.term) if subscription.is_company else _term(subscription.term)
