"""How long to stay away from something that keeps failing."""

from __future__ import annotations

import math

_MAX_STEPS = 20  # long past any useful wait, and far from a float's overflow


def backoff(failures: int, first: float, longest: float = math.inf, *, factor: float = 2) -> float:
    """The seconds to wait after so many failures in a row: `first` after one, then growing."""
    return min(first * math.pow(factor, min(failures - 1, _MAX_STEPS)), longest)
