"""Finding the stored articles that have a keyword, by the same rules as an alert."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Set
from functools import lru_cache
from typing import NamedTuple

import sqlalchemy as sa

from harvester.alerts.endings import prefixes
from harvester.alerts.phrases import Finder, Keyword, Prefix
from harvester.alerts.tables import words
from harvester.alerts.text import HANGUL, UNSPACED, Text, fold, plain
from harvester.crawler.store.tables import articles

# A character of a script without spaces, a word, or a break between phrases.
_TOKEN = re.compile(f"[{UNSPACED}]|[^ ]+|  +")
_UNSPACED = re.compile(f"[{UNSPACED}]")
# Most words are their own token once folded: all but those with a character beyond ASCII,
# Russian and Hangul, or with a capital that does more than open a lower-case word.
_PARTICULAR = re.compile(
    f"[^\0-@\\[-~а-я{HANGUL}‘-”](?:(?<![A-ZА-Я])|(?![a-zа-я])|(?<=[0-9{HANGUL}].))"
)
_BREAK = re.compile("  +")
_SPACED_WORDS = re.compile(f"[^ {UNSPACED}]+(?: [^ {UNSPACED}]+)*")
_FEW = 8
_WITH_PHRASE = sa.text("SELECT group_concat(rowid) FROM alert_words WHERE words MATCH :phrase")
_TOKENS_BETWEEN = sa.text("SELECT term FROM alert_vocabulary WHERE term >= :low AND term < :high")


class Bounds(NamedTuple):
    """The row numbers of the articles that surely match, and of all that may."""

    surely: Set[int]
    maybe: Set[int]


def index_entry(parts: Iterable[str | None], engine: sa.Engine) -> str:
    """Return what `alert_words` holds for an article's title, summary and text."""
    text = plain("\n\n".join(filter(None, parts)))
    if engine.name == "sqlite":
        return _BREAK.sub(" _ ", "".join(_tokens(text)))
    return " ".join(set(fold(text).split()))


def bounds(connection: sa.Connection, keyword: Keyword) -> Bounds:
    """Say what the index knows of a keyword, without reading any article."""
    if connection.dialect.name != "sqlite":
        return Bounds(set(), set(connection.scalars(_likely(keyword))))
    numbers = _look_up(connection, keyword)
    minds_spelling = keyword.needs_capitals or keyword.spelling.lower() != keyword.folded
    # The index knows neither how wide a gap is nor what follows a phrase, such as the &G of KT&G.
    is_exact = (
        len(keyword.folded.encode()) > 2
        and _SPACED_WORDS.fullmatch(keyword.folded)
        and (keyword.folded.isascii() or " " not in keyword.folded)
        and not (isinstance(keyword, Prefix) and minds_spelling)
    )
    if not is_exact:
        return Bounds(set(), numbers)
    # Nor does it know tax + s from the start of taxS.
    bare = _look_up(connection, keyword, inflected=False) if keyword.is_short else numbers
    return Bounds(bare, numbers)


def articles_with(connection: sa.Connection, keyword: Keyword) -> set[int]:
    """Return the row numbers of the indexed articles that have a keyword."""
    if connection.dialect.name == "sqlite":
        return _look_up(connection, keyword)
    return _scan(connection, keyword)


def _look_up(connection: sa.Connection, keyword: Keyword, *, inflected: bool = True) -> set[int]:
    """Ask the index for each form of the keyword that some article has."""
    *leading, last = _pieces(keyword.spelling, keyword.folded)
    starts = [""]
    for piece in leading:
        if keyword.declines and fold(piece).isspace():
            continue
        forms = _forms(connection, piece, keyword, inflected=keyword.declines)
        if keyword.declines:  # any punctuation may part its words: банк «Открытие»
            forms += [f"{form} _" for form in forms]
        starts = [f"{start} {form}" for start in starts for form in forms]
        if len(starts) > _FEW:  # or the combinations multiply with each word
            starts = [start for start in starts if _numbers(connection, start)]
    if isinstance(keyword, Prefix):
        ends = [prefix + fold(last) for prefix in prefixes(fold(last))]
        return set().union(*(_numbers(connection, f"{s} {e}", "*") for s in starts for e in ends))
    forms = _forms(connection, last, keyword, inflected=inflected)
    return set().union(*(_numbers(connection, f"{s} {form}") for s in starts for form in forms))


def _numbers(connection: sa.Connection, tokens: str, star: str = "") -> set[int]:
    numbers = connection.scalar(_WITH_PHRASE, {"phrase": f'"{tokens}"{star}'})
    return set(map(int, numbers.split(","))) if numbers else set()


def _forms(connection: sa.Connection, piece: str, whole: Keyword, *, inflected: bool) -> list[str]:
    """Return the indexed tokens that count as one word of a keyword."""
    word = Keyword(fold(piece) if whole.declines else piece)
    if not word:
        return [_token(piece)]
    word.needs_capitals = whole.needs_capitals and piece.isupper()
    word.is_short = whole.is_short
    finder = Finder([(word, None)])
    # An uninflected word has tokens only for its accents and capitals, and "_" sorts before "`".
    stem, limit = (word.stem, "\U0010ffff") if inflected else (word.folded, "`")
    return [
        token
        for start in (prefix + stem for prefix in prefixes(stem))
        for token in connection.scalars(_TOKENS_BETWEEN, {"low": start, "high": start + limit})
        if any(finder.find(Text(_spelling(token))))
    ]


def _scan(connection: sa.Connection, keyword: Keyword) -> set[int]:
    """Let the server pick out the likely articles, and read those."""
    finder = Finder([(keyword, None)])
    likely = (
        sa.select(articles.c.seq, articles.c.title, articles.c.summary, articles.c.text)
        .where(articles.c.seq.in_(_likely(keyword)))
        .execution_options(yield_per=500)
    )
    return {seq for seq, *parts in connection.execute(likely) if any(finder.find(Text(*parts)))}


def _likely(keyword: Keyword) -> sa.Select[int]:
    has_stems = (words.c.words.like(f"%{word}%") for word in keyword.stem.split())
    return sa.select(words.c.rowid).where(*has_stems)


def _tokens(text: str) -> Iterator[str]:
    """Yield plain text folded, in stretches, with each word as its token."""
    folded, done = fold(text) + " ", 0
    while particular := _PARTICULAR.search(text, done):
        place = particular.start()
        start = max(folded.rfind(" ", done, place + 1) + 1, done)
        end = folded.index(" ", start)
        yield folded[done:start]
        # Tabs part the characters of a script without spaces, and never add up to a break.
        word = text[start:end]
        yield "\t".join(map(_token, word)) if _UNSPACED.match(word) else word and _token(word)
        done = end
    yield folded[done:]


def _pieces(plain: str, folded: str) -> list[str]:
    return [plain[match.start() : match.end()] for match in _TOKEN.finditer(folded)]


@lru_cache(maxsize=65536)
def _token(piece: str) -> str:
    """Return a word folded, followed by its spelling if capitals or accents may matter."""
    folded = fold(piece)
    if folded.isspace():
        return "_"
    if piece[:2].isupper() or piece.lower() != folded:
        return f"{folded}_{piece.encode().hex()}"
    return folded


def _spelling(token: str) -> str:
    folded, _, spelling = token.partition("_")
    # FTS5 cuts off very long tokens.
    return bytes.fromhex(spelling).decode() if spelling and len(token) < 1000 else folded
