"""Reading the real address of an `<img>`, which lazy loading hides in other attributes."""

from __future__ import annotations

import re

from harvester.page.parsing import Element

_SINGLE = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-url", "src")
_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_CANDIDATE = re.compile(r"([^\s,]\S*?)(?:\s+([\d.]{1,6})[wx])?\s*(?:,\s|,(?<=[wx],)|,?$)")
_NOT_A_PICTURE = re.compile(
    r"placeholder|spacer|blank\.|transparent\.|pixel\.|1x1\.|loading\.|avatar|emoji|/icons?/|/smil"
)
_SMALLEST = 50


def picture_source(image: Element) -> str | None:
    """Return the address as written, or `None` for an icon, a tracking pixel or a placeholder."""
    attributes = dict(image.items())
    for name in ("width", "height"):
        size = attributes.get(name, "").removesuffix("px")
        if (
            size.isdecimal()
            and len(size) < 3
            and int(size) < _SMALLEST
            and "data-src" not in attributes
        ):
            return None
    for name in _SINGLE:
        if _is_real(source := attributes.get(name, "").strip()):
            return source
    sets = [attributes.get(name) for name in _SETS]
    parent = image.getparent()
    if parent is not None and parent.tag == "picture":
        sets += [source.get(name) for source in parent.iter("source") for name in _SETS]
    for srcset in filter(None, sets):
        candidates = _CANDIDATE.findall(srcset[:2000].strip())
        widest = max(
            candidates, key=lambda candidate: (len(candidate[1]), candidate[1]), default=("",)
        )
        if not srcset.startswith("data:") and _is_real(widest[0]):
            return str(widest[0])
    return None


def _is_real(source: str) -> bool:
    return (
        bool(source)
        and not source.startswith("data:")
        and not _NOT_A_PICTURE.search(source, 0, 500)
    )
