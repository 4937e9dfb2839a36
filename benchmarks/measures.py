"""The accuracy measures, as docs/benchmarks.md defines them."""

from __future__ import annotations

import html
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from datetime import date, datetime
from statistics import fmean
from typing import Any

from benchmarks.corpus import LabelledPage

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff"
_TOKEN = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+")
SHINGLE = 4


def tokens(text: str | None) -> list[str]:
    return _TOKEN.findall(unicodedata.normalize("NFKC", text or "").replace("\xad", "").casefold())


def shingles(text: str | None) -> Counter[tuple[str, ...]]:
    words = tokens(text)
    if len(words) < SHINGLE:
        return Counter([tuple(words)] if words else [])
    return Counter(zip(*(words[start:] for start in range(SHINGLE)), strict=False))


def f1(right: float, extra: float, missed: float) -> float:
    return 2 * right / (2 * right + extra + missed) if right or extra or missed else 1.0


def body_f1(text: str | None, labels: Mapping[str, Any]) -> float:
    found, wanted = shingles(text), shingles(labels["text"])
    forgiven = sum(map(shingles, labels.get("optional", ())), Counter())
    extra = found - wanted - forgiven
    return f1((found & wanted).total(), extra.total(), (wanted - found).total())


def snippet_counts(text: str | None, labels: Mapping[str, Any]) -> tuple[int, int, int]:
    """Return how many snippets are rightly there, wrongly there, and missing."""
    flat = " ".join((text or "").split())
    right, extra = (
        sum(" ".join(snippet.split()) in flat for snippet in labels.get(key, ()))
        for key in ("with", "without")
    )
    return right, extra, len(labels.get("with", ())) - right


def _instant(value: str | None) -> datetime | None:
    try:
        moment = datetime.fromisoformat(value or "")
    except ValueError:
        return None
    return moment if moment.tzinfo else None


def day_of(result: Mapping[str, Any], labels: Mapping[str, Any]) -> date | None:
    """Return the day of a result, moved to the offset of the `datetime` label if both have one.

    Rivals give one date of either kind, so an update stands in where there is no publication.
    """
    kind = "published" if result.get("published") else "modified"
    instant, labelled = _instant(result.get(f"{kind}_at")), _instant(labels.get("datetime"))
    if instant and labelled:
        return instant.astimezone(labelled.tzinfo).date()
    try:
        return date.fromisoformat((result.get(kind) or "")[:10])
    except ValueError:
        return None


def field_scores(result: Mapping[str, Any], labels: Mapping[str, Any]) -> dict[str, float]:
    """Score a result, with keys as in `Article.to_dict()`, on each field that has a label."""
    scores: dict[str, float] = {}
    if labels.get("title"):
        scores["title"] = tokens(result.get("title")) == tokens(labels["title"])
    if labels.get("summary"):
        wanted = tokens(html.unescape(labels["summary"]))
        scores["summary"] = tokens(html.unescape(result.get("summary") or "")) == wanted
    if labels.get("date"):
        day = day_of(result, labels)
        scores["date"] = str(day) == labels["date"]
        scores["wrong day"] = day is not None and not scores["date"]
    if labelled := _instant(labels.get("datetime")):
        scores["instant"] = _instant(result.get("published_at")) == labelled
    if labels.get("authors"):
        found, wanted = (
            sorted(tokens(" ".join(row.get("authors") or ()))) for row in (result, labels)
        )
        scores["authors"] = found == wanted
    if "is_article" in result:
        kind = labels.get("kind", "article")
        if kind == "article":
            scores["articles recognised"] = result["is_article"]
        elif kind in ("listing", "collection"):
            scores["listings rejected"] = not result["is_article"]
    return scores


def summarise(results: Iterable[tuple[LabelledPage, Mapping[str, Any]]]) -> dict[str, float]:
    """Return the body's score on each set, then each other field's over all sets."""
    bodies: dict[str, list[float]] = defaultdict(list)
    snippets: dict[str, list[tuple[int, int, int]]] = defaultdict(list)
    fields: dict[str, list[float]] = defaultdict(list)
    for page, result in results:
        if "text" in page.labels:
            bodies[page.set_name].append(body_f1(result.get("text"), page.labels))
        elif "with" in page.labels:
            snippets[page.set_name].append(snippet_counts(result.get("text"), page.labels))
        for name, score in field_scores(result, page.labels).items():
            fields[name].append(score)
    return {
        **{name: fmean(scores) for name, scores in bodies.items()},
        **{name: f1(*map(sum, zip(*counts, strict=True))) for name, counts in snippets.items()},
        **{name: fmean(scores) for name, scores in fields.items()},
    }
