"""Altered copies of labelled pages, for kinds of page that corpora have too few of.

Corpora favour long stories on modern, well-labelled templates. Users also meet three-paragraph
announcements, generated class names, bare pages, and tables with <br> between paragraphs.
"""

from __future__ import annotations

import copy
import random
from itertools import compress

import numpy as np
from lxml import etree

from harvester.page.parsing import Element
from harvester.page.tree import DensityTree
from training.grafts import append_others, enrich, interrupt, make_live

# A page is learned once with a draw from each row. The letters stand for: shortened, bare, no
# names, old layout, enriched, live, interrupted, and followed by comments or teasers.
CHANGES = (
    ("s", "s", "sn", "sb", "sb", "snb", "n", "b", "no", "sno"),
    ("i", "i", "in", "ib", "f", "sf", "sfb", "fno", "sfno", "sfn", "sfnb", "sfnb"),
    ("se", "sen", "seb", "senb", "senb", "senf", "slb", "sln"),
)
_SEMANTIC = ("article", "main", "aside", "header", "footer", "section", "figure", "figcaption")


def vary(
    tree: DensityTree, is_body: np.ndarray, headline: int | None, changes: str, rng: random.Random
) -> Element:
    """Return a changed copy of the page, in which every remaining block keeps its label."""
    root = copy.deepcopy(tree.elements[0])
    copies = dict(zip(tree.elements[0].iter(), root.iter(), strict=True))
    holds_body = tree.sum_by_node(is_body) > 0
    doomed = np.zeros(len(tree.elements), bool)
    if "s" in changes:
        doomed |= _all_but_the_opening(tree, is_body, rng)
    if "b" in changes:
        doomed |= _most_surroundings(tree, holds_body, headline, rng)
    for element in compress(tree.elements, doomed):
        if element in copies:  # all but those after </html>
            copies[element].tag = "doomed"
    etree.strip_elements(root, "doomed", with_tail=False)
    blocks = (is_body & (tree.block_ink > 60) & ~tree.within(doomed)[tree.owner]).nonzero()[0]
    texts = [tree.texts[block] for block in blocks]
    owners = dict.fromkeys(map(tree.element, blocks))
    paragraphs = [copies[owner] for owner in owners if owner.tag == "p" and owner in copies]
    if "e" in changes and len(paragraphs) > 1:
        enrich(paragraphs, texts, rng)
    if "l" in changes and len(paragraphs) > 2:
        make_live(paragraphs, texts, rng)
    if "i" in changes and len(paragraphs) > 2:
        interrupt(paragraphs, texts, rng)
    if "f" in changes and len(paragraphs) > 0.5 * len(blocks):
        append_others(paragraphs, texts, rng)
    if "n" in changes:
        remove_names(root, keep_likeness="o" not in changes)
    if "o" in changes:
        make_old(root)
    return root


def _all_but_the_opening(tree: DensityTree, is_body: np.ndarray, rng: random.Random) -> np.ndarray:
    paragraphs = (is_body & (tree.block_ink > 80)).nonzero()[0]
    cut = paragraphs[: rng.randint(2, 5)][-1] + 1 if len(paragraphs) else len(tree)
    return (tree.ink > 0) & (tree.first >= cut) & (tree.stop <= is_body.nonzero()[0][-1] + 1)


def _most_surroundings(
    tree: DensityTree, holds_body: np.ndarray, headline: int | None, rng: random.Random
) -> np.ndarray:
    needed = holds_body.copy()
    if headline is not None:
        needed[tree.lineage(int(tree.inner[headline]))] = True
    share = rng.uniform(0.1, 0.5)
    draws = np.random.default_rng(rng.getrandbits(32)).random(len(needed))
    return tree.is_block & (tree.ink > 0) & ~needed & (draws < share)


def remove_names(root: Element, keep_likeness: bool) -> None:
    names: dict[str, int] = {}
    for element in root.iter("*"):
        if element.tag in _SEMANTIC:
            element.tag = "div"
        for attribute in ("id", "role", "itemprop", "data-testid"):
            element.attrib.pop(attribute, None)
        if (name := element.attrib.pop("class", None)) and keep_likeness:
            number = names.setdefault(name, len(names))
            element.set("class", "zq" + "".join("qwxzjkvbpy"[int(digit)] for digit in str(number)))


def make_old(root: Element) -> None:
    for element in root.iter("div"):
        if len(element.findall("p")) > 1:
            element.tag = "td"
    for paragraph in list(root.iter("p")):
        paragraph.tag = "font"
        paragraph.extend([etree.Element("br"), etree.Element("br")])
