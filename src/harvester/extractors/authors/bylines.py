"""The bylines that a page shows around its story."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from harvester.extractors.authors.names import after_cue, reporters, split_names
from harvester.extractors.nearby import Nearby
from harvester.tree import Role
from harvester.tree.tags import CODES

_LONGEST_LINE = 200
_PROFILE = re.compile(
    r"/(?:authors?|autor(?:en|es|in|e)?|auteurs?|writers?|staff|by|journalists?|reporters?|contributors?|columnists?)/[^/]",
    re.I,
)
_OTHER_PART = re.compile(
    r"(?:review|check|edit|photo|foto|illustra|image|bild|translat|übersetz|power|design|sponsor|present|updat|approv)[^|]{0,16}$",
    re.I,
)
_LATE_CUE = re.compile(
    r"(?:[\d|•·,–—-] ?|(?:ed|cht|llt|ben|sst) )(?=(?:by|von|par|por|door) \S|(?:作者|Autor|Author|Автор|Text) ?[:：])",
    re.I,
)
_JOINERS = frozenset(
    (",", "&", "and", ", and", "und", "et", "y", "e", "och", "og", "en", "i", "и", "και", "/", "、")
)


class Byline(NamedTuple):
    names: list[str]
    weight: float


def find_bylines(near: Nearby) -> Iterator[Byline]:
    """Yield the bylines at the head of the story, then those at its end."""
    tree = near.tree
    for blocks in (near.head, near.tail):
        marked = _marked_names(near, blocks)
        for block in blocks:
            text = tree.texts[block]
            if block == near.headline:
                continue
            if len(text) > _LONGEST_LINE or (len(text) > 60 and text[0] > "\u3000"):
                is_edge = block <= near.span.start + 1 or block == near.span.stop - 1
                if is_edge and not text.isascii() and (names := _in_dateline(text)):
                    yield Byline(names, 1.0)
                if block not in marked:
                    continue
            names, weight = _cued_names(near, block)
            if block in marked:
                weight += 2.0 if not names else 1.0
                names = names if len(names) > len(marked[block]) else marked[block]
            if names:
                # A list of authors may give each a block of its own.
                following = block + 1
                while (
                    following in marked
                    and tree.style[tree.owner[following]] == tree.style[tree.owner[block]]
                ):
                    names, following = names + marked[following], following + 1
                yield Byline(names, weight * near.closeness(block))


def _in_dateline(text: str) -> list[str]:
    """Return the reporter that an agency names at the very start or end of a story."""
    opening = re.match(r"[^。.]{0,40}?[=)）】\]](?: ?\S{2,4} (?:기자|특파원) ?=)?", text)
    closing = re.search(r"[。.] ?([(（]?[^。.]{0,30}(?:\S+@\S+)?)$", text[-70:])
    return reporters(opening[0] if opening else "") or reporters(closing[1] if closing else "")


def _cued_names(near: Nearby, block: int) -> tuple[list[str], float]:
    """Return the names after a word such as "By" in a block, and how sure that is."""
    text = near.tree.texts[block]
    if text[0] > "\u3000" or text[-1] > "\u3000" or "기자" in text or "记者" in text:
        if names := reporters(text):
            return names, 2.0
    if (
        after_cue(text) is None
        and not _LATE_CUE.search(text)
        and near.tree.end[owner := near.tree.owner[block]] - owner < 3
    ):
        return [], 0
    parts = near.parts(block)[:12]
    for index, part in enumerate(parts):
        rest = after_cue(part.lstrip("-–—|•·/, (（"))
        if rest is None and (late := _LATE_CUE.search(part)):
            rest = None if _OTHER_PART.search(part[: late.end()]) else after_cue(part[late.end() :])
        if rest is None or _OTHER_PART.search(" ".join(parts[:index])[-30:]):
            continue
        following = parts[index + 1 :]
        if not rest and not following and block + 1 < len(near.tree):
            following = near.parts(block + 1)[:12]
        names = split_names(_joined([rest, *following] if rest else following))
        is_sentence = rest and len(text) > 60 and text.endswith(".") and not following
        if names and not is_sentence and not (rest and names[0].islower() and " " in rest.strip()):
            return names, 1.8
    return [], 0


def _joined(parts: list[str]) -> str:
    """Return the first part, with those that a comma or an "and" ties to it."""
    text = parts[0] if parts else ""
    for previous, part in zip(parts, parts[1:], strict=False):
        if not (
            part.split()[0] in _JOINERS
            or previous.split()[-1] in _JOINERS
            or previous.endswith(",")
        ):
            break
        text += part if part[0] == "," else f" {part}"
    return text


def _marked_names(near: Nearby, blocks: range) -> dict[int, list[str]]:
    """Return, by block, the names in links to profiles and in elements marked as the author."""
    tree, nodes = near.tree, near.nodes(blocks)
    window = slice(nodes.start, nodes.stop)
    is_marked = tree.own_roles[window] & Role.BYLINE != 0
    ink = tree.ink[window]
    wanted = (is_marked | (tree.tag[window] == CODES["a"])) & (ink > 1) & (ink < _LONGEST_LINE)
    linked: dict[int, list[str]] = {}
    labelled: dict[int, list[str]] = {}
    taken = len(tree.elements)
    # Backwards, so that the innermost element that holds a name is the one read.
    for node in reversed((wanted.nonzero()[0][:60] + nodes.start).tolist()):
        element = tree.elements[node]
        is_profile = element.tag == "a" and (
            "author" in element.get("rel", "") or _PROFILE.search(element.get("href", ""), 0, 200)
        )
        if not is_profile and (not is_marked[node - nodes.start] or tree.end[node] > taken):
            continue
        block = int(tree.first[node])
        lead = "".join(tree.pieces[max(tree.opens[node] - 6, 0) : tree.opens[node]])
        if block not in blocks or _OTHER_PART.search(" ".join(lead[-200:].split())[-30:]):
            continue
        pieces = tree.pieces[tree.opens[node] : tree.closes[node]]
        parts = [" ".join(words) for piece in pieces if (words := piece.replace("\0", "").split())]
        parts = [part for part in parts if after_cue(part) != ""]
        is_split_name = len(parts) == 2 and " " not in parts[0] + parts[1]
        if names := split_names(" ".join(parts) if is_split_name else _joined(parts)):
            (linked if is_profile else labelled).setdefault(block, [])[:0] = names
            taken = node
    return labelled | linked
