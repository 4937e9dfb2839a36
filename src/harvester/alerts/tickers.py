"""Finding ticker symbols, which are easily mistaken for words and numbers."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import TypeVar

from harvester.alerts.endings import PARTICLES
from harvester.alerts.phrases import Hit
from harvester.alerts.text import HANGUL, Text

T = TypeVar("T")

# The first character comes before the look-behind, which lets the engine skip to it.
_SYMBOL = re.compile(
    r"([A-Z0-9](?<![\w'’].)(?<!\w[.,].)[A-Z0-9]*+(?:[.-][A-Z0-9]++)*(?: [A-D]\b)?)"
    rf"([{HANGUL}]*+)(?!\w| & [A-Z]\b|,\d)"
)
_SEPARATOR = re.compile("[ ./-]+")
_MARK = re.compile(
    r"(?:(?<![A-Z])\$|\b(?:NYSE|NASDAQ|Nasdaq|AMEX|LSE|LON|TSX|ASX|TYO|TSE|KRX|KOSPI|KOSDAQ|HKEX"
    r"|HKG|SEHK|ETR|EPA|STO|OTC|[Tt]icker) ?: ?)$"
)
_NEARBY = 5000
_YEAR = re.compile(r"(?:19|20)\d\d")
# Ordinary prose has these in capitals as well.
_ABBREVIATIONS = (  # noqa: SIM905
    "AB AG AI AM API CEO CFO CIA CO COO CPI DC DNA ECB ESG ET ETF EU EUR EV FBI FDA FX GBP GDP "
    "GMT HR ID II III IMF IP IPO IT IV LA LLC LNG MP NATO NV NY OK PC PLC PM PR SA SE SEC TV UK "
    "UN US USA USD VR WHO"
).split()


def symbol(ticker: str) -> str:
    """Return the one spelling of BRK.B, brk-b and NYSE:BRK/B."""
    return _SEPARATOR.sub(".", ticker.rpartition(":")[2].strip(" $").upper())


def needs_mark(ticker: str) -> bool:
    """Say whether a symbol on its own would more often be something else."""
    if ticker.isdigit():
        return len(ticker) < (5 if ticker.startswith("0") else 6) or ticker.endswith("0000")
    return len(ticker) == 1 or ticker in _ABBREVIATIONS


def find_tickers(text: Text, owners: Mapping[str, T]) -> Iterator[Hit[T]]:
    """Yield the symbols in a text that are keys of `owners`."""
    for match in _SYMBOL.finditer(text.plain):
        ticker = _SEPARATOR.sub(".", match[1])
        # What follows may name a share class or an exchange, as in VOLV-B.ST.
        while ticker not in owners and ticker.rpartition(".")[2].isalpha():
            ticker = ticker.rpartition(".")[0]
        if ticker in owners and PARTICLES.fullmatch(match[2]):
            start, end = match.start(), match.start() + len(ticker)
            if _is_meant(ticker, text.plain, start, end):
                yield Hit(start, end, owners[ticker])


def _is_meant(ticker: str, text: str, start: int, end: int) -> bool:
    before, after = text[max(start - 30, 0) : start], text[end : end + 30]
    if not ticker.replace(".", "").isdigit():
        if _MARK.search(before):
            return after[0] != "$"
        if needs_mark(ticker) or _is_shouted(before, after):
            return False
        # Where "all" is a frequent word, ALL is that word stressed.
        return (
            before.endswith("(")
            or text.count(f" {ticker.lower()} ", max(start - _NEARBY, 0), end + _NEARBY) < 2
        )
    if before.endswith("$"):
        return False
    bracketed = before.rstrip()[-1:] + after.lstrip()[:1] in ("()", "[]", "<>", "〈〉", "【】")
    return bool(
        not needs_mark(ticker)
        or _MARK.search(before)
        or re.match(r"\.[A-Z]{1,2}\b", after)
        or (bracketed and len(ticker) >= 4 and not _YEAR.fullmatch(ticker))
    )


def _is_shouted(before: str, after: str) -> bool:
    """In a line of capitals, ALL and ON are words."""
    line = before.rpartition("\n")[2] + "X" + after.partition("\n")[0]
    return line.isupper() and bool(re.search("[A-Z]{2} [A-Z]|[A-Z] [A-Z]{2}", line))
