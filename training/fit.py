"""Fitting the scorer's network, and converting it to plain arrays."""

from __future__ import annotations

import numpy as np
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from harvester.extractors.body.scorer import Scorer, compress

HIDDEN, PENALTY = (24, 12), 1.0
EPOCHS, AVERAGED_EPOCHS = 10, 6
BATCH, FEWEST_STEPS = 512, 50
LIGHTEST_ROW = 0.012


def fit(features: np.ndarray, labels: np.ndarray, weights: np.ndarray, seed: int) -> Scorer:
    """Train on one row of `features` per block."""
    # Most blocks weigh next to nothing; a sample of them stands in for the rest.
    chance = np.minimum(weights / LIGHTEST_ROW, 1)
    rows = np.random.default_rng(seed).random(len(weights)) < chance
    features, labels, weights = features[rows], labels[rows], weights[rows] / chance[rows]
    lowest, highest = np.quantile(features, (0.001, 0.999), axis=0, method="nearest")
    inputs = compress(features.clip(lowest, highest))
    mean, spread = inputs.mean(0), np.maximum(inputs.std(0), 0.3)
    w1, w2, w3, b1, b2, b3 = _network((inputs - mean) / spread, labels, weights, seed)
    w1 = w1 / spread[:, None]  # the first layer takes over the standardising
    arrays = lowest[:, None], highest[:, None], w1, b1 - mean @ w1, w2, b2, w3, b3
    return Scorer(*(array.astype(np.float32) for array in arrays))


def _network(
    inputs: np.ndarray, labels: np.ndarray, weights: np.ndarray, seed: int
) -> list[np.ndarray]:
    """Return each layer's weights, then each layer's bias, averaged over the last epochs.

    The average depends less on the last few batches than any one epoch's values do.
    """
    model = MLPClassifier(
        HIDDEN,
        alpha=PENALTY,
        batch_size=max(min(BATCH, len(inputs) // FEWEST_STEPS), 1),
        learning_rate_init=0.002,
        random_state=np.random.RandomState(seed),
    )
    epochs = []
    with threadpool_limits(1):  # makes the result the same on any number of cores
        for _ in range(EPOCHS):
            model.partial_fit(inputs, labels, weights / weights.mean(), classes=[False, True])
            epochs.append([array.copy() for array in (*model.coefs_, *model.intercepts_)])
    return [np.mean(values, 0) for values in zip(*epochs[-AVERAGED_EPOCHS:], strict=True)]
