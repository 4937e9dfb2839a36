"""Cutting a byline into the names in it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from harvester.tree.text import letters

_LONGEST = 400
_VERBS = (
    "written|posted|published|reported|reporting|story|words|text|article|analysis|review|authored"
    "|created|submitted|geschrieben|verfasst|veröffentlicht|erstellt|gepostet|(?:ein )?(?:artikel"
    "|beitrag|gastbeitrag|kommentar|bericht)|eine? \\w+|écrit|publié|rédigé|escrito|publicado|scritto"
    "|geschreven|skrevet|skriven"
)
_BY = "by|von|par|por|door|av|af|di|oleh|przez|από(?: τ[οη]ν?)?|του|της|от|بقلم|كتبت?|מאת|โดย"
_LABELS = (
    r"authors?|author\(s\)|writer|reporter|byline|text|words|autor(?:in|en|innen|a|es|e|zy|ka|:in)?"
    r"|verfasser(?:in)?|auteure?s?|tekst|texte|texto|författare|yazar|penulis|szerző|tác giả|авторы?"
    r"|текст|συντάκτης|ρεπορτάζ|الكاتب|نویسنده|خبرنگار|ผู้เขียน|लेखक|作者|撰文|筆者|執筆|著者|文|글"
)
_JOBS = (
    r"editor\w*|writers?|reporters?|correspondents?|contributor|columnist|journalist\w*|analyst"
    r"|manager|director|specialist|founder|co-founder|ceo|cto|cmo|president|officer|engineer|expert"
    r"|producer|consultant|strategist|professor|head of|senior|chief|lead|intern|marketer|coach"
    r"|\w*redakteur\w*|\w*korrespondent\w*|rédact(?:eur|rice)|periodista|корреспондент|обозреватель"
    r"|редактор|журналист"
)
_NOT_NAMES = (
    r"follow|share|subscribe|e-?mail|contact|message|comments?|kommentare?|twitter|facebook|linkedin"
    r"|instagram|whatsapp|read|more|view|posts?|articles?|profile|about|updated?|published|posted"
    r"|min|mins|minutes?|print|save|home|login|sign|authors?|autor\w*|bio|tags?|categor\w+|kategorien?"
    r"|uncategorized|allgemein|teilen|folgen|lesezeit|aktualisiert|veröffentlicht|reviewed|edited"
    r"|photos?|fotos?|images?|getty|bild|copyright|unknown|anonymous|null|none|undefined|date|uhr"
    r"|written|checked|verified|website|all|alle|our|your|this|you|is|are|was|ist|name|by"
)
_PARTICLES = frozenset(
    "van von de der den del della di da dos das du do la le el al bin ibn ben ter ten zu af av y e "
    "of the for für am".split()  # noqa: SIM905
)
_DEGREES = r"(?:ph\.?d|m\.?d|m\.?[abs]|msc|bsc|b\.?[as]|r\.?[dn]n?|mba|mph|cpa|cfa|cfp|esq|j\.?d|dds|dvm|ld|psyd|lcsw|cscs|cpt)\.?"
_ACCOUNTS = re.compile(
    r"admin|webmaster|import|^(?:user|root|editor|system|guest|default|staff|super user|wp|cms)\W?\d*$",
    re.I,
)


class _Patterns(NamedTuple):
    cue: re.Pattern[str]
    east_asian: re.Pattern[str]
    end: re.Pattern[str]
    between: re.Pattern[str]
    job: re.Pattern[str]
    not_a_name: re.Pattern[str]


@cache
def _patterns() -> _Patterns:
    return _Patterns(
        cue=re.compile(
            rf"(?:(?:{_VERBS}) )?(?:{_BY})(?: ?: ?| |$)|(?:{_LABELS}) ?(?:[:：/／=]|$) ?", re.I
        ),
        east_asian=re.compile(
            r"(?<![가-힣])([가-힣]{2,4}) ?(?:선임|전문|수습|객원|인턴)?(?:기자|특파원|논설위원)(?![가-힣])"
            r"|(?:记者|記者|通讯员)[ :：/]{0,2}((?:[一-鿿]{2,3}(?:[ 、]|(?=报道|報導|[／/）)】]|$))){1,4})"
        ),
        end=re.compile(
            r" (?:on|am|vom|le|el|in|im|at|for|für|um|from|aus|[-–—]|updated|published|posted|last)(?: |$)"
            r"|[|•·»(\[（@｜]|\S*\d|\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.? \d"
            r"| (?:Updated|Published|Posted|Last|Follow|来源|來源|编辑|责任编辑)"
        ),
        between=re.compile(
            r" ?[,;、，،/] ?(?:and |und |& )?| (?:and|und|et|och|og|en|i|и|та|και|ve|dan|with|&|\+|y|e|و) (?=\S+ \S|\S+$)"
        ),
        job=re.compile(rf"\b(?:{_JOBS})\b|^{_DEGREES}$", re.I),
        not_a_name=re.compile(rf"\b(?:{_NOT_NAMES})\b|[:?!©#<>{{}}=%$]|\.(?:com|org|net)/", re.I),
    )


def after_cue(text: str) -> str | None:
    """Return what follows an opening such as "By" or "Author:"; `None` if there is none."""
    cue = _patterns().cue.match(text)
    return text[cue.end() :] if cue else None


def reporters(text: str) -> list[str]:
    """Return the names that Korean and Chinese bylines mark with the word for reporter."""
    found = _patterns().east_asian.findall(text[:_LONGEST])
    return [
        name for korean, chinese in found for name in re.split("[ 、]", korean or chinese) if name
    ]


def split_names(text: str, *, is_stated: bool = False) -> list[str]:
    """Return the names in a byline. Metadata `is_stated` to be names, so is judged less harshly."""
    patterns = _patterns()
    text = text[:_LONGEST].strip(" -–—|•·/,:~(（[【")
    if "://" in text or text.startswith(("@", "www.")):
        return []
    if text.isascii() and text.isalnum() and is_stated:
        return [] if text.isdecimal() or patterns.not_a_name.search(text) else [text]
    if not text.isascii() and (names := reporters(text)):
        return names
    text = after_cue(text) or text
    if "@" in text:
        text = re.sub(r"(?<!\S)\S*@\S+ ?(?:\(([^()]*)\))?", r"\1", text)
    if "(" in text:
        text = re.sub(r" ?\([^()]*\)", "", text)
    if end := patterns.end.search(text):
        text = text[: end.start()]
    if re.fullmatch("[一-鿿]{2,3}(?: [一-鿿]{3}| [一-鿿]{2,3} [一-鿿]{2,3})+ ?", text):
        return text.split()
    parts = [part.strip(' -–—:*"“”') for part in patterns.between.split(text)]
    names = []
    for part in parts:
        if part in ("Jr.", "Jr", "Sr.", "Inc.", "LLC", "Ltd", "Ltd.") and names:
            names[-1] += f", {part}"
        elif job := patterns.job.search(part):
            if not names and len(words := part[: job.start()].split()) >= 2:
                names.append(
                    " ".join(words[:-1] if words[-1] == "Staff" and len(words) > 2 else words)
                )
            elif is_stated and len(parts) == 1:
                names.append(part)
        elif _is_name(part, is_stated):
            # After a full name and a comma, one word is a place or an employer.
            if not (names and " " in names[0] and " " not in part and f", {part}" in text):
                names.append(part.removesuffix(".") if len(part.rpartition(" ")[2]) > 4 else part)
    return names


def _is_name(text: str, is_stated: bool) -> bool:
    words = text.split()
    if not 1 < len(text) < 60 or len(words) > 6 or not any(map(str.isalpha, text)):
        return False
    if _patterns().not_a_name.search(text):
        return False
    if is_stated or len(words) == 1:
        return True
    return not any(
        word[0].islower() and word not in _PARTICLES and word[:2] not in ("d'", "d’", "al")
        for word in words
    )


def is_account(name: str) -> bool:
    """Whether this is a login of the publishing system rather than a writer."""
    return len(name.split()) <= 2 and bool(_ACCOUNTS.search(name))


def distinct(names: Iterable[str]) -> tuple[str, ...]:
    """Drop repeats, keeping the spelling that is not all in capitals."""
    spellings: dict[str, str] = {}
    for name in names:
        key = letters(name)
        if key not in spellings or spellings[key].isupper():
            spellings[key] = name
    return tuple(spellings.values())
