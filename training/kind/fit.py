"""Fitting the index model, and converting it to plain arrays."""

from __future__ import annotations

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from harvester.extractors.page_kind.features import Features
from harvester.extractors.page_kind.index import IndexModel, Network
from training.kind.examples import Example

NETWORKS, HIDDEN, EPOCHS = 5, 16, 16
BLANKED = 0.2  # of the values, so that no verdict hangs on a few features


def fit(examples: list[Example], seed: int) -> IndexModel:
    return IndexModel(
        _network([example.stated for example in examples], examples, seed, count=1),
        _network([example.stated | example.tree for example in examples], examples, seed, NETWORKS),
    )


def _network(rows: list[Features], examples: list[Example], seed: int, count: int) -> Network:
    """Train `count` networks, since one varies much with its seed, and join them side by side."""
    rng = np.random.default_rng(seed)
    features = np.array([list(row.values()) for row in rows], np.float32)
    labels = np.array([example.is_listing for example in examples])
    weights = np.array([example.weight for example in examples])
    highest = np.quantile(features, 0.999, axis=0, method="higher")
    inputs = np.log1p(np.minimum(features, highest))
    mean, spread = inputs.mean(0), np.maximum(inputs.std(0), 0.2)
    inputs = (inputs - mean) / spread
    # They stop early on purpose. One thread makes the result the same on any number of cores.
    with (
        warnings.catch_warnings(category=ConvergenceWarning, action="ignore"),
        threadpool_limits(1),
    ):
        networks = [
            MLPClassifier(
                (HIDDEN,),
                alpha=0.6,
                batch_size=min(256, len(inputs)),
                learning_rate_init=0.003,
                max_iter=EPOCHS,
                random_state=seed * count + number,
            ).fit(
                inputs * (rng.random(inputs.shape, np.float32) > BLANKED),
                labels,
                sample_weight=weights,
            )
            for number in range(count)
        ]
    # The first layer takes over the standardising, and the second the averaging.
    first = np.hstack([network.coefs_[0] for network in networks]) / spread[:, None]
    return Network(
        highest,
        first,
        np.hstack([network.intercepts_[0] for network in networks]) - mean @ first,
        np.hstack([network.coefs_[1].ravel() for network in networks]) / count,
        np.mean([network.intercepts_[1] for network in networks]),
    )
