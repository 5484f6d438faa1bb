"""The accuracy harness, on a tiny table. Nothing here asserts how accurate anything is."""

import json

import numpy as np
import pytest

import accuracy
import accuracy_studies
from real_tables import real_splits


@pytest.fixture
def folder(tmp_path):
    X = np.random.default_rng(0).normal(size=(50, 2))
    np.savetxt(
        tmp_path / "yacht.csv.gz", np.c_[X, X.sum(axis=1)], delimiter=",", header="a,b,target"
    )
    return tmp_path


def test_splits_follow_the_published_protocol(folder):
    splits = list(real_splits(folder, "yacht"))
    X = np.random.default_rng(0).normal(size=(50, 2))
    assert len(splits) == 20
    assert np.array_equal(splits[0].X, X[np.random.RandomState(1).permutation(50)[:45]])


def test_records_and_failures_are_reported(folder, monkeypatch, capsys):
    trials = accuracy_studies.STUDIES["defaults"].trials
    monkeypatch.delitem(trials, "LightGBM")
    monkeypatch.setitem(trials, "XGBoost", lambda split: 1 / 0)
    path = folder / "results.json"
    options = ["--data", str(folder), "--tables", "yacht", "--splits", "1", "--json", str(path)]
    assert accuracy.main([*options, "--studies", "defaults", "grid"]) == 1
    printed = capsys.readouterr().out
    assert "XGBoost failed on yacht, split 0: ZeroDivisionError" in printed
    assert "Time against a grid search" in printed
    ours = json.loads(path.read_text())["defaults"]["records"][0]
    assert ours["chosen"]["effort"] == "balanced" and ours["rows"] == 45
