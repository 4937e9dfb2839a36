"""Cross-validate and rebuild the index model: python -m training.kind CORPUS [CORPUS ...]"""

from __future__ import annotations

import argparse
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from benchmarks import corpus
from harvester.extractors.page_kind.index import MODEL_FILE, SURE_ENOUGH
from training.kind.examples import GIVEN, UNKNOWN, VAGUE, Example, examples_of
from training.kind.fit import fit


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training.kind", description=__doc__)
    parser.add_argument("corpus", nargs="+", help="folders of labelled pages; only `train` is read")
    parser.add_argument(
        "-o", "--output", type=Path, default=MODEL_FILE, help="default: the bundled model"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--folds", type=int, default=5, help="of sites; 0 skips cross-validation")
    args = parser.parse_args()

    pages = chain.from_iterable(corpus.load(folder, "train") for folder in args.corpus)
    examples = [example for page in pages for example in examples_of(page, args.seed)]
    if len({example.is_listing for example in examples if not example.is_variation}) < 2:
        raise SystemExit('both articles and pages labelled `"kind": "listing"` are needed')
    if args.folds > 1:
        report(held_out(examples, args.folds, args.seed))
    fit(examples, args.seed).save(args.output)
    print(f"wrote {args.output}")


def held_out(examples: list[Example], folds: int, seed: int) -> Iterator[tuple[Example, float]]:
    """Yield each example with its log-odds by a model that saw nothing of its site."""
    fold_of = [zlib.crc32(example.site.encode()) % folds for example in examples]
    for fold in sorted(set(fold_of)):
        model = fit([e for e, own in zip(examples, fold_of, strict=True) if own != fold], seed)
        for example, own in zip(examples, fold_of, strict=True):
            if own == fold:
                yield example, model.log_odds(example.stated, example.tree.copy)


def report(results: Iterable[tuple[Example, float]]) -> None:
    rows = defaultdict(lambda: defaultdict(list))
    for example, log_odds in results:
        verdict = "listings rejected" if example.is_listing else f"{example.kind}s kept"
        groups = [f"varied: {example.group}"] if example.is_variation else ["all", example.group]
        for group in groups if example.is_listing or example.kind == "article" else ["all"]:
            is_right = (log_odds > SURE_ENOUGH) == example.is_listing
            rows[verdict, group][example.address].append(is_right)
    addresses = (GIVEN, UNKNOWN, VAGUE)
    print(f"{'pages':>50}", *(f"{address:>16}" for address in addresses))
    for (verdict, group), row in sorted(rows.items(), key=lambda x: ("varied" in x[0][1], x[0])):
        shares = (f"{np.mean(row[address]):16.3f}" for address in addresses)
        print(f"{verdict:20}{group:25}{len(row[GIVEN]):5}", *shares)


if __name__ == "__main__":
    main()
