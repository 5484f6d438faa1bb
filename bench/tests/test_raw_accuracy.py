"""The harness for raw tables, on a few rows. Nothing here asserts how accurate anything is."""

import json

import pytest

import raw_accuracy
from raw_accuracy_table import markdown
from raw_tables import TABLES, raw_split


def test_splits_by_time_and_by_group_keep_them_apart():
    split = raw_split(TABLES["mosaicData/Births"] | {"rows": 100}, 0)
    assert (len(split.X), len(split.X_test)) == (75, 25)
    assert split.X.date.max() < split.X_test.date.min()
    split = raw_split(TABLES["sampleSelection/nlswork"] | {"rows": 2000}, 0)
    assert not set(split.X.idcode) & set(split.X_test.idcode)


def test_a_peer_runs_once_and_a_failure_is_kept(tmp_path, monkeypatch, capsys):
    calls = []

    def peer(split):
        calls.append(len(split.X))
        return {"error": 1.0, "seconds": 1.0}

    monkeypatch.setitem(raw_accuracy.PEERS, "catboost", peer)
    monkeypatch.setattr(raw_accuracy, "version", lambda name: "1")
    monkeypatch.setattr(raw_accuracy.environment, "record", lambda variables: None)
    monkeypatch.setattr(raw_accuracy.environment, "describe", str)
    path = tmp_path / "results.json"
    options = ["--tables", "penguins", "--contenders", "basis", "catboost", "--json", str(path)]
    assert raw_accuracy.main([*options, "--rows", "80"]) == 0
    assert raw_accuracy.main([*options, "--rows", "80", "--params", '{"alpha": -1}']) == 1
    assert "basis failed on palmerpenguins/penguins, split 0" in capsys.readouterr().out
    assert raw_accuracy.main([*options, "--rows", "100"]) == 0
    assert calls == [60, 75]
    records = json.loads(path.read_text())
    assert len(records) == 5
    assert records[0].keys() == {"setup", "shape", "error", "seconds", "bytes"}


@pytest.mark.parametrize("failed", [{}, {"c": None}])
def test_the_summary_counts_the_tables_that_both_fitted(failed):
    records = [
        {"setup": {"spec": {"table": name}, "split": 0, "contender": contender}, "shape": (9, 2)}
        | ({"error": error, "seconds": 1.0} if error else {"failure": "no"})
        for name, ours in ({"a": 1.0, "b": 16.0} | failed).items()
        for contender, error in (("basis", ours), ("catboost", 2.0))
    ]
    [line] = [line for line in markdown(records).splitlines() if "÷" in line]
    assert [cell.strip() for cell in line.split("|")[2:5]] == ["2.000", "1 of 2", "8.00, b"]
