"""Fitting the scorer's two models, and converting them to plain arrays."""

from __future__ import annotations

import json
import tempfile
import warnings
from pathlib import Path

import numpy as np
from catboost import CatBoostClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from harvester.extractors.body.scorer import Scorer, compress

TREES, LEVELS = 200, 6
HIDDEN, EPOCHS = (40, 20), 6
LIGHTEST_ROW = 0.012


def fit(features: np.ndarray, labels: np.ndarray, weights: np.ndarray, seed: int) -> Scorer:
    """Train on one row of `features` per block."""
    # Most blocks weigh next to nothing; a sample of them stands in for the rest.
    chance = np.minimum(weights / LIGHTEST_ROW, 1)
    rows = np.random.default_rng(seed).random(len(weights)) < chance
    features, labels, weights = features[rows], labels[rows], weights[rows] / chance[rows]
    weights /= weights.mean()
    return Scorer(
        **_trees(features, labels, weights, seed), **_network(features, labels, weights, seed)
    )


def _trees(features: np.ndarray, labels: np.ndarray, weights: np.ndarray, seed: int) -> dict:
    model = CatBoostClassifier(
        iterations=TREES,
        depth=LEVELS,
        learning_rate=0.12,
        border_count=32,
        rsm=0.25,
        l2_leaf_reg=20,
        leaf_estimation_iterations=1,
        boost_from_average=False,
        random_seed=seed,
        thread_count=1,
        verbose=0,
        allow_writing_files=False,
    ).fit(features, labels, sample_weight=weights)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "trees.json")
        model.save_model(str(path), format="json")
        trees = json.loads(path.read_text())["oblivious_trees"]
    questions = {(0, np.inf): 0}  # never true: fills the levels that a shallow tree lacks
    splits = np.zeros((LEVELS, len(trees)), np.int64)
    leaves = np.zeros((len(trees), 2**LEVELS), np.float32)
    for number, tree in enumerate(trees):
        leaves[number, : len(tree["leaf_values"])] = tree["leaf_values"]
        for level, split in enumerate(tree["splits"] or ()):
            question = split["float_feature_index"], split["border"]
            splits[-1 - level, number] = questions.setdefault(question, len(questions))
    return {
        "split_features": np.array([feature for feature, _ in questions]),
        "split_borders": np.array([[border] for _, border in questions], np.float32),
        "tree_splits": splits,
        "leaves": leaves,
    }


def _network(features: np.ndarray, labels: np.ndarray, weights: np.ndarray, seed: int) -> dict:
    lowest, highest = np.quantile(features, (0.001, 0.999), axis=0, method="nearest")
    inputs = compress(features.clip(lowest, highest))
    mean, spread = inputs.mean(0), np.maximum(inputs.std(0), 0.3)
    inputs = (inputs - mean) / spread
    model = MLPClassifier(
        HIDDEN, alpha=1.0, batch_size=min(512, len(inputs)), max_iter=EPOCHS, random_state=seed
    )
    # It stops early on purpose. One thread makes the result the same on any number of cores.
    with (
        warnings.catch_warnings(category=ConvergenceWarning, action="ignore"),
        threadpool_limits(1),
    ):
        model.fit(inputs, labels, sample_weight=weights)
    # The first layer takes over the standardising.
    first = model.coefs_[0] / spread[:, None]
    layers = zip(
        [first, *model.coefs_[1:]],
        [model.intercepts_[0] - mean @ first, *model.intercepts_[1:]],
        strict=True,
    )
    return {"lowest": lowest[:, None], "highest": highest[:, None]} | {
        f"{name}_{number}": array.astype(np.float32)
        for number, layer in enumerate(layers, 1)
        for name, array in zip(("weights", "bias"), layer, strict=True)
    }
