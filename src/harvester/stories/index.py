"""Finding an article's story among all that came before, in a time that does not grow."""

from __future__ import annotations

import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, Self

from harvester.stories.comparing import is_copy
from harvester.stories.sketches import Sketch

_CANDIDATES = 4
_FULLER = 1.3


class StoryIndex(ABC):
    """Keeps one sketch for each story, under its first article's number, in two SQL tables.

    A key stays with the first story that has it. So thousands of form letters cost no more than
    one, and the latest story that an article's keys lead to has the rarest of them.
    """

    @abstractmethod
    def _execute(self, statement: str) -> Iterable[Any]:
        """Run SQL that holds nothing from outside but numbers, and return its rows."""

    @abstractmethod
    def _keep(self, number: int, sketch: bytes) -> None:
        """Insert a row into `story_sketches`."""

    def find(self, sketch: Sketch) -> int | None:
        """Return the number of the story that an article is a copy of, and change nothing."""
        match = self._match(sketch, self._taken(sketch))
        return match[0] if match else None

    def place(self, number: int, sketch: Sketch, *, may_join: bool = True) -> int:
        """Return the number of the article's story: an earlier one, or its own."""
        taken = self._taken(sketch)
        if may_join and (match := self._match(sketch, taken)):
            number, known = match
            if len(sketch.words) < _FULLER * len(known.words):
                return number
            self.forget(number)  # or every form letter would join one cut short of its blanks
        self._keep(number, sketch.to_bytes())
        # In order, so that two writers cannot deadlock.
        if rows := [f"({key}, {number})" for key in sorted(sketch.keys) if key not in taken]:
            self._execute(f"INSERT INTO story_keys (hash, article) VALUES {', '.join(rows)}")
        return number

    def forget(self, number: int) -> None:
        """Drop a story's sketch. Its keys stay, and lead nowhere."""
        self._execute(f"DELETE FROM story_sketches WHERE article = {number:d}")

    def _taken(self, sketch: Sketch) -> dict[int, int]:
        query = f"SELECT hash, article FROM story_keys WHERE hash IN ({_listed(sketch.keys)})"
        return dict(self._execute(query))

    def _match(self, sketch: Sketch, taken: dict[int, int]) -> tuple[int, Sketch] | None:
        if latest := _listed(sorted(set(taken.values()))[-_CANDIDATES:]):
            query = f"SELECT article, sketch FROM story_sketches WHERE article IN ({latest})"
            for number, data in self._execute(f"{query} ORDER BY article"):
                if is_copy(sketch, known := Sketch.from_bytes(data)):
                    return number, known
        return None


class Seen(StoryIndex):
    """The stories of one run, in a temporary file. Use it in a `with` block."""

    def __init__(self) -> None:
        self._count = 0
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.executescript(
            "CREATE TABLE story_keys (hash INTEGER PRIMARY KEY, article INTEGER);"
            "CREATE TABLE story_sketches (article INTEGER PRIMARY KEY, sketch BLOB);"
            "PRAGMA journal_mode = OFF; PRAGMA cache_size = -32000"
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._database.close()

    def is_copy(self, sketch: Sketch | None) -> bool:
        """Whether an earlier call was given the same story."""
        self._count += 1
        return sketch is not None and self.place(self._count, sketch) != self._count

    def _execute(self, statement: str) -> Iterable[Any]:
        return self._database.execute(statement).fetchall()

    def _keep(self, number: int, sketch: bytes) -> None:
        self._database.execute("INSERT INTO story_sketches VALUES (?, ?)", (number, sketch))


def _listed(numbers: Iterable[int]) -> str:
    return ", ".join(f"{number:d}" for number in numbers)
