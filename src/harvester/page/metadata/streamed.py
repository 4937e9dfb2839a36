"""The state that React server components stream to the browser, in pieces, as Next.js does."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from harvester.page.metadata.values import read_json

_PIECE = "self.__next_f.push("
# A row is a line of JSON, or a text of so many bytes that other rows refer to as "$<id>".
_ROW = re.compile(rb"([0-9a-f]{0,8}):(?:T([0-9a-f]{1,8}),|([^\n]*)\n?)")


def streamed_states(scripts: Iterable[str]) -> list[object]:
    pieces = (read_json(script, len(_PIECE)) for script in scripts if script.startswith(_PIECE))
    strings = (piece[-1] for piece in pieces if isinstance(piece, list) and piece)
    stream = "".join(text for text in strings if isinstance(text, str)).encode("utf-8", "replace")
    texts, lines, position = {}, [], 0
    while row := _ROW.match(stream, position):
        position = row.end() + int(row[2] or b"0", 16)
        if row[2]:
            texts[f"${row[1].decode()}"] = stream[row.end() : position].decode("utf-8", "replace")
        elif row[3].startswith((b"[", b"{")):
            lines.append(row[3])

    def with_texts(item: dict[str, Any]) -> dict[str, Any]:
        return {
            key: texts.get(value, value) if isinstance(value, str) else value
            for key, value in item.items()
        }

    states = []
    for line in lines:
        with suppress(ValueError, RecursionError):
            states.append(json.loads(line, object_hook=with_texts))
    return states
