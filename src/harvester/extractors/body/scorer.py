"""The learned scorer: a small network, run on NumPy."""

from __future__ import annotations

from dataclasses import dataclass, fields
from functools import cache
from os import PathLike
from pathlib import Path

import numpy as np

from harvester.errors import InputError
from harvester.page.tree.outline import Floats

MODEL_FILE = Path(__file__).with_name("model.npz")
# BLAS hands larger products to a thread pool, which costs more than it saves at this size.
_ROWS_PER_PRODUCT = 32


@dataclass(frozen=True, eq=False)
class Scorer:
    """Plain arrays, as `training/` writes them."""

    lowest: Floats  # (features, 1): the network is not asked about values it never saw
    highest: Floats
    weights_1: Floats
    bias_1: Floats
    weights_2: Floats
    bias_2: Floats
    weights_3: Floats
    bias_3: Floats

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Scorer:
        try:
            with np.load(path, allow_pickle=False) as arrays:
                return cls(**{field.name: arrays[field.name] for field in fields(cls)})
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path} is not a body model: {error}") from None

    def save(self, path: str | PathLike[str]) -> None:
        with Path(path).open("wb") as file:
            np.savez(file, **vars(self))

    def score(self, features: Floats) -> Floats:
        """Return, for each column of `features`, the probability that its block is body."""
        if len(features) != len(self.weights_1):
            raise InputError(
                "the body model was trained for another version of harvester; retrain it"
            )
        count = features.shape[1]
        inputs = np.zeros((len(features), count + -count % _ROWS_PER_PRODUCT), np.float32)
        inputs[:, :count] = features
        np.minimum(np.maximum(inputs, self.lowest, out=inputs), self.highest, out=inputs)
        batches = compress(inputs).reshape(len(features), -1, _ROWS_PER_PRODUCT).transpose(1, 2, 0)
        hidden = np.maximum(batches @ self.weights_1 + self.bias_1, 0) @ self.weights_2
        log_odds = np.maximum(hidden + self.bias_2, 0) @ self.weights_3 + self.bias_3
        scores: Floats = 1 / (1 + np.exp(np.minimum(-log_odds.ravel()[:count], 30)))
        return scores


def compress(features: Floats) -> Floats:
    """Bring counts and sizes of any magnitude into the range that a network can use."""
    compressed: Floats = np.copysign(np.log(np.abs(features) + 1), features)
    return compressed


@cache
def bundled_scorer() -> Scorer:
    return Scorer.load(MODEL_FILE)
