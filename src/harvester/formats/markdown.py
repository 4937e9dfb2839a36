"""CommonMark with pipe tables, escaped so that page text never turns into markup."""

from __future__ import annotations

import re
from collections.abc import Iterator

from harvester.formats.blocks import Block, Body, Group, Mark, Paragraph, Picture, leaves
from harvester.formats.inline import events
from harvester.plumbing.urls import absolute

_SPECIAL = re.compile(r"[\\`*_\[\]|~&]")
_LINE_START = re.compile(r"\d{1,9}(?=[.)](?:\s|$))|(?=[#>+=-]|:-)")
_URL_ESCAPES = str.maketrans({char: f"%{ord(char):02X}" for char in ' "()<>\\`|'})
_ENTITY = re.compile(r"&(?=#?\w+;)")
_BACKTICKS = re.compile("`+")
_EMPHASIS = {"strong": "**", "em": "*"}


def to_markdown(body: Body) -> str:
    return "\n\n".join(_blocks(body.blocks, body.base_url))


def escape(text: str) -> str:
    """Escape text that stands inside a line."""
    # An entity, because not every renderer honours a backslash before "<".
    return _SPECIAL.sub(_escaped, text).replace("<", "&lt;")


def _escaped(match: re.Match[str]) -> str:
    if match[0] == "&":
        return "&amp;" if _ENTITY.match(match.string, match.start()) else "&"
    return "\\" + match[0]


def _blocks(blocks: tuple[Block, ...], base_url: str | None) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Picture):
            if src := absolute(block.src, base_url):
                yield f"![{escape(block.alt)}]({_destination(src)})"
        elif isinstance(block, Paragraph):
            yield _paragraph(block, base_url)
        elif block.tag == "table":
            yield _table(block, base_url)
        elif block.tag == "blockquote":
            yield _indent("\n\n".join(_blocks(block.children, base_url)), "> ", "> ")
        else:
            yield "\n".join(_items(block, base_url))


def _paragraph(paragraph: Paragraph, base_url: str | None) -> str:
    if paragraph.tag == "pre":
        fence = _fence(paragraph.text, 3)
        return f"{fence}\n{paragraph.text}\n{fence}".replace("\r", "\n")
    text = _inline(paragraph, base_url)
    if paragraph.tag == "p":
        return "  \n".join(map(_as_plain_line, text.split("\n")))
    return "#" * int(paragraph.tag[1]) + " " + text.replace("\n", " ").replace(" #", " \\#")


def _as_plain_line(line: str) -> str:
    """Escape an opening that would start a list, a heading, a quote or a rule."""
    start = _LINE_START.match(line)
    return f"{start[0]}\\{line[start.end() :]}" if start else line


def _items(group: Group, base_url: str | None) -> Iterator[str]:
    for number, item in enumerate(group.groups(), group.number):
        bullet = f"{number}. " if group.tag == "ol" else "- "
        yield _indent("\n\n".join(_blocks(item.children, base_url)), bullet, " " * len(bullet))


def _indent(text: str, first: str, rest: str) -> str:
    head, *lines = text.split("\n")
    return "\n".join([first + head, *(rest + line if line else rest.rstrip() for line in lines)])


def _table(table: Group, base_url: str | None) -> str:
    rows = []
    for row in table.groups():
        cells = []
        for cell in row.groups():
            lines = (_inline(part, base_url) for part in leaves(cell.children, Paragraph))
            cells += ["\n".join(lines).replace("\n", "; ")] + [""] * (cell.number - 1)
        rows.append(cells)
    # Renderers pad a short row, but cut off whatever is wider than the first.
    width = max(map(len, rows))
    rows[:1] = [rows[0] + [""] * (width - len(rows[0])), ["---"] * width]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)


def _inline(paragraph: Paragraph, base_url: str | None) -> str:
    if not paragraph.marks:
        return escape(paragraph.text)
    parts: list[str] = []
    written: list[bool] = []  # for each open mark, whether it got a delimiter
    run = ""  # text is escaped in whole runs, since "&" and "amp;" are harmless only apart
    last_edge = -1
    for event in events(paragraph, base_url):
        if isinstance(event, str):
            run += event
            continue
        opens, mark = event
        if opens:
            written.append(_can_write(paragraph.text, mark, last_edge))
        if not (written[-1] if opens else written.pop()):
            continue
        if mark.tag == "code" and not opens:
            fence = _fence(run, 1)
            parts.append(f"{fence}{run}{fence}")
        else:
            parts.append(escape(run))
        run = ""
        if mark.tag == "a":
            if opens and parts[-1].endswith("!"):
                parts[-1] = parts[-1][:-1] + "\\!"
            parts.append("[" if opens else f"]({_destination(mark.href)})")
        else:
            parts.append(_EMPHASIS.get(mark.tag, ""))
            last_edge = -1 if opens else mark.stop
    return "".join(parts) + escape(run)


def _can_write(text: str, mark: Mark, last_edge: int) -> bool:
    """Tell whether Markdown would read the delimiters back as this mark, and not as text."""
    if mark.tag == "a":
        return True
    inside = text[mark.start : mark.stop]
    if mark.start == last_edge or "\n" in inside:
        return False
    if mark.tag == "code":
        return not any(char in inside for char in "`|]")
    before, after = text[max(mark.start - 1, 0) : mark.start], text[mark.stop : mark.stop + 1]
    return not (before.isalnum() or after.isalnum()) and any(map(str.isalnum, inside))


def _destination(url: str) -> str:
    return _ENTITY.sub("&amp;", url.translate(_URL_ESCAPES))


def _fence(code: str, shortest: int) -> str:
    return "`" * max(shortest, max(map(len, _BACKTICKS.findall(code)), default=0) + 1)
