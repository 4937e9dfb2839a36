"""An HTML fragment built from a fixed set of tags, with all page text escaped."""

from __future__ import annotations

from collections.abc import Iterator
from html import escape

from harvester.formats.blocks import Block, Body, Group, Paragraph, Picture, Player
from harvester.formats.inline import events
from harvester.plumbing.urls import absolute


def to_html(body: Body) -> str:
    return "\n".join(_blocks(body.blocks, body.base_url))


def _blocks(blocks: tuple[Block, ...], base_url: str | None) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Picture):
            if src := absolute(block.src, base_url):
                yield f'<img src="{escape(src)}" alt="{escape(block.alt)}">'
        elif isinstance(block, Player):
            if src := absolute(block.src, base_url):
                label = escape(block.title or src, quote=False)
                yield f'<p class="player"><a href="{escape(src)}">{label}</a></p>'
        elif isinstance(block, Group):
            yield _group(block, base_url)
        elif block.tag == "pre":
            yield f"<pre><code>{escape(block.text, quote=False)}</code></pre>"
        else:
            yield f"<{block.tag}>{_inline(block, base_url)}</{block.tag}>"


def _group(group: Group, base_url: str | None) -> str:
    only = group.children[0] if len(group.children) == 1 else None
    if group.tag != "blockquote" and isinstance(only, Paragraph) and only.tag == "p":
        content = _inline(only, base_url)
    else:
        content = "\n".join(_blocks(group.children, base_url))
    name = "start" if group.tag == "ol" else "colspan"
    attribute = f' {name}="{group.number}"' if group.number != 1 else ""
    return f"<{group.tag}{attribute}>{content}</{group.tag}>"


def _inline(paragraph: Paragraph, base_url: str | None) -> str:
    parts = []
    for event in events(paragraph, base_url):
        if isinstance(event, str):
            parts.append(escape(event, quote=False).replace("\n", "<br>\n"))
            continue
        opens, mark = event
        attribute = f' href="{escape(mark.href)}"' if mark.href else ""
        parts.append(f"<{mark.tag}{attribute}>" if opens else f"</{mark.tag}>")
    return "".join(parts)
