"""The speed harness, on tiny sizes. Nothing here asserts how fast anything is."""

import importlib
import json
import sys
from dataclasses import replace

import numpy as np
import pytest

import environment
import speed
from race import Outcome, race
from speed_results import judge
from speed_rows import Row, all_rows

ROWS = {row.key: row for row in all_rows(100, None, None) if isinstance(row, Row)}
needs_proc = pytest.mark.skipif(sys.platform != "linux", reason="workers read /proc")


def run_here(contender):
    module, function = contender.task.split(".")
    prepare = getattr(importlib.import_module(f"contenders.{module}"), function)
    task = prepare(contender.problem.make(), contender.settings)
    return Outcome([1.0], answers=np.ravel(task.answers(task.run())).tolist())


@pytest.mark.parametrize("key", ROWS)
def test_both_sides_run_and_agree(key):
    row = replace(ROWS[key], beside=())
    assert judge(row, [run_here(row.ours), run_here(row.peer)])["verdict"] in ("met", "missed")


def test_logistic_fits_reach_one_objective(tmp_path):
    X = np.random.default_rng(0).normal(size=(8000, 3))
    labels = np.array(list("ABC"))[X.argmax(axis=1)]
    np.savetxt(tmp_path / "letter.csv.gz", np.column_stack([X, labels]), "%s", ",", header="")
    (row,) = (row for row in all_rows(20, tmp_path, None) if row.key == "logistic-fit")
    assert judge(row, [run_here(row.ours), run_here(row.peer)])["verdict"] in ("met", "missed")


@pytest.mark.parametrize(
    ("seconds", "answer", "verdict"),
    [(1.0, 1.0, "met"), (1.1, 1.0, "missed"), (0.1, 1.000001, "UNEQUAL"), (0.1, np.nan, "UNEQUAL")],
)
def test_verdict_needs_equal_answers_and_the_best_times(seconds, answer, verdict):
    ours, peer = Outcome([9.0, seconds], answers=[answer]), Outcome([4.0, 50.0], answers=[1.0])
    assert judge(replace(ROWS["rff-fit-512"], target=4), [ours, peer])["verdict"] == verdict


@needs_proc
def test_a_contender_that_fails_is_reported_with_its_cause():
    row = ROWS["two-threads"]
    broken = replace(row.peer, settings=row.peer.settings | {"gamma": -1})
    result = judge(row, race([row.ours, broken], environment.variables(), patience=1))
    assert result["verdict"] == "FAILED"
    assert "gamma" in result["peer"]["error"]


@needs_proc
def test_command_prints_and_stores_the_chosen_rows(tmp_path, capsys):
    output = tmp_path / "speed.json"
    assert speed.main(["--shrink=100", "--only=two-threads|logistic", f"--json={output}"]) == 0
    (row,) = json.loads(output.read_text())["rows"]
    assert row["difference"] == 0
    printed = capsys.readouterr().out
    assert f"{min(row['peer']['seconds']) / min(row['ours']['seconds']):.2f}×" in printed
    assert "logistic-fit was skipped" in printed
    assert f"numpy {np.__version__}" in printed
