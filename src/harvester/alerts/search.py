"""Finding the stored articles that have a keyword, by the same rules as an alert."""

from __future__ import annotations

import re
from functools import lru_cache

import sqlalchemy as sa

from harvester.alerts.endings import prefixes
from harvester.alerts.phrases import Finder, Keyword
from harvester.alerts.tables import words
from harvester.alerts.text import UNSPACED, Text, fold
from harvester.crawler.store.tables import articles

# A character of a script without spaces, a word, or a break between phrases.
_TOKEN = re.compile(f"[{UNSPACED}]|[^ ]+|  +")
_FEW = 8
_WITH_PHRASE = sa.text("SELECT group_concat(rowid) FROM alert_words WHERE words MATCH :phrase")
_TOKENS_BETWEEN = sa.text("SELECT term FROM alert_vocabulary WHERE term >= :low AND term < :high")


def index_entry(text: Text, engine: sa.Engine) -> str:
    """Return what `alert_words` holds for an article."""
    if engine.name == "sqlite":
        return " ".join(map(_token, _pieces(text.plain, text.folded)))
    return " ".join(set(text.folded.split()))


def articles_with(connection: sa.Connection, keyword: Keyword) -> set[int]:
    """Return the row numbers of the indexed articles that have a keyword."""
    if connection.dialect.name == "sqlite":
        return _look_up(connection, keyword)
    return _scan(connection, keyword)


def _look_up(connection: sa.Connection, keyword: Keyword) -> set[int]:
    """Ask the index for each form of the keyword that some article has."""
    *leading, last = _pieces(keyword.spelling, keyword.folded)
    starts = [""]
    for piece in leading:
        forms = _forms(connection, piece, keyword, inflected=keyword.declines)
        starts = [f"{start} {form}" for start in starts for form in forms]
        if len(starts) > _FEW:  # or the combinations multiply with each word
            starts = [start for start in starts if _numbers(connection, start)]
    forms = _forms(connection, last, keyword, inflected=True)
    return set().union(*(_numbers(connection, f"{s} {form}") for s in starts for form in forms))


def _numbers(connection: sa.Connection, tokens: str) -> set[int]:
    numbers = connection.scalar(_WITH_PHRASE, {"phrase": f'"{tokens}"'})
    return set(map(int, numbers.split(","))) if numbers else set()


def _forms(connection: sa.Connection, piece: str, whole: Keyword, *, inflected: bool) -> list[str]:
    """Return the indexed tokens that count as one word of a keyword."""
    word = Keyword(piece)
    if not word:
        return [_token(piece)]
    word.needs_capitals = whole.needs_capitals and piece.isupper()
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
        .join(words, words.c.rowid == articles.c.seq)
        .where(*(words.c.words.like(f"%{word}%") for word in keyword.stem.split()))
        .execution_options(yield_per=500)
    )
    return {seq for seq, *parts in connection.execute(likely) if any(finder.find(Text(*parts)))}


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
