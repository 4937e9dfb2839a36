"""Rules that drop blocks which scored too high. Each returns the blocks to drop, if any."""

from __future__ import annotations

import re

import numpy as np

from harvester.extractors.body import cues
from harvester.extractors.body.layout import Layout
from harvester.page.parsing import Element
from harvester.page.tree import Role
from harvester.page.tree.masks import INSERTS
from harvester.page.tree.outline import Flags, Floats
from harvester.page.tree.tags import CODES
from harvester.page.tree.text import letters

_ASIDES = INSERTS | Role.TAGS | Role.CONTENTS
_OVERLAYS = Role.COMMENT | Role.CONSENT
_VERBATIM = Role.CODE | Role.TABLE
_ENOUGH_STORY = 150
_YEAR = re.compile(r"(?:19|20)\d\d")
_DOCUMENT = re.compile(r"\.(?:pdf|docx?|xlsx?|csv|zip)\b", re.IGNORECASE)
# What sets off a teaser's link: "SEE:", "【Photos】", "+++" or an arrow.
_POINTER = re.compile(r"[^:：.]{2,20}[:：]|[【\[].{1,8}[】\]]|[+>»►▶☞→➡👉]")


def headline(layout: Layout, kept: Flags, scores: Floats) -> Flags | None:
    """Drop the headline, its copies, and the kickers and datelines above it."""
    block, size = layout.headline, layout.size
    if block is None:
        return None
    drop: Flags = layout.index == block
    if (size[:block] * kept[:block]).sum() < 500:  # else it is not above the story
        drop[:block] = size[:block] < 80
    if layout.wording.copies[block] > 1:
        title = layout.tree.texts[block]
        drop |= np.array([text == title for text in layout.tree.texts])
    return drop


def other_articles(layout: Layout, kept: Flags, scores: Floats) -> Flags | None:
    """Drop the stories that endless scrolling appends: each has a headline like the first."""
    tree, headline = layout.tree, layout.headline
    if headline is None or layout.is_live_blog:
        return None
    twins = (layout.groups[3] == layout.groups[3][headline]) | (layout.tag == CODES["h1"])
    twins[: headline + 1] = False
    if not twins.any():
        return None
    told = (layout.size * (kept & (layout.size > 60) & (layout.index > headline))).cumsum()
    line = tree.lineage(int(tree.owner[headline]))
    roles = tree.own_roles[line]
    stories = line[(roles & (Role.ARTICLE | Role.STORY) != 0) & (roles & Role.HEADER == 0)]
    stories = stories[told[tree.stop[stories] - 1] > _ENOUGH_STORY]
    for block in twins.nonzero()[0][:20].tolist():
        if letters(tree.texts[block]) in letters(tree.texts[headline]):
            continue
        own = tree.lineage(int(tree.owner[block]))
        own = own[~layout.holds_anchor[own]]
        if not len(own):
            continue
        ended = stories[tree.stop[stories] <= block]
        # An <article> is a new story after another one, or after a whole story under an <h1>.
        is_second = CODES["article"] in tree.tag[ended] or (
            layout.tag[block] == layout.tag[headline] == CODES["h1"]
            and CODES["article"] not in tree.tag[line]
            and told[tree.first[own[0]] - 1] > 2 * _ENOUGH_STORY
        )
        is_alike = np.isin(layout.look[own], layout.look[ended]).any()
        if is_alike or (is_second and CODES["article"] in tree.tag[own]):
            after: Flags = layout.index >= tree.first[own[0]]
            return after
    return None


def stragglers(layout: Layout, kept: Flags, scores: Floats) -> Flags | None:
    """Drop stray links and footers outside the part of the page that holds headline and story."""
    if layout.headline is None:
        return None
    tree, is_link = layout.tree, layout.tree.link_share > 0.8
    text = kept & ~is_link & (layout.size > 40) & (layout.index > layout.headline)
    line = tree.lineage(int(tree.owner[layout.headline]))
    inside = tree.sum_by_node(text)[line]
    # The smallest frame that leaves out no more than a block or two.
    frames = line[inside >= max(inside[0] - 2, 0.5 * inside[0], 1)]
    if not len(frames) or tree.own_roles[frames[-1]] & Role.HEADER:
        return None
    outside = (layout.index < tree.first[frames[-1]]) | (layout.index >= tree.stop[frames[-1]])
    is_apart = layout.sum_alike(layout.groups[0], text & ~outside) == 0
    is_apart |= tree.tag[frames[-1]] == CODES["td"]  # in a table layout, all paths look alike
    is_foot = (layout.index >= len(kept) - 2) & (layout.size < 200)
    drop: Flags = outside & is_apart & (is_foot | is_link | (scores < 0.7))
    return drop


def hidden(layout: Layout, kept: Flags, scores: Floats) -> Flags | None:
    """Drop hidden text beside a visible story, unless a click on the story would show it."""
    tree = layout.tree
    dialogs = [
        node
        for node in ((tree.own_roles & Role.POPUP != 0) & (tree.ink > 200)).nonzero()[0].tolist()
        if tree.elements[node].get("aria-hidden") == "true"
    ]
    if not dialogs and not (tree.hidden & kept).any():
        return None
    is_hidden = tree.own_roles & Role.HIDDEN != 0
    is_hidden[dialogs] = True
    is_hidden &= ~layout.holds_anchor & (tree.depth > 1)
    cover = tree.nearest(is_hidden)[tree.inner]
    visible = kept & (cover == 0) & (layout.size > 60)
    if layout.size[visible].sum() < _ENOUGH_STORY:
        return None
    # A fold opens from the heading or button just above it, or continues in the same style.
    is_control = layout.is_heading | (layout.close_roles & Role.BUTTON != 0)
    is_fold = is_control[tree.first[cover] - 1] | (layout.roles & Role.BOX != 0)
    is_fold |= (layout.sum_alike(layout.groups[3], visible) > 1) & (tree.style[tree.owner] > 0)
    if visible.sum() <= 2:  # only an opening is shown, and the rest waits behind "read on"
        is_fold |= layout.sum_alike(cover, kept & (layout.size > 60) & (scores > 0.7)) >= 4
    drop: Flags = (cover > 0) & ~is_fold
    return drop


def by_role(layout: Layout, kept: Flags, scores: Floats) -> Flags | None:
    """Drop what the page itself marks as comments, teasers, bylines and so on."""
    if not (kept & (layout.roles & (_ASIDES | _OVERLAYS) != 0)).any():
        return None
    mass = layout.size * kept
    drop: Flags = layout.roles & (Role.CONSENT if layout.is_forum else _OVERLAYS) != 0
    if (mass[~drop] > 60).sum() < 2:  # the story itself may bear the name
        drop &= (scores < 0.9) & (mass[~drop].sum() > 60)
    # Names mislead, so a name counts only on a minor part that the model has doubts about.
    limit = 0.45 * mass.sum()
    is_minor = (layout.tree.sum_by_node(mass) < limit) & ~layout.holds_anchor
    marked = layout.roles_from(is_minor) & _ASIDES != 0
    marked &= layout.roles & (_VERBATIM | Role.QUOTE) == 0
    if mass[marked].sum() < limit:
        drop |= marked & (scores < np.where(layout.roles & Role.RELATED, 0.96, 0.9))
    return drop


def captions(layout: Layout, kept: Flags, scores: Floats) -> Flags | None:
    """Drop text that is marked as a caption, is framed with a picture, or credits one."""
    tree, size, after = layout.tree, layout.size, layout.follows_picture
    drop: Flags = ((layout.roles | layout.close_roles) & Role.CAPTION != 0) & (size < 600)
    is_in_figure = layout.close_roles & (Role.MEDIA | Role.FIGURE) != 0
    drop |= after & is_in_figure & (size < 300) & (scores < 0.9)
    # Text that shares its box with a picture, in a template used for nothing else.
    pictures = tree.count_inside(tree.tag == CODES["img"])
    outer = tree.parent[tree.owner]
    is_boxed = pictures[np.where(layout.span[outer] == 1, outer, tree.owner)] > 0
    is_boxed &= after & (size < 200) & (layout.roles & (Role.LIST | Role.TABLE) == 0)
    drop |= is_boxed & (layout.sum_alike(layout.groups[0], kept & ~after) == 0) & (scores < 0.95)
    drop &= layout.roles & (Role.CODE | Role.QUOTE | Role.HEADING) == 0
    mass = size * kept
    drop &= layout.sum_alike(layout.groups[0], mass) < 0.5 * mass.sum()  # else it is a gallery
    is_near = after | np.concatenate(([False], after[:-1]))
    is_free = kept & ~drop & (layout.roles & (_VERBATIM | Role.LIST) == 0)
    is_free |= kept & ~drop & after & (layout.close_roles & Role.TABLE != 0)  # a frame, not data
    for block in (is_free & (size < np.where(is_near, 300, 60))).nonzero()[0].tolist():
        drop[block] = cues.is_credit(tree.texts[block].lower(), anywhere=after[block])
    is_label = is_free & after & (size < 150) & ~layout.wording.ends_sentence & ~layout.is_heading
    for block in (is_label & ~layout.wording.introduces & (scores < 0.9)).nonzero()[0].tolist():
        is_set_apart = tree.elements[tree.inner[block]].tag in ("em", "i", "small")
        drop[block] |= is_set_apart and not cues.is_quotation(tree.texts[block])
    return drop


def teasers(layout: Layout, kept: Flags, scores: Floats) -> Flags | None:
    """Drop headlines that link to another page of the site, and the small cards they open."""
    tree, parents, size = layout.tree, layout.containers[0], layout.size
    titles = tree.first[parents]
    is_linked_title = (tree.link_share > 0.8) & (layout.is_heading | (size > 25))
    in_card = is_linked_title[titles] & (layout.span[parents] <= 5) & (tree.ink[parents] < 450)
    in_card &= ~layout.holds_anchor[parents] & ((scores < 0.95) | layout.is_heading[titles])
    is_alone = is_linked_title & (tree.link_share > 0.95) & ~layout.wording.ends_sentence
    is_alone &= layout.roles & (Role.HEADING | Role.TABLE | Role.QUOTE) == 0
    is_only_item = (layout.span[tree.parent[tree.owner]] == 1) & (layout.tag == CODES["li"])
    is_alone &= (layout.roles & Role.LIST == 0) | (is_only_item & (scores < 0.5))
    is_alone |= _labelled_links(layout, kept)
    drop: Flags = kept & (in_card | is_alone) & (layout.close_roles & Role.TABLE == 0)
    if not drop.any():
        return None
    story = kept & ~drop & (size > 60) & ~layout.is_heading
    if story.sum() < 2 and not _is_boxed_with_headline(layout, story, drop):
        # Teasers are all that the page has.
        return None
    titles = np.where(in_card, titles, layout.index)
    links = ((tree.tag == CODES["a"]) & (layout.span > 0)).nonzero()[0]
    link_of = links.take(tree.stop[links].searchsorted(titles, "right"), mode="clip")
    for block in drop.nonzero()[0].tolist():
        drop[block] = _leads_to_own_page(tree.elements[link_of[block]], layout.base_url)
    if drop.sum() > 6:  # many, in the midst of the story, are its items
        drop &= ~(layout.between(story) & in_card & (scores > 0.8))
    return drop


def _labelled_links(layout: Layout, kept: Flags) -> Flags:
    """Return the lines that are a linked headline with only a label before it or a date after."""
    tree = layout.tree
    found: Flags = kept & (tree.link_share > 0.6) & (layout.size > 35)
    found &= ~layout.wording.ends_sentence & ~layout.is_heading
    found &= layout.close_roles & (Role.LIST | Role.TABLE | Role.QUOTE) == 0
    for block in found.nonzero()[0].tolist():
        links = [node for node in tree.nodes_in(block) if tree.tag[node] == CODES["a"]]
        if len(links) != 1:
            found[block] = False
            continue
        label, headline, rest = tree.texts[block].partition(tree.node_text(links[0]) or " ")
        is_pointed_at = bool(_POINTER.match(label)) and len(label) < 25 and len(rest) < 5
        if headline[:1].islower() or headline.endswith(tuple('”"»')):  # part of a sentence
            is_pointed_at = False
        is_dated = not label and sum(map(str.isdecimal, rest)) > 0.25 * len(rest) > 0
        found[block] = (is_pointed_at or is_dated) and "://" not in headline
    return found


def _is_boxed_with_headline(layout: Layout, story: Flags, cards: Flags) -> bool:
    """Whether a story of one paragraph shares a small box with its headline, and no card does."""
    if layout.headline is None or not story.any():
        return False
    tree = layout.tree
    box = layout.common_ancestors(int(tree.owner[layout.headline]))[story.argmax()]
    is_dated = any(map(_YEAR.search, tree.texts[layout.headline + 1 : story.argmax()]))
    return is_dated and not cards[tree.first[box] : tree.stop[box]].any()


def _leads_to_own_page(link: Element, base_url: str | None) -> bool:
    href = link.get("href", "#")
    if _DOCUMENT.search(href):  # an announcement's attachment
        return False
    if href.startswith(("http://", "https://", "//")):
        return (base_url or "//").split("/")[2].removeprefix("www.") in href
    return not href.startswith(("#", "mailto:", "tel:"))


def stock_phrases(layout: Layout, kept: Flags, scores: Floats) -> Flags | None:
    """Drop "read also" links, advert labels and appeals to subscribe."""
    texts, size, link = layout.tree.texts, layout.size, layout.tree.link_share
    is_link = np.concatenate((link > 0.6, [False]))
    is_free = kept & (size < 300) & (layout.roles & _VERBATIM == 0)
    drop = np.zeros(len(kept), np.bool_)
    for block in (is_free & (size < 60) & (layout.roles & Role.LIST == 0)).nonzero()[0].tolist():
        drop[block] = cues.is_filler(texts[block].lower())
    is_label = (size < 60) & (link == 0) & is_link[1:]
    is_line = (size > 30) & (size < 150) & (layout.tag == CODES["p"]) & layout.wording.has_label
    for block in (is_free & ((link > 0.4) | is_label | is_line)).nonzero()[0].tolist():
        if cues.is_read_also(texts[block].lower()):
            stop = block + 1
            while is_label[block] and is_link[stop]:
                stop += 1
            drop[block:stop] = True
    is_doubtful = scores < 0.9
    is_doubtful[kept.nonzero()[0][-3:]] = True
    is_doubtful &= is_free & (size > 15) & ~layout.is_heading
    for block in is_doubtful.nonzero()[0][-20:].tolist():
        drop[block] |= cues.is_appeal(texts[block].lower())
    return drop


def repeats(layout: Layout, kept: Flags, scores: Floats) -> Flags | None:
    """Drop second copies of a passage, made for other screen sizes or as pull quotes."""
    texts, parents = layout.tree.texts, layout.containers[0]
    passages = kept & (layout.size > 40) & (layout.roles & (_VERBATIM | Role.LIST) == 0)
    drop = np.zeros(len(kept), np.bool_)
    copied = (passages & (layout.wording.copies > 1) & (layout.size > 60)).nonzero()[0]
    originals: dict[str, int] = {}
    is_doubtful = layout.tree.hidden[copied] | (scores[copied] < 0.5)
    for block in copied[np.argsort(is_doubtful, kind="stable")].tolist():
        original = originals.setdefault(texts[block], block)
        # Within one container, repeating is the author's choice.
        drop[block] = parents[original] != parents[block]
    quotes = passages & ~drop & (layout.roles & (Role.QUOTE | Role.BOX) != 0) & (layout.size < 300)
    if quotes.any():
        others = (passages & ~quotes & ~drop).nonzero()[0][:500].tolist()
        story = "\n".join([texts[block] for block in others])
        for block in quotes.nonzero()[0][:50].tolist():
            drop[block] = texts[block].strip("\"'“”„«»‘’.,… ")[1:] in story
    return drop


def stray_headings(layout: Layout, kept: Flags, scores: Floats) -> Flags | None:
    """Drop headings after the last kept text, and those that head only dropped links."""
    is_title = kept & layout.is_heading & (layout.size < 100) & ~layout.wording.ends_sentence
    text = (kept & ~is_title).nonzero()[0]
    if not len(text) or not is_title.any():
        return None
    heads_links = np.concatenate((((layout.tree.link_share > 0.6) & ~kept)[1:], [False]))
    is_empty = layout.sum_alike(layout.is_heading.cumsum(), kept) <= 1
    drop: Flags = (layout.index > text[-1]) | (heads_links & is_empty & (layout.index > text[0]))
    drop &= is_title
    return drop
