"""Reading a folder of labelled pages. docs/benchmarks.md gives the format.

Uses only the standard library, because the rivals' environments import it too.
"""

from __future__ import annotations

import gzip
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit


@dataclass(frozen=True)
class LabelledPage:
    set_name: str
    path: Path
    labels: dict[str, Any]

    @property
    def html(self) -> bytes:
        data = self.path.read_bytes()
        return gzip.decompress(data) if self.path.suffix == ".gz" else data

    @property
    def url(self) -> str | None:
        return self.labels.get("url")

    @property
    def content_type(self) -> str | None:
        return self.labels.get("content_type")

    @property
    def name(self) -> str:
        return f"{self.set_name}/{self.path.name.partition('.')[0]}"

    @property
    def site(self) -> str:
        """The registered domain, roughly: what cross-validation keeps on one side."""
        parts = (urlsplit(self.url or "").hostname or self.name).split(".")
        return ".".join(parts[-3:] if len(parts) > 2 and len(parts[-2]) <= 3 else parts[-2:])


def load(folder: str | Path, split: str | None = None) -> Iterator[LabelledPage]:
    """Yield the pages of one set, or of every set in a folder. No `split` label means `train`."""
    folder = Path(folder)
    files = sorted([*folder.glob("labels.jsonl"), *folder.glob("*/labels.jsonl")])
    if not files:
        raise SystemExit(f"{folder}: no labels.jsonl here or in a folder below")
    for file in files:
        for number, line in enumerate(file.read_bytes().split(b"\n"), 1):
            if not line.strip():
                continue
            try:
                labels = json.loads(line)
                path = file.parent / labels["file"]
            except (ValueError, KeyError, TypeError) as error:
                raise SystemExit(f"{file}:{number}: not JSON with a 'file' key: {error}") from None
            if split in (None, labels.get("split", "train")):
                yield LabelledPage(file.parent.name, path, labels)
