"""Labelled pages as rows of features, labels and weights."""

from __future__ import annotations

import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress

import numpy as np

from benchmarks.corpus import LabelledPage
from harvester import Extractors, Found, Page
from harvester.extractors.body.features import feature_matrix
from harvester.extractors.body.layout import Layout
from training.labels import apply_contract, label_blocks
from training.variations import vary

# News comes first. A page may also carry its own `weight` label.
SET_WEIGHTS = {"fundus": 2.0, "segments": 1.2, "magic": 0.5}
NOT_AN_ARTICLE = 0.25
VARIATION = 0.4


@dataclass(frozen=True)
class Example:
    page: LabelledPage
    layout: Layout
    features: np.ndarray
    labels: np.ndarray
    weights: np.ndarray
    is_variation: bool


def examples_of(labelled: LabelledPage, seed: int) -> Iterator[Example]:
    """Yield the page itself and, for a fully labelled article, one variation of it."""
    labels = labelled.labels
    page = Page(labelled.html, url=labelled.url, content_type=labelled.content_type)
    if not len(page.tree) or not labels.keys() & {"text", "with"}:
        return
    is_article = labels.get("kind", "article") == "article"
    weight = labels.get(
        "weight", SET_WEIGHTS.get(labelled.set_name, 1) if is_article else NOT_AN_ARTICLE
    )
    layout = _layout(page)
    is_body, weights = label_blocks(page.tree, labels)
    yield _example(labelled, layout, is_body, weights * weight, is_variation=False)
    if is_article and "text" in labels and weights.any() and is_body.any():
        rng = random.Random(f"{seed} {labelled.name}")
        # What the reference left out against the contract is story all the same.
        is_body = is_body ^ (apply_contract(layout, is_body, weights) == 0)
        varied = Page(vary(page.tree, is_body, layout.headline, rng), url=labelled.url)
        wanted = set(compress(page.tree.texts, is_body))
        text = "\n".join(dict.fromkeys(text for text in varied.tree.texts if text in wanted))
        if text:
            is_body, weights = label_blocks(varied.tree, {"text": text})
            yield _example(
                labelled, _layout(varied), is_body, weights * weight * VARIATION, is_variation=True
            )


def _layout(page: Page) -> Layout:
    title = Extractors().title(page)
    return Layout(page, title.value if isinstance(title, Found) else title)


def _example(
    labelled: LabelledPage,
    layout: Layout,
    is_body: np.ndarray,
    weights: np.ndarray,
    is_variation: bool,
) -> Example:
    weights = apply_contract(layout, is_body, weights) if "text" in labelled.labels else weights
    return Example(labelled, layout, feature_matrix(layout).T, is_body, weights, is_variation)
