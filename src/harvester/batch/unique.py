"""`--unique`: a worker sketches each article, and the main process knows the copies by that."""

from __future__ import annotations

from array import array
from dataclasses import replace

from harvester.article import Article
from harvester.stories import Sketch, sketch
from harvester.stories.index import Seen


def packed_sketch(article: Article) -> bytes:
    """Return bytes that a journal can keep too; none if the article cannot be compared."""
    found = sketch(article.to_dict(("url", "title", "text", "language")))
    if found is None:
        return b""
    return array("q", [len(found.keys), *found.keys]).tobytes() + found.to_bytes()


class Copies(Seen):
    def has_met(self, packed: bytes) -> bool:
        """Whether an earlier call was given the same story."""
        if not packed:
            return False
        end = 8 * (1 + array("q", packed[:8])[0])
        keys = tuple(array("q", packed[8:end]))
        return self.is_copy(replace(Sketch.from_bytes(packed[end:]), keys=keys))
