"""Making a feed's or a sitemap's XML well-formed, so that a flaw costs at most its own item.

A parser's own recovery will not do: it drops what follows a flaw, or every later `&amp;`.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from html import escape, unescape
from html.entities import html5

from lxml import etree

_MAX_DEPTH = 100
_NAME = r"[A-Za-z_][A-Za-z0-9_.-]*+(?::[A-Za-z_][A-Za-z0-9_.-]*+)?+"
_MARKUP = re.compile(
    rf"""<(?:(/?)({_NAME})(?=[\s/>])((?:"[^"<]*"|"[^">]*"|'[^'<]*'|[^<>])*+)>"""
    r"|!\[CDATA\[|!--|\?[^<>]*\?>|!DOCTYPE[^<>]*>?)"
)
_ATTRIBUTE = re.compile(rf"""(?<!\S)({_NAME})\s*=\s*(?:"([^"]*)"|'([^']*)'|["']?([^\s"']+))""")
_REFERENCES = re.compile(r"(?:&#(?:[0-9]{1,8}|[xX][0-9a-fA-F]{1,8});)+|&(\w+;)")
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_DECLARATION = re.compile(r"\A\s*(<\?xml[^<>]*>)?")
_CDATA = "<![CDATA["
# These never hold each other, so one that begins ends the one before.
_FIELDS = frozenset(
    {"title", "link", "guid", "id", "pubDate", "updated", "description", "loc", "lastmod"}
)


@dataclass(slots=True)
class Mended:
    """A well-formed document, in parts that can be parsed apart."""

    opening: str = ""
    parts: list[str] = field(default_factory=list)  # each item, and what stands between them
    closing: str = ""
    lost_items: int = 0
    is_cut_short: bool = False

    def flaw(self, unusable: int = 0) -> str | None:
        """Say what is lost, with the number of items that parsed but proved unusable."""
        if self.is_cut_short:
            return "it is cut short"
        return damaged_items(self.lost_items + unusable)

    def document(self, *parts: str) -> bytes:
        """Return the whole in UTF-8, or with only these parts."""
        return "".join([self.opening, *(parts or self.parts), self.closing]).encode()


class _NoTree:
    def close(self) -> None:
        """Be a parser's target that builds nothing."""


def well_formed(text: str, item_names: str) -> Mended:
    """Like `mend`, but quick for a sound document, which it leaves in one part."""
    text = _DECLARATION.sub("", text, count=1)
    if not _has_open_section(text):
        parser = etree.XMLParser(target=_NoTree(), resolve_entities=False)  # type: ignore[call-overload]
        try:
            etree.fromstring(text.encode(), parser)
        except etree.XMLSyntaxError:
            pass
        else:
            if not parser.error_log:
                return Mended(parts=[text])
    return mend(text, item_names)


def _has_open_section(text: str) -> bool:
    """A later section's end can make a document with an unclosed CDATA look well-formed."""
    return not all("]]>" in section for section in text.split(_CDATA)[1:])


def mend(text: str, item_names: str) -> Mended:
    """Rewrite a document whose items are the elements that match `item_names`."""
    return _Mender(text, item_names).run()


def damaged_items(count: int) -> str | None:
    return f"{count} of its items cannot be read" if count else None


def legal(text: str) -> str:
    """Join surrogate pairs, and drop what neither XML nor a database takes."""
    text = _FORBIDDEN.sub(lambda match: " " if match[0].isspace() else "", text)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class _Mender:
    def __init__(self, text: str, item_names: str) -> None:
        self._text, self._item_names = text, re.compile(item_names)
        self._result = Mended()
        self._root = self._prefix = ""
        self._root_attributes: dict[str, str] = {}
        self._prefixes: set[str] = set()
        self._open: list[str] = []  # below the root
        self._part: list[str] = []
        self._found: dict[str, int] = {}

    def run(self) -> Mended:
        text, result, position = self._text, self._result, 0
        while match := _MARKUP.search(text, position):
            self._write(_decoded(text[position : match.start()]))
            position = match.end()
            if match[0] == _CDATA:
                position = self._section(position)
            elif match[0] == "<!--":
                end = self._find("-->", position)
                position = end + 3 if end < self._find("<!--", position) else position
            elif match[1]:
                self._end(match[2])
            elif match[2]:
                self._start(match[2], match[3])
        if not result.is_cut_short:  # or else this is half an item, with half an address
            self._end_part()
        undeclared = {f"xmlns:{each}": f"urn:{each}" for each in self._prefixes - {"xml", "xmlns"}}
        result.opening = f"{_tag(self._root, undeclared | self._root_attributes)}>{result.opening}"
        result.closing += f"</{self._root}>"
        return result

    def _find(self, mark: str, position: int) -> int:
        """Return where `mark` next is, or the text's end. No stretch is searched twice."""
        if self._found.get(mark, -1) < position:
            found = self._text.find(mark, position)
            self._found[mark] = len(self._text) if found < 0 else found
        return self._found[mark]

    def _section(self, start: int) -> int:
        """Write a CDATA section, and return where to go on. One left open ends with its element."""
        end, following = self._find("]]>", start), self._find(_CDATA, start)
        if following <= end:
            tags = [f"</{name}>" for name in self._open[:1] + self._open[-1:]]
            tags += [f"<{name}{after}" for name in self._open[:1] for after in " >"]
            if stops := {self._text.find(tag, start, following) for tag in tags} - {-1}:
                self._write(self._text[start : min(stops)])
                return min(stops)
        self._write(self._text[start:end])
        return end + 3

    def _write(self, text: str) -> None:
        if self._open and text:
            self._part.append(escape(legal(text), quote=False))

    def _is_item(self, name: str) -> bool:
        return self._item_names.fullmatch(name.removeprefix(self._prefix)) is not None

    def _start(self, name: str, rest: str) -> None:
        is_empty = rest.endswith("/")
        attributes = {
            key: legal(_decoded("".join(values)))
            for key, *values in _ATTRIBUTE.findall(rest.removesuffix("/"))
        }
        self._prefixes.update(each.split(":")[0] for each in (name, *attributes) if ":" in each)
        if not self._root:
            self._root, self._root_attributes = name, attributes
            self._prefix = name[: name.find(":") + 1]
            self._result.is_cut_short = not is_empty
        elif name == "channel" and not self._result.opening:
            self._result.opening = f"{_tag(name, attributes)}>"
            self._result.closing = "</channel>"
        elif len(self._open) < _MAX_DEPTH or self._is_item(name):
            if self._is_item(name):
                self._end_part()
                self._result.is_cut_short = True
            elif name in _FIELDS and self._open and self._open[-1] in _FIELDS - {"description"}:
                self._end(self._open[-1])
            self._part.append(_tag(name, attributes) + ("/>" if is_empty else ">"))
            self._open += [] if is_empty else [name]

    def _end(self, name: str) -> None:
        if name == self._root:
            self._result.is_cut_short = False
        elif name not in self._open:
            self._result.lost_items += self._is_item(name)
        else:
            while (last := self._open.pop()) != name:
                self._part.append(f"</{last}>")
            self._part.append(f"</{name}>")
            if not self._open:
                self._end_part()

    def _end_part(self) -> None:
        if self._part:
            ends = (f"</{name}>" for name in reversed(self._open))
            self._result.parts.append("".join([*self._part, *ends]))
        self._part, self._open = [], []


def _tag(name: str, attributes: dict[str, str]) -> str:
    return f"<{name}" + "".join(f' {key}="{escape(value)}"' for key, value in attributes.items())


def _decoded(text: str) -> str:
    """Resolve XML's and HTML's references. Any other ampersand is itself."""

    def resolve(match: re.Match[str]) -> str:
        if match[1]:
            return html5.get(match[1], match[0])
        codes = (each.lower() for each in re.findall(r"#(\w+)", match[0]))
        numbers = (int(code[1:], 16) if code[0] == "x" else int(code) for code in codes)
        return "".join(chr(n) if 0xD800 <= n < 0xE000 else unescape(f"&#{n};") for n in numbers)

    return _REFERENCES.sub(resolve, text) if "&" in text else text
