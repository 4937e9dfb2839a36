"""The writer for a layout."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from harvester.formats.records import Layout, Parquet, Writer

if TYPE_CHECKING:
    from harvester.batch.parquet import ParquetWriter


def writer_for(layout: Layout, path: Path | None) -> Writer | ParquetWriter:
    """Return a context manager that has `write(rendered_record)` and `count`."""
    if path and isinstance(layout, Parquet):
        from harvester.batch.parquet import ParquetWriter

        return ParquetWriter(layout, path)
    return Writer(layout, path)
