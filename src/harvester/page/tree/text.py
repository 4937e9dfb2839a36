"""Turning the raw text of a block into what a reader sees."""

from __future__ import annotations

import re

LINE_BREAK = "\0"  # stands for <br>; no parser lets this character through
_UNPRINTED = re.compile("[\x01-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u2060\ufeff\ufffe\uffff]")
_JOINERS = "\u200c\u200d\u200e\u200f \n"  # needed inside words, and nothing alone
SUPERSCRIPTS = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")


def tidy(raw: str) -> str:
    """Collapse whitespace, keep line breaks, and drop characters that print nothing."""
    text = raw.strip()
    if text.isprintable() and "  " not in text:
        return text
    text = " ".join(text.split())
    if text.isprintable():
        return text
    lines = _UNPRINTED.sub("", text).split(LINE_BREAK)
    text = "\n".join([" ".join(words) for line in lines if (words := line.split())])
    return text if text.strip(_JOINERS) else ""


def tidy_code(raw: str) -> str:
    """Keep the layout of preformatted text."""
    text = raw.replace(LINE_BREAK, "\n").replace("\r\n", "\n").replace("\xa0", " ")
    lines = _UNPRINTED.sub("", text).split("\n")
    return "\n".join([line if line.strip() else "" for line in lines]).rstrip().lstrip("\r\n")


def letters(text: str) -> str:
    """Reduce text to its letters and digits, for comparing two spellings of it."""
    return "".join(filter(str.isalnum, text)).casefold()
