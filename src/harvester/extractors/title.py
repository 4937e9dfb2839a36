"""The title: the heading that the page's stated titles vouch for, or else a stated title."""

from __future__ import annotations

import re
from collections.abc import Iterator

from harvester.extractors.protocols import Found
from harvester.metadata.site import SEPARATOR, SiteNames
from harvester.metadata.values import plain
from harvester.page import Page
from harvester.tree import DensityTree, Role
from harvester.tree.tags import CODES

_LONGEST = 300
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]|[^\W_\u0e00-\u0e7f\u3040-\u9fff]+")
_ELSEWHERE = (
    Role.NAV | Role.SIDEBAR | Role.FOOTER | Role.RELATED | Role.POPUP | Role.CONSENT | Role.COMMENT
    | Role.ASIDE | Role.PROMO
)  # fmt: skip
_GOOD_ENOUGH = 2.0


def extract_title(page: Page) -> Found[str | None]:
    site = page.metadata.site(page.url)
    stated = _StatedTitles(page, site)
    tree = page.tree
    best, best_score, best_support = "", 0.0, 0.0
    for node, text, prior in _candidates(tree, stated):
        text, support = _without_kicker(tree, node, text, stated)
        score = prior + 4 * support
        if score + 1.5 <= best_score:
            continue
        score += _setting(tree, node) - 6 * (text in site) - 1.5 * (_size(text) < 12)
        if score > best_score:
            best, best_score, best_support = text, score, support
        if best_score > 7:
            break
    if best_score >= _GOOD_ENOUGH or (best and not stated.titles):
        agrees = best_support > 0.5
        return Found(best, "heading that matches a stated title" if agrees else "main heading")
    for title, source in stated.titles.items():
        return Found(title, source)
    if len(tree) < 40 and (embedded := page.metadata.embedded_article):
        return Found(embedded.title, "application data")
    return Found(page.metadata.document_title[:_LONGEST] or None, "<title> or nothing")


class _StatedTitles:
    """The titles in the page's metadata, less the site's name, the most trusted first."""

    def __init__(self, page: Page, site: SiteNames) -> None:
        metadata = page.metadata
        sources = {
            "og:title": metadata.first("og:title"),
            "JSON-LD headline": plain(metadata.linked.story.get("headline")),
            "meta tag": metadata.first("twitter:title", "citation_title", "dc.title", "title"),
            "<title>": metadata.document_title,
        }
        self.titles: dict[str, str] = {}
        self.spellings: set[str] = set()
        self._parts: set[frozenset[str]] = set()
        self._wholes: set[frozenset[str]] = set()
        seen = {""}
        for source, text in sources.items():
            if text in seen:
                continue
            seen.add(text)
            pieces = _without_site(SEPARATOR.split(text[:_LONGEST]), site)
            if not (whole := "".join(pieces).strip()):
                continue
            self.titles.setdefault(_headline_part(pieces, source == "<title>", site), source)
            if whole not in self.spellings:
                self.spellings.add(whole)
                self._wholes.add(_words(whole))
                if len(pieces) > 1:
                    longest = max(map(_size, pieces))
                    parts = [part for part in pieces[::2] if _size(part) > 0.6 * longest]
                    self.spellings.update(parts)
                    self._parts.update(map(_words, parts))
        self.spellings.update(self.titles)

    def support(self, text: str) -> float:
        """Return how well `text` agrees with a stated title, from 0 to 1."""
        if text in self.titles:
            return 1.0
        words = _words(text)
        if words in self._wholes:
            return 1.0
        if words in self._parts:
            return 0.95
        likeness = (
            2 * len(words & other) / (len(words) + len(other) or 1)
            for other in self._wholes | self._parts
        )
        return 0.9 * max(likeness, default=0)


def _words(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.casefold()))


def _size(text: str) -> int:
    """Count bytes, so that a Chinese character weighs as much as a short word."""
    return len(text.encode())


def _without_site(pieces: list[str], site: SiteNames) -> list[str]:
    """Cut at the site's name, keeping the longer side. `pieces` alternate text and separator."""
    if len(pieces) == 1:
        return [] if pieces[0] in site else pieces
    for index in range(len(pieces) - 1, -1, -2):
        if site.resemble(pieces[index]):
            before, after = pieces[: max(index - 1, 0)], pieces[index + 2 :]
            # What follows the name in the middle of a title is the site's slogan.
            is_before = sum(map(_size, before)) > min(sum(map(_size, after)), 20)
            kept = before if is_before else after
            return _without_site(kept, site) if len(kept) > 1 else kept
    return pieces


def _headline_part(pieces: list[str], is_document_title: bool, site: SiteNames) -> str:
    """Drop the sections, and the undeclared site name, that are chained to a headline."""
    groups = [[pieces[0]]]
    for separator, text in zip(pieces[1::2], pieces[2::2], strict=True):
        if separator.strip() in "-–—/":
            groups[-1] += [separator, text]
        else:
            groups.append([text])
    sizes = [sum(map(_size, group)) for group in groups]
    group = groups[0] if sizes[0] > 0.6 * max(sizes) else groups[sizes.index(max(sizes))]
    if is_document_title and len(groups) == 1:
        while len(group) > 1 and _is_label(group[-1]) and _size(group[-1]) < _size(group[0]):
            group = group[:-2]
    return "".join(group).strip()


def _is_label(text: str) -> bool:
    words = text.split()
    return len(words) <= 4 and not text[:1].islower() and not text.endswith(("?", "!"))


def _candidates(tree: DensityTree, stated: _StatedTitles) -> Iterator[tuple[int, str, float]]:
    """Yield nodes that may be the headline, each with its text and what its markup is worth."""
    sized = (tree.ink > 1) & (tree.ink < _LONGEST)
    is_h1 = tree.tag == CODES["h1"]
    h1s = (is_h1 & (tree.ink > 1)).nonzero()[0][:12].tolist()
    for rank, node in enumerate(h1s):
        if sized[node]:
            yield node, tree.node_text(node), 2.5 - 0.3 * min(rank, 3)
        elif len(text := tree.texts[tree.first[node]]) < _LONGEST:  # left unclosed
            yield node, " ".join(text.split()), 2
    for text in sorted(stated.spellings.intersection(tree.texts)):
        yield int(tree.inner[tree.texts.index(text)]), text, -0.3
    is_h2 = tree.tag == CODES["h2"]
    is_titled = tree.own_roles & Role.TITLE != 0
    others = (is_h2 | is_titled | (tree.tag == CODES["h3"])) & sized & ~is_h1
    others &= (tree.stop - tree.first == 1) & (tree.ink > 8)
    for node in others.nonzero()[0][:30].tolist():
        prior = 0.4 * bool(is_h2[node]) + 0.4 * bool(is_titled[node]) - 0.6
        yield node, tree.node_text(node), prior


def _setting(tree: DensityTree, node: int) -> float:
    """Score where a node stands: above prose is good, and in a menu or a teaser is bad."""
    block = min(int(tree.first[node]), len(tree) - 1)
    roles = int(tree.roles[block])
    prose = sum(size - 60 for size in map(len, tree.texts[block + 1 : block + 16]) if size > 60)
    return (
        min(prose / 300, 1.0)
        + 0.5 * bool(roles & (Role.ARTICLE | Role.STORY | Role.MAIN))
        - 1.5 * bool(roles & _ELSEWHERE)
        - 1.0 * bool(roles & Role.HIDDEN)
        - (2.5 if _links_home(tree, node) else 0.5) * float(tree.link_share[block])
    )


def _links_home(tree: DensityTree, node: int) -> bool:
    for element in tree.elements[max(node - 1, 0) : min(tree.end[node], node + 4)]:
        if element.tag == "a" and (href := element.get("href")):
            path = href.partition("//")[2].partition("/")[2] if "//" in href else href
            return len(path.strip("/.")) < 3 or path.lstrip("/").startswith("index.")
    return False


def _without_kicker(
    tree: DensityTree, node: int, text: str, stated: _StatedTitles
) -> tuple[str, float]:
    """Return the part of a heading that is the headline, and its support."""
    support = stated.support(text)
    if support == 1 or tree.end[node] - node == 1 or tree.ink[node] >= _LONGEST:
        return text, support
    pieces = tree.pieces[tree.opens[node] : tree.closes[node]]
    parts = [part for piece in pieces if (part := plain(piece))]
    if not 1 < len(parts) < 8:
        return text, support
    if (spaced_support := stated.support(spaced := " ".join(parts))) > support:
        text, support = spaced, spaced_support  # styles put the parts on lines of their own
    if support < 0.95:
        for part in (" ".join(parts[1:]), " ".join(parts[:-1]), max(parts, key=len)):
            if stated.support(part) >= 0.95 and len(part) > len(text) / 4:
                return part, 0.95
    return text, support
