"""The summary: the page's description if it is about this story, or the standfirst, or the lead."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from harvester.blocks import Body
from harvester.extractors.protocols import Found
from harvester.metadata.site import SEPARATOR
from harvester.metadata.values import plain
from harvester.page import Page
from harvester.tree import Role
from harvester.tree.text import letters

_SHORTEST, _ENOUGH, _LONGEST = 25, 120, 500
_STEM = re.compile(
    r"[\u3040-\u9fff\uac00-\ud7a3]{2}|[\u0e00-\u0e7f]{4}|(?<!\w)[^\W\d]{5}|(?<!\w)[\u0590-\u06ff]{4}"
)
_SENTENCE_END = re.compile(
    r"(?:[。！？।؟]|(?<!\b\w)(?<!\b[A-Z][a-z])(?<!\bMrs)(?<!\b\d\d)[.!?]"
    r"(?=[\"”’»)]? [^a-zа-я]))[\"”’»)」]?"
)
_COOKIE_NOTICE = re.compile(
    r"\b(?:we|site|website|webseite|wir|nous|sitio|сайт)\b.{0,30}\b(?:use|uses|verwende[nt]|nutz(?:t|en)"
    r"|utili[sz]\w+|использу\w+)\b.{0,30}cookie|enable javascript|javascript (?:is|must|ist)",
    re.I,
)
_NOT_A_STANDFIRST = (
    Role.CAPTION | Role.BYLINE | Role.RELATED | Role.CONSENT | Role.PROMO | Role.SIDEBAR
)


def extract_summary(page: Page, title: str | None, body: Body) -> Found[str | None]:
    paragraphs = [paragraph.text for paragraph in islice(body.paragraphs(), 40)]
    story = " ".join([title or "", *(text[:1000] for text in paragraphs)]).lower()
    for source, text in _descriptions(page):
        if _says_something(text, title, page) and _is_about(text, story, page, bool(paragraphs)):
            return Found(text, source)
    if (standfirst := _standfirst(page, title)) and _says_something(standfirst, title, page):
        return Found(standfirst, "standfirst")
    prose = [one.text for one in islice(body.paragraphs(), 12) if one.tag == "p"]
    prose = [text for text in prose if _says_something(text[:_LONGEST], title, page)]
    if not prose:
        return Found(None, "no description and no text")
    lead = next((text for text in prose if len(text[:_LONGEST].encode()) > 80), prose[0])
    return Found(_first_sentences(lead), "lead sentences")


def _descriptions(page: Page) -> Iterator[tuple[str, str]]:
    metadata = page.metadata
    for name in ("og:description", "description", "twitter:description", "dc.description"):
        yield f"meta tag {name}", metadata.first(name)
    yield "JSON-LD description", plain(metadata.linked.story.get("description"))


def _says_something(text: str, title: str | None, page: Page) -> bool:
    """Rule out a stub, a cookie notice and the title again."""
    if len(text.encode()) < _SHORTEST:
        return False
    lower = text.lower()
    if ("cookie" in lower or "javascript" in lower) and _COOKIE_NOTICE.search(text):
        return False
    for other in (title or "", page.metadata.document_title):
        if len(text) < len(other) + 50 and text[:8].lower() in other.lower():
            pieces = SEPARATOR.split(text)
            wanted = letters(other)
            if letters(text) in wanted or wanted in (
                letters(pieces[0]),
                letters("".join(pieces[:-2])),
            ):
                return False
    return True


def _is_about(text: str, story: str, page: Page, has_text: bool) -> bool:
    """Tell a description of this story from the slogan that a site puts on every page."""
    metadata = page.metadata
    lower = text[:300].lower()
    if lower[:60] in story:
        return True
    if text == plain(metadata.linked.of_type("website").get("description")):
        return False
    names = [name.lower() for name in metadata.site_names.values()]
    names += [part.lower() for part in SEPARATOR.split(metadata.document_title[:300])[2::2][-1:]]
    names_site = False
    for name in names:
        if name in lower and name not in story[:100]:
            lower, names_site = lower.replace(name, " "), True
    stems = set(_STEM.findall(lower))
    if not stems or not has_text:
        return not names_site
    shared = sum(stem in story for stem in stems) / len(stems)
    # A long text holds more words by chance, and a slogan is made of common ones.
    needed = 0.1 + min(len(story), 4000) / 25_000
    return shared >= needed + 0.3 * names_site


def _standfirst(page: Page, title: str | None) -> str | None:
    if (headline := page.headline(title)) is None:
        return None
    tree = page.tree
    for block in range(headline + 1, min(headline + 6, len(tree))):
        roles = int(tree.roles[block]) & ~int(tree.roles[headline])
        text = tree.texts[block]
        is_marked = roles & Role.LEAD and not roles & _NOT_A_STANDFIRST
        is_sentence = len(text) < _LONGEST and len(text.encode()) > 40
        if is_marked and is_sentence and tree.link_share[block] < 0.5:
            return " ".join(text.split())
    return None


def _first_sentences(paragraph: str) -> str:
    text = " ".join(paragraph[: 2 * _LONGEST].split())
    for end in _SENTENCE_END.finditer(text, 0, _LONGEST):
        if len(text[: end.end()].encode()) >= _ENOUGH:
            return text[: end.end()]
    if len(text) <= _LONGEST:
        return text
    return (text[:_LONGEST].rpartition(" ")[0] or text[:_LONGEST]) + "…"
