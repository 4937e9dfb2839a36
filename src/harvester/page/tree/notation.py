"""Spelling out a formula's layout on one line, without which ten cubed would read as 103."""

from __future__ import annotations

import re
import unicodedata

from harvester.page.parsing import Element

_LAYOUTS = {
    ("mfrac", 2): "{}/{}",
    ("frac", 2): "{}/{}",
    ("msup", 2): "{}^{}",
    ("msub", 2): "{}_{}",
    ("munder", 2): "{}_{}",
    ("msubsup", 3): "{}_{}^{}",
    ("munderover", 3): "{}_{}^{}",
    ("mroot", 2): "{}^(1/{})",
}
_JOINERS = {"mtable": "; ", "mtr": ", ", "mfenced": ", "}
_FRAMES = {"msqrt": "√({})", "mfenced": "({})"}
_UNSPOKEN = frozenset(("annotation", "annotation-xml", "mphantom"))
_ONE_TERM = re.compile(r"[\d.]+|[^\W\d]+|.|\([^()]*\)")
_INVISIBLE_OPERATORS = dict.fromkeys(range(0x2061, 0x2065))
_GLYPH = re.compile(r"(?:mjx-c)?([\dA-F]{2,5})\b")
_DEEPEST = 60


def from_mathml(element: Element, depth: int = 0) -> str:
    """Read MathML, or MathJax's drawing of it, which keeps its structure."""
    if depth > _DEEPEST:
        return "".join(map(str, element.itertext()))
    name = str(element.tag)
    glyph = element.get("class" if name == "mjx-c" else "data-c")
    if glyph and not element.text and (code := _GLYPH.match(glyph)):
        sign = unicodedata.normalize("NFKC", chr(int(code[1], 16)))
        return sign if sign.isprintable() else ""
    tag = element.get("data-mml-node") or name.rpartition(":")[2].removeprefix("mjx-")
    if tag in _UNSPOKEN:
        return ""
    children = element.iterchildren("*")
    parts = [from_mathml(child, depth + 1) + (child.tail or "").strip() for child in children]
    parts = list(filter(None, parts))
    if layout := _LAYOUTS.get((tag, len(parts))):
        return layout.format(*map(_as_term, parts))
    own = (element.text or "").translate(_INVISIBLE_OPERATORS)
    text = (own if tag == "mtext" else own.strip()) + _JOINERS.get(tag, "").join(parts)
    return _FRAMES.get(tag, "{}").format(
        text.replace("√", "") if tag == "msqrt" and tag != name else text
    )


def from_katex(element: Element, depth: int = 0, stack: str = "") -> str:
    """Read KaTeX's drawing, whose stacks are written from the bottom up."""
    if depth > _DEEPEST:
        return "".join(map(str, element.itertext()))
    names = element.get("class", "").split()
    if "mfrac" in names or "msupsub" in names:
        stack = "/" if "mfrac" in names else "^"
    elif "vlist-t2" in names and stack == "^":  # it reaches below the line
        stack = "_"
    is_stack = bool(stack) and "vlist" in names
    children = element.iterchildren("*")
    parts = [
        from_katex(one, depth + 1, "" if is_stack else stack) + (one.tail or "") for one in children
    ]
    if not is_stack:
        return (element.text or "").replace("\u200b", "") + "".join(parts)
    terms = [_as_term(part) for part in parts if part.strip()]
    if stack == "/":
        return "/".join(reversed(terms))
    return "".join(sign + term for sign, term in zip((stack, "^"), terms, strict=False))


def _as_term(text: str) -> str:
    return text if _ONE_TERM.fullmatch(text) else f"({text})"
