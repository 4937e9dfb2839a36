"""Training and the accuracy measures work on a user's own labelled pages."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import harvester
from benchmarks import measures
from tests.core.pages import LAST, LAYOUTS, LEAD, MIDDLE, page


def test_a_model_trained_on_own_labels_follows_them_and_is_reproducible(tmp_path):
    rows = []
    for number, layout in enumerate(list(LAYOUTS) * 15):
        (tmp_path / f"{number}.html").write_text(page(layout=layout), encoding="utf-8")
        rows.append(json.dumps({"file": f"{number}.html", "text": f"{LEAD}\n{MIDDLE}"}))
    (tmp_path / "labels.jsonl").write_text("\n".join(rows))
    models = [tmp_path / "one.npz", tmp_path / "two.npz"]
    for model in models:
        command = [sys.executable, "-m", "training", tmp_path, "-o", model]
        subprocess.run(command, cwd=Path(__file__).parents[2], check=True)
    assert models[0].read_bytes() == models[1].read_bytes()
    mine = harvester.Extractors(body=harvester.DensityBody(models[0]))
    assert harvester.extract(page(), extractors=mine).text == f"{LEAD}\n\n{MIDDLE}"
    assert LAST in harvester.extract(page()).text


def test_a_file_that_is_no_model_is_refused(tmp_path):
    (tmp_path / "model.npz").write_text("no")
    with pytest.raises(harvester.InputError, match="not a body model"):
        harvester.DensityBody(tmp_path / "model.npz")


def test_body_measure():
    labels = {"text": "a b c d e", "optional": ["w x y z"]}
    assert measures.body_f1("A b, c d e", labels) == 1
    assert measures.body_f1("a b c d", labels) == pytest.approx(2 / 3)
    assert measures.body_f1("w x y z", labels) == 0
