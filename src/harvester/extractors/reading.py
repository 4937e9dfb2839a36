"""Running the caller's selectors and the extractors over a page, each field once."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from datetime import date, datetime, tzinfo
from typing import Any

from harvester.errors import InputError
from harvester.extractors import Dates, Extractors, Found
from harvester.extractors.body import body_of
from harvester.extractors.evidence import Evidence
from harvester.extractors.kinds import PageKind
from harvester.extractors.selected import select_field
from harvester.formats.blocks import Body
from harvester.page.page import Page
from harvester.page.selectors import Selector

_NOT_FOUND = "not found"


def read_fields(page: Page, extractors: Extractors) -> dict[str, Any]:
    """Return the values of an article's fields, by name."""
    reading = _Reading(page)
    title = _text(reading.field("title", lambda: extractors.title(page), str))
    reading.title = title
    found = reading.field("body", lambda: extractors.body(page, title), (Body, str))
    body = found if isinstance(found, Body) else Body.from_text(found or "")
    values: dict[str, Any] = {"title": title, "body": body}

    def run(name: str, kind: type | tuple[type, ...]) -> Any:
        return reading.field(name, lambda: getattr(extractors, name)(page, title, body), kind)

    for name in ("summary", "site_name"):
        values[name] = _text(run(name, str))
    for name in ("image", "canonical_url"):
        values[name] = page.absolute(run(name, str))
    for name in ("authors", "tags"):
        names = run(name, (tuple, list, str)) or ()
        values[name] = (str(names),) if isinstance(names, str) else tuple(map(str, names))
    dates = extractors.date(page, title, body)
    if not isinstance(dates, Dates):
        dates = Dates(published=dates)  # type: ignore[arg-type]
    for name in ("published", "modified"):
        moment = reading.field(name, lambda name=name: getattr(dates, name), date)  # type: ignore[misc]
        values[name], values[f"{name}_at"] = _day_and_instant(moment, page.timezone)
    if dates.published_day and not reading.was_selected("published"):
        values["published"] = dates.published_day
    values["page_kind"] = PageKind(run("page_kind", str) or PageKind.ARTICLE)
    values["declared_language"] = reading.field("language", lambda: _declared_language(page), str)
    values["evidence"] = reading.finish(values)
    return values


class _Reading:
    """Prefers a selector's match to an extractor's answer, and notes the evidence for each."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._evidence: dict[str, str] = {}
        self.title: str | None = None

    def field(self, name: str, extract: Callable[[], object], kind: type | tuple[type, ...]) -> Any:
        note = ""
        if selector := self._page.selectors.get(name):
            if value := self._select(name, selector):
                self._evidence[name] = f"selector {selector.source!r}"
                return value
            note = f"fell back: selector {selector.source!r} matched nothing usable; "
        found = extract()
        if not isinstance(found, Found):
            found = Found(found, "custom extractor" if found else _NOT_FOUND)
        if found.value is not None and not isinstance(found.value, kind):
            raise InputError(f"the extractor for {name} returned a {type(found.value).__name__}")
        self._evidence[name] = note + found.evidence
        return found.value

    def was_selected(self, name: str) -> bool:
        return self._evidence[name].startswith("selector ")

    def _select(self, name: str, selector: Selector) -> object:
        if name != "body":
            return select_field(self._page, name, selector)
        matches = selector.matches(self._page.root)
        body = body_of(
            self._page, [match for match in matches if not isinstance(match, str)], self.title
        )
        return (
            body
            if body.blocks
            else "\n\n".join(match for match in matches if isinstance(match, str)).strip()
        )

    def finish(self, values: Mapping[str, Any]) -> Evidence:
        """Return the evidence under the names that users know the fields by."""
        evidence = self._evidence
        evidence["text"] = evidence.pop("body")
        evidence["is_article"] = evidence.pop("page_kind")
        for name in ("published", "modified"):
            timeless = values[name] and not values[f"{name}_at"]
            evidence[f"{name}_at"] = "no time with a zone" if timeless else evidence[name]
        if selector := self._page.selectors.get("remove"):
            count = len(self._page.removed) or "nothing"
            evidence["remove"] = f"selector {selector.source!r} matched {count}"
        return Evidence(evidence)


def _declared_language(page: Page) -> Found[str | None]:
    declared = page.metadata.language
    fallback = f"else as declared ({declared})" if declared else "none declared"
    return Found(declared, f"detected in the text; {fallback}")


def _text(value: str | None) -> str | None:
    # An XPath result is a kind of str that keeps its whole tree alive.
    return str(value) if value else None


def _day_and_instant(
    moment: date | None, zone: tzinfo | None
) -> tuple[date | None, datetime | None]:
    if not isinstance(moment, datetime):
        return moment, None
    if moment.tzinfo is None:
        return moment.date(), moment.replace(tzinfo=zone) if zone else None
    return moment.date(), moment
