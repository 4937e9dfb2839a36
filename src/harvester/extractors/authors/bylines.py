"""The bylines that a page shows around its story."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from harvester.extractors.authors.names import after_cue, reporters, split_names
from harvester.extractors.nearby import Nearby
from harvester.lexicon import pattern, words
from harvester.page.tree import Role
from harvester.page.tree.tags import CODES

_LONGEST_LINE = 200
_PROFILE = "/{profile_folders}/[^/]"
_LATE_CUE = (
    r"(?:[\d|•·,–—-] ?|{before_by_in_line} )(?={by_in_line} \S)|(?={author_labels_in_line} ?[:：])"
)
_MAY_HOLD_A_CUE = "{by_in_line}(?![a-z])|[:：]"
_BETWEEN_FACTS = re.compile(r" ?[|•·] ?| [-–—/] |(?<=\d), ")
_BETWEEN_NAMES = ",? {clear_and} |, "
_FULL_NAME = re.compile(r"(?:Dr\. )?[^\W\d][\w'’-]{1,20} (?:\w\. )?[^\W\d][\w'’-]{1,25}(?<!\d)")
_YEAR = re.compile(r"(?:19|20)\d\d")
_JOINER = "{and}|{and_or_particle}|[,/、]"
_NOT_A_BYLINE = Role.TAGS | Role.NAV | Role.CAPTION | Role.SHARE | Role.FIGURE


class Byline(NamedTuple):
    names: list[str]
    weight: float


def find_bylines(near: Nearby, *places: range) -> Iterator[Byline]:
    """Yield the bylines in these ranges of blocks, in order."""
    for blocks in filter(None, places):
        marked = _marked(near, blocks)
        for block in blocks:
            if block == near.headline:
                continue
            names, weight = _byline(near, block, marked.get(block))
            if names:
                names = names + _listed_below(near, block, marked)
                yield Byline(names, weight * near.closeness(block))


def _byline(near: Nearby, block: int, marked: Byline | None) -> Byline:
    text = near.tree.texts[block]
    if len(text) > _LONGEST_LINE or (len(text) > 60 and text[30] > "\u3000"):
        is_edge = block <= near.span.start + 1 or block == near.span.stop - 1
        return marked or Byline(_in_dateline(text) if is_edge else [], 1.0)
    cued = _cued_names(near, block)
    if cued and marked:
        is_fuller = len(marked.names) >= len(cued) and marked.weight > 1
        return Byline(marked.names if is_fuller else cued, 2.8)
    if cued or marked:
        return marked or Byline(cued, 1.8)
    is_close = abs(block - near.anchor) <= 4 and len(text) < 100
    return Byline(_bare_names(near, block) if is_close else [], 1.1)


def _listed_below(near: Nearby, block: int, marked: dict[int, Byline]) -> list[str]:
    """Return the further authors of a list that gives each a block of its own."""
    tree, names = near.tree, []
    while block + 1 in marked:
        above, below = tree.owner[block : block + 2]
        if tree.style[above] != tree.style[below] or tree.depth[above] != tree.depth[below]:
            break
        block += 1
        names += marked[block].names
    return names


def _in_dateline(text: str) -> list[str]:
    """Return the reporter that an agency names at the very start or end of a story."""
    if not (reporters(text[:60]) or reporters(text[-70:])):
        return []
    opening = pattern(r"[^。.]{0,40}?[=)）】\]](?: ?\S{2,4} {reporter_after_name} ?=)?").match(text)
    closing = re.search(r"[。.] ?([^。.]{0,30}(?:\S+@\S+)?)$", text[-70:])
    return reporters(opening[0] if opening else "") or reporters(closing[1] if closing else "")


def _cued_names(near: Nearby, block: int) -> list[str]:
    """Return the names that a word such as "By" introduces in a block."""
    text = near.tree.texts[block]
    if names := reporters(text):
        return names
    if (
        not pattern(_MAY_HOLD_A_CUE).search(text)
        and after_cue(text.partition(" ")[0]) is None
        and after_cue(text) is None
    ):
        return []
    parts = near.parts(block)[:12]
    for index, part in enumerate(parts):
        rest, before = after_cue(part.lstrip("-–—|•·/, (（")), " ".join(parts[:index])
        if rest is None and (late := pattern(_LATE_CUE).search(part)):
            rest, before = after_cue(part[late.end() :]), part[: late.end()]
        if rest is None or _names_another_part(before):
            continue
        following = parts[index + 1 :]
        if not rest and not following and block + 1 < len(near.tree):
            following = near.parts(block + 1)[:12]
        names = split_names(_joined([rest, *following] if rest else following))
        is_sentence = rest and not following and len(text) > 60 and text.endswith(".")
        is_phrase = names and rest and names[0].islower() and " " not in names[0]
        if names and not is_sentence and not (is_phrase and not _YEAR.search(text)):
            return names
    return []


def _marked(near: Nearby, blocks: range) -> dict[int, Byline]:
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
        href = element.get("href")
        is_profile = href and (
            pattern(_PROFILE).search(href, 0, 200) or "author" in element.get("rel", "")
        )
        if not is_profile and (not is_marked[node - nodes.start] or tree.end[node] > taken):
            continue
        if (block := int(tree.first[node])) in blocks and (names := _names_in(near, node)):
            (linked if is_profile else labelled).setdefault(block, [])[:0] = names
            taken = node
    # A byline's box also holds sections and labels, which are mostly single words.
    return {
        block: Byline(
            names, 2.0 if block in linked or " " in names[0] or names[0] > "\u3000" else 0.95
        )
        for block, names in (labelled | linked).items()
    }


def _names_in(near: Nearby, node: int) -> list[str]:
    tree = near.tree
    start, stop = int(tree.opens[node]), int(tree.closes[node])
    if _names_another_part(
        " ".join("".join(tree.pieces[max(start - 10, 0) : start])[-200:].split())
    ):
        return []
    if tree.elements[node].tag in ("ul", "ol"):
        return split_names(", ".join(tree.texts[tree.first[node] : tree.stop[node]]))
    parts = [part for part in near.parts_between(start, stop) if after_cue(part) != ""]
    if len(parts) == 2 and "".join(parts).isalpha():  # given name, family name
        parts = [" ".join(parts)]
    if len(parts) > 1 and _YEAR.search(parts[0]):
        return split_names(_joined(parts)) or split_names(_joined(parts[1:]))
    names = split_names(_joined(parts))
    # A lone word before a number is the weekday or month that opens a date.
    rest = " ".join(parts).removeprefix(names[0]) if names and " " not in names[0] else ""
    return [] if re.match(r"[.,]? ?(?:\w{3,9}\.? )?\d", rest) else names


def _bare_names(near: Nearby, block: int) -> list[str]:
    """Return full names that have no label, but stand beside the date or the person's picture."""
    tree = near.tree
    person, _, job = tree.texts[block].partition(", ")
    if (
        job
        and job.lower().rpartition(" ")[2] in words("reporters")
        and _FULL_NAME.fullmatch(person)
    ):
        return split_names(person)
    parts = (part for piece in near.parts(block)[:8] for part in _BETWEEN_FACTS.split(piece))
    name = next((part for part in parts if _is_full_names(part)), None)
    if name is None or near.roles(block) & _NOT_A_BYLINE:
        return []
    nodes = near.nodes(range(block, block + 1))
    elements = tree.elements[nodes.start : min(nodes.stop, nodes.start + 30)]
    if not any(name in element.get("alt", "") for element in elements):
        around = [other for other in (block - 1, block, block + 1) if 0 <= other < len(tree)]
        lines = (tree.texts[other] for other in around if other != near.headline)
        is_section = any(link.tag == "a" and name in (link.text or "") for link in elements)
        if is_section or not any(len(line) < 80 and _YEAR.search(line) for line in lines):
            return []
    # The words of a section or a topic are ordinary ones, and turn up in the story.
    story = " ".join([text[:1000] for text in tree.texts[near.anchor : near.anchor + 60]])
    is_topic = name in tree.texts[near.anchor] or any(
        word in words("not_people") or (len(word) > 2 and f" {word}" in story)
        for word in pattern(_BETWEEN_NAMES).sub(" ", name).lower().split()
    )
    return [] if is_topic else split_names(name)


def _is_full_names(text: str) -> bool:
    return all(
        name.istitle() and _FULL_NAME.fullmatch(name)
        for name in pattern(_BETWEEN_NAMES).split(text)
    )


def _names_another_part(before: str) -> bool:
    """Whether these words lead up to a reviewer, an editor or a photographer."""
    return bool(before and pattern("{other_credits}[^|]{0,16}$").search(before[-30:].lower()))


def _joined(parts: list[str]) -> str:
    """Return the first part, with those that a comma or an "and" ties to it."""
    text = parts[0] if parts else ""
    for previous, part in pairwise(parts):
        ends = (previous.rpartition(" ")[2], part.partition(" ")[0])
        if previous[-1] != "," and not any(map(pattern(_JOINER).fullmatch, ends)):
            break
        text += part if part[0] == "," else f" {part}"
    return text
