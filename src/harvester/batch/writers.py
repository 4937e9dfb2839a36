"""JSON-ready records as json, jsonl, text, markdown, html or csv.

layout = Layout.choose(args.format, args.fields, available=FIELDS, output=args.output)
with Writer(layout, args.output) as writer:
    for article in articles:
        writer.write(layout.render(article.to_dict(layout.fields)))
"""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harvester.batch.output import Output
from harvester.errors import InputError
from harvester.formats import markdown

if TYPE_CHECKING:
    from harvester.article import Article

Record = Mapping[str, Any]

SUFFIXES = {
    "json": ".json",
    "jsonl": ".jsonl",
    "text": ".txt",
    "markdown": ".md",
    "html": ".html",
    "csv": ".csv",
}
FORMATS = tuple(SUFFIXES)
HTML_HEADER = (
    b'<!doctype html>\n<html>\n<head>\n<meta charset="utf-8">\n'
    b'<meta name="generator" content="harvester">\n<title>Articles</title>\n</head>\n<body>\n'
)

# These formats are read by people, and each has the article field of the same name as its body.
_DOCUMENTS = ("text", "markdown", "html")
# JSON allows these raw, but line readers split at some and terminals obey others.
_RAW_IN_JSON = re.compile("[\x7f-\x9f\u2028\u2029]")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_FORMULA = re.compile(r"\t|\s*[=+\-@＝＋－＠]")


@dataclass(frozen=True)
class Layout:
    """A format and its fields. `single` says that there is only one record to write."""

    format: str
    fields: tuple[str, ...]
    single: bool = False

    @classmethod
    def choose(
        cls,
        format: str | None,
        fields: str | None,
        *,
        available: Sequence[str],
        output: Path | None = None,
        single: bool = False,
    ) -> Layout:
        """Settle a command's `--format` and comma-separated `--fields`, or raise InputError."""
        format = format or _implied_format(output) or ("json" if single else "jsonl")
        if fields is None:
            return cls(format, _default_fields(format, available, single), single)
        names = tuple(dict.fromkeys(fields.replace(",", " ").split()))
        unknown = [name for name in names if name not in available]
        if unknown or not names:
            problem = f"unknown field {unknown[0]!r}" if unknown else "no field is named"
            raise InputError(f"{problem}: choose from {', '.join(available)}")
        return cls(format, names, single)

    def render(self, record: Record) -> bytes:
        """Return one record's share of the output, as UTF-8."""
        values = {name: record.get(name) for name in self.fields}
        if self.format == "csv":
            text = _csv_row(map(_plain, values.values()))
        elif self.format in _DOCUMENTS:
            text = _document(values, self.format)
        else:
            text = _json(values, indent=2 if self.format == "json" else None)
            text += "\n" if self.format == "jsonl" else ""
        # A file name that is not valid Unicode holds lone surrogates.
        return text.encode("utf-8", "backslashreplace")

    def render_article(self, article: Article) -> bytes:
        """Render an article, with its `source`, computing only the fields that are written."""
        record = article.to_dict([name for name in self.fields if name != "source"])
        return self.render(record | {"source": article.source})

    def frame(self) -> tuple[bytes, bytes, bytes]:
        """Return what goes before, between and after the records."""
        if self.format == "json":
            return (b"", b"", b"\n") if self.single else (b"[\n", b",\n", b"\n]\n")
        if self.format == "csv":
            return _csv_row(self.fields).encode(), b"", b""
        if self.format == "html":
            return HTML_HEADER, b"", b"</body>\n</html>\n"
        return b"", b"\n---\n\n" if self.format in _DOCUMENTS else b"", b""


class Writer(Output):
    """Writes rendered records to a file, or to standard output if `path` is None."""

    def __init__(self, layout: Layout, path: Path | None = None) -> None:
        super().__init__(path, *layout.frame())


def _implied_format(output: Path | None) -> str | None:
    name = output.name.lower().removesuffix(".gz") if output else ""
    return next((format for format, suffix in SUFFIXES.items() if name.endswith(suffix)), None)


def _default_fields(format: str, available: Sequence[str], single: bool) -> tuple[str, ...]:
    if format in _DOCUMENTS:
        wanted = ("title", format) if single else ("title", "source", "url", "published", format)
        return tuple(name for name in wanted if name in available)
    unwanted = ("markdown", "html", "evidence") if format == "csv" else ()
    return tuple(name for name in available if name not in unwanted)


def _json(value: object, indent: int | None = None) -> str:
    text = json.dumps(value, ensure_ascii=False, indent=indent)
    return _RAW_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def _plain(value: object) -> str:
    if isinstance(value, list | tuple):
        return "; ".join(map(_plain, value))
    if isinstance(value, str):
        return _CONTROLS.sub("", value)
    return "" if value is None else _json(value)


def _csv_row(cells: Iterable[str]) -> str:
    row = io.StringIO()
    csv.writer(row).writerow("'" + cell if _FORMULA.match(cell) else cell for cell in cells)
    return row.getvalue()


def _document(values: Record, format: str) -> str:
    """Lay out the title, a `name: value` line for each other field, and the body."""
    texts = {name: text for name, value in values.items() if (text := _plain(value))}
    body = texts.pop(format, "")
    title = " ".join(texts.pop("title", "").split())
    facts = [f"{name}: {' '.join(text.split())}" for name, text in texts.items()]
    if format == "html":
        heading = [f"<h1>{escape(title)}</h1>"] if title else []
        lines = [*heading, *(f"<p>{escape(fact)}</p>" for fact in facts), body]
        return "\n".join(["<article>", *lines, "</article>\n"])
    if format == "markdown":
        # A heading would lose a closing "#".
        title = title and "# " + re.sub(r"(?<= )#+$", r"\\\g<0>", markdown.escape(title))
        return "\n\n".join(filter(None, [title, *map(markdown.escape, facts), body])) + "\n"
    return "\n\n".join(filter(None, [title, "\n".join(facts), body])) + "\n"
