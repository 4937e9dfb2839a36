"""Where a date stands, which tells the page's own from an event's or another page's."""

from __future__ import annotations

import re
from collections.abc import Iterator

from harvester.dates import Mention
from harvester.extractors.nearby import Nearby
from harvester.page.tree import DensityTree, Role
from harvester.page.tree.tags import CODES

_SENTENCE_ENDS = (".", "。", "!", "！", "?", "？", ":", "：", "।", "”", '"')
_CAPTION_END = re.compile(r"[:：] ?(?:\w+,? )?$")  # a weekday may follow it
_END_TIME = re.compile(r" ?[-–—~〜] ?\d\d?[:.]\d\d")
_SHORTEST_PROSE = 60  # bytes
_REACH = 12
# Two Chinese, Japanese or Korean characters say about as much as a word.
_WORD = r"[\u3040-\ud7a3]{2}|[^\W\d\u3040-\ud7a3]{3,}"  # slow to compile, and seldom needed


def follows_prose(near: Nearby, block: int) -> bool:
    return next(_prose_before(near, block), None) is not None


def is_amid_prose(near: Nearby, block: int) -> bool:
    """Whether a line interrupts the story's text. A standfirst's box is seldom the text's."""
    tree = near.tree
    before = next(_prose_before(near, block), None)
    after = next(_prose(tree, range(block + 1, near.span.stop)), None)
    if before is None or after is None:
        return False
    first, second = tree.owner[before], tree.owner[after]
    is_alike = tree.element(before).get("class") == tree.element(after).get("class")
    return bool(tree.parent[first] == tree.parent[second] and is_alike)


def has_end_time(mention: Mention) -> bool:
    return bool(_END_TIME.match(mention.after))


def reads_as_event(near: Nearby, block: int, mention: Mention, count: int) -> bool:
    """Whether a date has a caption of its own, or is in a period: one of `count` unlabelled."""
    return bool(
        count > 1
        or _CAPTION_END.search(mention.before)
        or near.tree.roles[block - 1] & Role.HEADING
    )


def is_of_linked_page(near: Nearby, block: int, mention: Mention, label: str | None) -> bool:
    """Whether a date below the story's opening is in, or beside, the title of a link."""
    tree = near.tree
    if not tree.link_share[block] or not follows_prose(near, block):
        return False
    words = len(re.findall(_WORD, f"{mention.before} {mention.after}"))
    for node in tree.nodes_in(block):
        if tree.tag[node] == CODES["a"]:
            text = tree.node_text(node)
            if mention.spelling in text:
                return len(re.findall(_WORD, text.replace(mention.spelling, " "))) > 1 + bool(label)
            if not label and (linked := len(re.findall(_WORD, text))) > 3 and words - linked < 2:
                return True
    return False


def column_heading(tree: DensityTree, block: int) -> str:
    """Return the cell above a block's own, if that row holds only words."""
    cell = tree.element(block)
    row = cell.getparent() if cell.tag == "td" else None
    if row is None:
        return ""
    above, section = row.getprevious(), row.getparent()
    if above is None and section is not None and (head := section.getprevious()) is not None:
        above = head.find("tr")
    if above is None or len(above) != len(row) or len(row) > _REACH:
        return ""
    texts = [tree.node_text(tree.numbers[one]) if one in tree.numbers else "" for one in above]
    return "" if re.search(r"\d", "".join(texts)) else texts[row.index(cell)]


def _prose_before(near: Nearby, block: int) -> Iterator[int]:
    return _prose(near.tree, range(block - 1, max(near.span.start - 1, near.anchor - 1), -1))


def _prose(tree: DensityTree, blocks: range) -> Iterator[int]:
    for block in blocks[:_REACH]:
        text = tree.texts[block]
        if text.endswith(_SENTENCE_ENDS) and len(text[:99].encode()) > _SHORTEST_PROSE:
            yield block
