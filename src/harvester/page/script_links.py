"""Where a link leads if a script opens it, as on most notice boards. No script is run."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote

_LONGEST_SCRIPT = 2000
_STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_LITERAL = rf"(?:{_STRING}|-?\d+)"
_JOINED = re.compile(rf"\s*{_LITERAL}(?:\s*\+\s*{_LITERAL})*+\s*")
_NAVIGATION = re.compile(
    rf"(?:\blocation(?:\.href)?\s*=|\b(?:location\.(?:assign|replace)|open)\s*\()"
    rf"({_JOINED.pattern})(?!\s*\+|\d)"
)
_ARGUMENT = rf"""(?:{_STRING}|\([^()]*\)|[^,()'"])*+"""
_CALL = re.compile(rf"(?<![\w$.])([\w$.]++)\s*\(({_ARGUMENT}(?:,{_ARGUMENT})*+)\)|{_STRING}")
_ADDRESS = re.compile(r"(https?://|\.{0,2}/|\?)\S+|[\w/-]+\.(do|jsp|php|aspx?|html?)(\?\S*)?")
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))")
_PLACE = re.compile(r"\{(\d+)\}")
# These are called by links of every kind, and open nothing.
_INCIDENTAL = re.compile(r"\$|jQuery|void|if|alert|confirm|ga|gtag|.*\.(push|go|log)")


class Call(NamedTuple):
    name: str
    arguments: tuple[str | None, ...]  # None for what only a browser knows, such as `this`

    def __str__(self) -> str:
        shown = ("…" if each is None else repr(each) for each in self.arguments)
        return f"{self.name}({', '.join(shown)})"

    def fill(self, template: str) -> str | None:
        """Put the arguments into a `link_template`, as text. None if one is lacking."""
        values = dict(enumerate(self.arguments, 1))
        if any(values.get(int(place)) in (None, ".", "..") for place in _PLACE.findall(template)):
            return None
        return _PLACE.sub(
            lambda place: quote(values[int(place[1])] or "", safe="", errors="replace"), template
        )


def address_in(script: str) -> str | None:
    """Return the address that a script spells out and goes to."""
    if match := _NAVIGATION.search(script[:_LONGEST_SCRIPT]):
        return _value(match[1])
    for call in calls_in(script):
        first, *others = call.arguments
        # In go('/view.do', '12') the address is only a part, which every row shares.
        if first and _ADDRESS.fullmatch(first) and (not others or re.search(r"=\w|/\d", first)):
            return first
    return None


def calls_in(script: str) -> Iterator[Call]:
    """Yield the calls that have an argument spelt out."""
    for name, inside in _CALL.findall(script[:_LONGEST_SCRIPT]):
        arguments = tuple(map(_value, re.findall(rf"({_ARGUMENT}),", f"{inside},")))
        if any(arguments) and not _INCIDENTAL.fullmatch(name):
            yield Call(name, arguments)


def _value(expression: str) -> str | None:
    if not _JOINED.fullmatch(expression):
        return None
    literals = re.findall(_LITERAL, expression)
    text = "".join(each[1:-1] if each[0] in "'\"" else each for each in literals)
    return _ESCAPE.sub(lambda match: match[3] or chr(int(match[1] or match[2], 16)), text)
