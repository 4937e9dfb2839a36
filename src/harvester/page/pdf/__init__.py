"""A PDF as a plain page, which the extractors read like any other.

The title is its `<h1>` and the text its `<section>`. What else the first page shows, such as a
letterhead, stands outside them, where a date may still be found.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from lxml import etree

from harvester.page.pdf.file import read_sheets
from harvester.page.pdf.hyphens import Hyphens
from harvester.page.pdf.margins import cut_margins
from harvester.page.pdf.order import in_reading_order
from harvester.page.pdf.paragraphs import Paragraph, Typography, paragraphs_of
from harvester.page.pdf.title import find_title, usable_title

_NOT_IN_XML = re.compile("[\0-\x1f\ud800-\udfff\ufffe\uffff]")
_LETTERHEAD_LINES, _LETTERHEAD_LINE = 3, 80


class Pdf(NamedTuple):
    root: etree._Element
    scanned_pages: tuple[int, ...]  # those that hold a picture in place of text, from 1


def read_pdf(data: bytes) -> Pdf:
    sheets, file_title = read_sheets(data)
    style = Typography(sheets)
    margins = cut_margins(sheets, style)
    pages = [in_reading_order(sheet.lines, style.is_right_to_left) for sheet in sheets]
    paragraphs = paragraphs_of(pages, style, Hyphens(pages))
    head, foot = ([Paragraph.of(line) for line in lines] for lines in margins)
    title = find_title(head, paragraphs, style, file_title)

    root = etree.HTML("<html><head></head><body><article></article></body></html>")
    _add(root[0], "title", title.text if title else usable_title(file_title))
    start = next((n for n, one in enumerate(paragraphs) if one is title), 0)
    front = paragraphs[:start]
    # More than a letterhead, such as whom a letter is to, belongs to the text.
    if len(front) <= _LETTERHEAD_LINES and all(map(_is_label, front)):
        head, paragraphs = head + front, paragraphs[start:]
    for one in head:
        _add(root[1][0], "h1" if one is title else "p", one.text)
    story = etree.SubElement(root[1][0], "section")
    tags = _heading_tags([one for one in paragraphs if one is not title], style)
    for one in paragraphs:
        tag = tags[one.look] if one.is_heading(style) and one is not title else "p"
        _add(story, "h1" if one is title else tag, one.text)
    for one in foot:
        _add(root[1][0], "p", one.text)
    return Pdf(root, tuple(n for n, sheet in enumerate(sheets, 1) if sheet.is_scanned))


def _is_label(paragraph: Paragraph) -> bool:
    return len(paragraph.text) < _LETTERHEAD_LINE and not paragraph.is_sentence


def _heading_tags(paragraphs: list[Paragraph], style: Typography) -> dict[tuple[int, bool], str]:
    looks = sorted({one.look for one in paragraphs if one.is_heading(style)}, reverse=True)
    return {look: f"h{min(rank, 4)}" for rank, look in enumerate(looks, 2)}


def _add(parent: etree._Element, tag: str, text: str) -> None:
    etree.SubElement(parent, tag).text = text if text.isprintable() else _NOT_IN_XML.sub("", text)
