"""The read-only record of what decided each field: in words for people, and as data for code."""

from __future__ import annotations

from enum import Enum, auto
from typing import Any, NoReturn, TypeVar

T = TypeVar("T")


class Origin(Enum):
    """Where a field's value came from. Code asks this, never the wording of the evidence."""

    SELECTOR = auto()
    EXTRACTOR = auto()


class Evidence(dict[str, T]):
    """A dict that cannot be changed. Unlike a mapping proxy, it can be pickled."""

    __slots__ = ()

    def __reduce__(self) -> tuple[Any, ...]:
        return Evidence, (dict(self),)

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("an article's evidence cannot be changed")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse
