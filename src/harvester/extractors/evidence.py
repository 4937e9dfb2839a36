"""The read-only record of which rule decided each field."""

from __future__ import annotations

from typing import Any, NoReturn


class Evidence(dict[str, str]):
    """A dict that cannot be changed. Unlike a mapping proxy, it can be pickled."""

    __slots__ = ()

    def __reduce__(self) -> tuple[Any, ...]:
        return Evidence, (dict(self),)

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("an article's evidence cannot be changed")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse
