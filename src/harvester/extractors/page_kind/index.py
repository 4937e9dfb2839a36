"""Telling a page that lists other pages from one that tells a story, with two small networks."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from harvester.extractors.page_kind.features import (
    Features,
    address_features,
    stated_features,
    tree_features,
)
from harvester.page.page import Page
from harvester.page.tree.outline import Floats

MODEL_FILE = Path(__file__).with_name("model.npz")
# In log-odds of a listing. A story lost is worse than a listing let through.
SURE_ENOUGH = 2.0
_PLAINLY_A_STORY = -3.5
_CAUTION_WITHOUT_ADDRESS = 0.2
_FEWEST_LINKS = 4


class Network(NamedTuple):
    """Plain arrays, as `training/kind/` writes them."""

    highest: Floats  # (features,): it is not asked about values it never saw
    weights_1: Floats  # (features, hidden)
    bias_1: Floats
    weights_2: Floats  # (hidden,)
    bias_2: Floats

    def log_odds(self, features: Features) -> float:
        values = np.fromiter(features.values(), np.float32, len(features))
        hidden = np.log1p(np.minimum(values, self.highest)) @ self.weights_1 + self.bias_1
        return float(np.maximum(hidden, 0) @ self.weights_2 + self.bias_2)


class IndexModel(NamedTuple):
    """A glance at what a page states clears most stories, and spares measuring their trees."""

    glance: Network
    close_look: Network

    def log_odds(self, stated: Features, measure_tree: Callable[[], Features]) -> float:
        if (first := self.glance.log_odds(stated)) < _PLAINLY_A_STORY:
            return first
        tree = measure_tree()
        features = stated | tree
        if tree["links anywhere"] < _FEWEST_LINKS or _is_notice(features):
            return _PLAINLY_A_STORY
        caution = 0 if stated["has an address"] else _CAUTION_WITHOUT_ADDRESS
        return self.close_look.log_odds(features) - caution

    def save(self, path: Path) -> None:
        with path.open("wb") as file:
            np.savez(file, *self.glance, *self.close_look)


def _is_notice(features: Features) -> bool:
    """A few lines under a heading are a story however long the menu, if few links follow them."""
    return bool(
        features["has a headline"]
        and features["lines right below the headline"]
        and features["prose after prose"] + features["prose after a link"] < 4
        and features["links below the headline"] < 2 * _FEWEST_LINKS
        and not (features["headline is a link"] or features["home page"])
    )


@cache
def _bundled_model() -> IndexModel:
    with np.load(MODEL_FILE, allow_pickle=False) as file:
        arrays, size = list(file.values()), len(Network._fields)
    return IndexModel(Network(*arrays[:size]), Network(*arrays[size:]))


def why_an_index(page: Page, title: str | None, texts: list[str], span: range) -> str | None:
    """Return the evidence that a page with text is an index, or `None` if it is not one."""
    address = address_features(page.url or page.metadata.own_url)
    stated = stated_features(page, title, texts) | address
    measure_tree = partial(tree_features, page, title, texts, span)
    if _bundled_model().log_odds(stated, measure_tree) <= SURE_ENOUGH:
        return None
    tree = measure_tree()
    return (
        f"lists other pages more than it tells a story: {tree['links anywhere']} links, "
        f"and {tree['share of prose']:.0%} of its text is prose"
    )
