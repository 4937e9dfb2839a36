"""What an output's name promises. A file holds that, or is refused."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from harvester.errors import InputError
from harvester.plumbing.compression import coding_of

_ALIASES = {".ndjson": ".jsonl", ".htm": ".html", ".markdown": ".md", ".pq": ".parquet"}
# No format of ours is any of these, whichever the caller names.
_FOREIGN = (
    *(".bz2", ".xz", ".lzma", ".lz4", ".br", ".zip", ".7z", ".rar", ".tar", ".tgz", ".warc"),
    *(".arrow", ".feather", ".avro", ".orc", ".db", ".duckdb", ".sqlite", ".sqlite3", ".pkl"),
    *(".xlsx", ".xls", ".ods", ".docx", ".pdf", ".epub"),
)
_FOREIGN_TEXT = (".tsv", ".xml", ".yaml", ".yml")


def format_for(path: Path, wanted: str | None, formats: Mapping[str, str]) -> str | None:
    """Return the wanted format, else the one that the name implies. `formats` is by suffix."""
    is_packed = coding_of(path) is not None
    suffix = Path(path.stem if is_packed else path.name).suffix.lower()
    implied = formats.get(_ALIASES.get(suffix, suffix))
    chosen = wanted or implied
    if suffix in _FOREIGN or (suffix in _FOREIGN_TEXT and not wanted):
        raise InputError(
            f"cannot write {suffix} files: end the name in {', '.join(formats)}, "
            "and add .gz or .zst to compress"
        )
    if implied and chosen != implied and "parquet" in (implied, chosen):
        raise InputError(f"{path} is no name for a file of {chosen}: change it, or --format")
    if is_packed and chosen == "parquet":
        raise InputError(f"Parquet is compressed already: leave out {path.suffix}")
    return chosen
