"""Finding the site's menus, which are a third of all elements and need not be read at all."""

from __future__ import annotations

from collections.abc import Collection

from harvester.page.parsing import Element

_SIGNS_OF_A_STORY = ("p", "h1", "br", "article", "main", "time")
_SHORTEST = 3
_MOST_CANDIDATES = 500


def find_menus(root: Element, wanted: Collection[Element]) -> list[Element]:
    """Return `<nav>` elements, and the lists of links above the first `<h1>` or in the footer.

    Those in or around a `wanted` element are left out.
    """
    menus: list[Element] = []
    above: list[Element] = []
    is_past_h1 = False
    landmarks = root.iter("nav", "h1", "ul", "footer")
    for element, _ in zip(landmarks, range(_MOST_CANDIDATES), strict=False):
        tag = element.tag
        if tag == "ul":
            if not is_past_h1 and element.getparent().tag != "li":  # type: ignore[union-attr]
                above.append(element)
        elif tag == "nav":
            menus.append(element)
        elif tag == "h1":
            is_past_h1 = True
        elif next(element.iterancestors("article"), None) is None:
            menus += filter(_is_list_of_links, element.iter("ul"))
    if is_past_h1:
        menus += filter(_is_list_of_links, above)
    if wanted:
        inside = set(wanted)
        around = inside.union(*(element.iterancestors() for element in wanted))
        menus = [
            one for one in menus if one not in around and inside.isdisjoint(one.iterancestors())
        ]
    # An unclosed menu may have swallowed the story.
    return [menu for menu in menus if next(menu.iter(_SIGNS_OF_A_STORY), None) is None]


def _is_list_of_links(element: Element) -> bool:
    return len(element) >= _SHORTEST and _is_link_only(element[0]) and _is_link_only(element[-1])


def _is_link_only(item: Element) -> bool:
    link = next(iter(item), None)
    return (
        link is not None and link.tag == "a" and not f"{item.text or ''}{link.tail or ''}".strip()
    )
