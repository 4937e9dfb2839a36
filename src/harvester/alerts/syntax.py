"""Reading a query into a tree of conditions."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from harvester.alerts.phrases import Keyword, Prefix
from harvester.alerts.spellings import short_forms
from harvester.errors import InputError

LookUp = Callable[[str], Sequence[str]]

QUOTES = '"“”„＂'
_OPERATORS = ("AND", "OR", "NOT")
_DEEPEST = 30
_LETTER = f"[^\\s()（）{QUOTES}]"
# Some brackets belong to a word: 401(k), (주)카카오, AB Volvo (publ).
_TOKEN = re.compile(
    rf"(?P<quoted>[{QUOTES}][^{QUOTES}]*[{QUOTES}]\*?)"
    rf"|(?P<operator>(?:{'|'.join(_OPERATORS)})(?!{_LETTER}))"
    rf"|(?P<word>(?:[(（](?:[주유株有]|publ)[)）]|{_LETTER}(?:\(\w+\))?)+)"
    r"|(?P<open>[(（])|(?P<close>[)）])|(?P<stray>\S)"
)
_COMMA = re.compile(r",(?!\d)|[，、]")


class QueryError(InputError):
    """A query is malformed. The message says where."""


@dataclass(frozen=True)
class Term:
    """A word or phrase, or with `is_prefix` the start of one."""

    words: str
    is_prefix: bool = False

    def __str__(self) -> str:
        return self.words + "*" * self.is_prefix

    @cached_property
    def keyword(self) -> Keyword:
        return (Prefix if self.is_prefix else Keyword)(self.words)


@dataclass(frozen=True)
class Listed:
    """A company by its listed name, or any listed company."""

    name: str | None = None


@dataclass(frozen=True)
class Not:
    part: Node


@dataclass(frozen=True)
class And:
    parts: tuple[Node, ...]


@dataclass(frozen=True)
class Or:
    parts: tuple[Node, ...]


Node = Term | Listed | Not | And | Or


def parse(query: str, look_up: LookUp | None) -> Node:
    """Return a query's tree, or raise QueryError. `look_up` is None without a watchlist."""
    parser = _Parser(query, look_up)
    # A listed name may hold AND or brackets of its own.
    if not re.search(f"[{QUOTES}*:@]", query) and (company := parser.company(query.strip())):
        return company
    tree = parser.alternatives(0)
    if parser.next.kind != "end":
        raise parser.error("this bracket closes nothing", parser.next.start)
    return tree


class _Token(NamedTuple):
    kind: str
    text: str
    start: int


class _Parser:
    """NOT binds tightest, then AND, which may be left out, then OR."""

    def __init__(self, query: str, look_up: LookUp | None) -> None:
        self._query, self._look_up = query, look_up
        tokens = [_Token(m.lastgroup or "", m[0], m.start()) for m in _TOKEN.finditer(query)]
        self._left = [_Token("end", "", len(query.rstrip())), *reversed(tokens)]

    @property
    def next(self) -> _Token:
        return self._left[-1]

    def error(self, problem: str, place: int) -> QueryError:
        before, after = self._query[max(place - 30, 0) : place], self._query[place : place + 30]
        excerpt = " ".join(f"{before}▶{after}".split())
        return QueryError(f"the query is malformed at character {place + 1} ({excerpt}): {problem}")

    def company(self, name: str) -> Node | None:
        names = self._look_up(name) if self._look_up and Keyword(name) else ()
        return _joined(Or, [Listed(name) for name in names]) if names else None

    def alternatives(self, depth: int) -> Node:
        parts = [self._conditions(depth)]
        while self._skip("OR"):
            parts.append(self._conditions(depth))
        return _joined(Or, parts)

    def _conditions(self, depth: int) -> Node:
        parts = [self._operand(depth)]
        while self.next.kind not in ("end", "close") and self.next.text != "OR":
            self._skip("AND")
            parts.append(self._operand(depth))
        return _joined(And, parts)

    def _operand(self, depth: int) -> Node:
        kind, text, start = self.next
        if depth > _DEEPEST:
            raise self.error(f"it is nested more than {_DEEPEST} deep", start)
        if self._skip("NOT"):
            return Not(self._operand(depth + 1))
        if kind == "word":
            return self._watchlist() if text.startswith("@") else self._words()
        if kind == "stray":
            raise self.error("this quote is not closed", start)
        if kind not in ("quoted", "open"):
            raise self.error("a word, phrase or company is missing here", start)
        self._left.pop()
        if kind == "quoted":
            return self._term(re.sub(f"[{QUOTES}]", "", text), start + 1)
        inside = self.alternatives(depth + 1)
        if self.next.kind != "close":
            raise self.error("this bracket is not closed", start)
        self._left.pop()
        return inside

    def _watchlist(self) -> Node:
        _, text, start = self._left.pop()
        if text.lower() != "@watchlist":
            raise self.error("write @watchlist, or put the word in quotes", start)
        if not self._look_up:
            raise self.error("the config has no `watchlist`", start)
        return Listed()

    def _words(self) -> Node:
        """Words side by side are one phrase or name, as they are in a subscription."""
        run = [self._left.pop()]
        while self.next.kind == "word" and self.next.text[0] != "@" and run[-1].text[-1] != "*":
            run.append(self._left.pop())
        start = run[0].start
        words = self._query[start : run[-1].start + len(run[-1].text)]
        if not words.endswith("*") and (company := self.company(" ".join(words.split()))):
            return company
        # Other search boxes give these a meaning. As punctuation they would quietly find nothing.
        for token in run:
            if re.fullmatch(r"\|\|?|&&|[-!][^\W\d].*", token.text):
                raise self.error("write AND, OR or NOT, or put the phrase in quotes", token.start)
        if (comma := _COMMA.search(words)) and _COMMA.search(short_forms(words)[-1]):
            raise self.error("write AND or OR, or put the phrase in quotes", start + comma.start())
        return self._term(words, start)

    def _term(self, words: str, start: int) -> Term:
        if star := re.search(r"\*(?!\s*$)|(?<!\S)\*", words):
            raise self.error("a * can only end a word or phrase", start + star.start())
        words = " ".join(words.split())
        term = Term(words.removesuffix("*"), words.endswith("*"))
        if not term.keyword:
            raise self.error("a word needs a letter or a digit", start)
        return term

    def _skip(self, operator: str) -> bool:
        return self.next.text == operator and bool(self._left.pop())


def _joined(kind: type[And | Or], parts: Sequence[Node]) -> Node:
    return parts[0] if len(parts) == 1 else kind(tuple(parts))
