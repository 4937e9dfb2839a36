"""Rebuild the body model from labelled pages: python -m training CORPUS [CORPUS ...]"""

from __future__ import annotations

import argparse
import zlib
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from benchmarks import corpus, measures
from harvester.extractors.body.scorer import MODEL_FILE, Scorer
from harvester.extractors.body.selection import select
from harvester.extractors.body.structure import build_body
from harvester.formats.text import to_text
from training.examples import Example, examples_of
from training.fit import fit

POOR = 0.9  # a body that scores less has a fault that a reader would notice


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("corpus", nargs="+", help="folders of labelled pages; only `train` is read")
    parser.add_argument(
        "-o", "--output", type=Path, default=MODEL_FILE, help="default: the bundled model"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--folds", type=int, help="cross-validate by site and write nothing")
    args = parser.parse_args()

    pages = chain.from_iterable(corpus.load(folder, "train") for folder in args.corpus)
    examples = [example for page in pages for example in examples_of(page, args.seed)]
    if not any(example.weights[example.labels].any() for example in examples):
        raise SystemExit("no page has a `text` or `with` label that matches its HTML")
    if args.folds:
        _report(list(_held_out_results(examples, args.folds, args.seed)))
    else:
        _train(examples, args.seed).save(args.output)
        print(f"wrote {args.output}, from {sum(not e.is_variation for e in examples)} pages")


def _train(examples: list[Example], seed: int) -> Scorer:
    columns = (
        [getattr(example, name) for example in examples]
        for name in ("features", "labels", "weights")
    )
    return fit(*map(np.concatenate, columns), seed)


def _held_out_results(
    examples: list[Example], folds: int, seed: int
) -> Iterator[tuple[corpus.LabelledPage, dict]]:
    fold_of = [zlib.crc32(example.page.site.encode()) % folds for example in examples]
    for fold in sorted(set(fold_of)):
        scorer = _train([e for e, own in zip(examples, fold_of, strict=True) if own != fold], seed)
        for example, own in zip(examples, fold_of, strict=True):
            if own == fold and not example.is_variation:
                layout = example.layout
                kept = select(layout, scorer.score(example.features.T)).kept
                yield (
                    example.page,
                    {"text": to_text(build_body(layout.tree, kept, None, layout.headline))},
                )


def _report(results: list[tuple[corpus.LabelledPage, dict]]) -> None:
    scores = measures.summarise(results)
    for name in sorted({page.set_name for page, _ in results}):
        print(f"{name}: {scores[name]:.3f}")
    by_page = [
        (measures.body_f1(result["text"], page.labels), page.name)
        for page, result in results
        if "text" in page.labels and page.labels.get("kind", "article") == "article"
    ]
    if by_page:
        poor = sum(score < POOR for score, _ in by_page)
        print(f"articles under {POOR}: {poor} of {len(by_page)}, {poor / len(by_page):.1%}")
    print("worst:", ", ".join(f"{name} {score:.2f}" for score, name in sorted(by_page)[:20]))


if __name__ == "__main__":
    main()
