"""A page's text as lines, each with its place and its type."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TypeAlias

Span: TypeAlias = tuple[int, int]

BROKEN = "\ufffe"  # pdfium's sign for a hyphen at the end of a line
BULLETS = "•◦▪■●○□◆◇※‣➢✓ㅇ①-⑳\ue000-\uf8ff"
UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]"
)


@dataclass(slots=True)
class Line:
    """In points, on a page turned so that its text is level. `y` is the baseline, from the top."""

    text: str
    left: float
    right: float
    y: float
    size: float
    is_bold: bool
    is_level: bool
    ends_in_space: bool
    span: Span  # in the page's text


@dataclass(slots=True)
class Sheet:
    lines: list[Line]  # in the order that they were drawn
    sideways: list[Line]
    height: float
    is_scanned: bool = False
