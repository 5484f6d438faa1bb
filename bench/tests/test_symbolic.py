"""The symbolic harness, on one quick law. Nothing here asserts how fast anything is."""

import json

import numpy as np

import symbolic
import symbolic_intervals
import symbolic_nist
import symbolic_small
from symbolic_problems import all_problems


def test_every_problem_is_finite_and_named_once():
    problems = list(all_problems(None))
    assert len({(problem.suite, problem.name) for problem in problems}) == len(problems) > 80
    for problem in problems:
        assert np.isfinite(problem.y).all() and np.isfinite(problem.test_y).all(), problem.name


def test_a_law_is_measured_and_kept(tmp_path, capsys):
    kept = tmp_path / "results.json"
    symbolic.main(["--only", "development/pendulum", "--contenders", "basis", "--json", str(kept)])
    assert "| development | basis | 1 of 1, 1 exactly | 6 |" in capsys.readouterr().out
    size, error = json.loads(kept.read_text())["basis"]["development/pendulum"]["frontier"][-1]
    assert size == 6 and error < 1e-12


def test_a_law_in_si_units_is_found_and_short(tmp_path, capsys):
    columns = [["log", 1e23, 1e25, "both"], ["integer", 1, 9, "+"]]
    law = {"name": "pull", "formula": "6.674e-11*x0/x1**2", "columns": columns}
    (tmp_path / "si-laws.json").write_text(json.dumps([law]))
    symbolic.main(["--only", "^si/", "--contenders", "basis", "--data", str(tmp_path)])
    assert "| si | basis | 1 of 1 found, 1 also short" in capsys.readouterr().out


def test_the_cap_ignores_test_errors():
    ours = {"frontier": [[1, 1.0], [5, 0.2], [9, 0.3], [20, 0.1]]}
    results = {"basis": {"tables/t 0": ours}, "operon": {"tables/t 0": {"size": 10}}}
    assert symbolic.within_operons_size(results)["tables/t 0"]["error"] == 0.3


def test_a_certified_fit_is_compared_in_all_units(tmp_path, capsys):
    x, y = np.arange(1.0, 6), np.array([2.1, 3.9, 6.2, 7.8, 10.1])
    (slope,), (rss,), *_ = np.linalg.lstsq(x[:, None], y)
    certified = {"b1": [slope, np.sqrt(rss / 4 / (x @ x))]}
    line = {"name": "line", "template": "b1*x", "log_y": False, "certified": certified}
    line |= {"rss": rss, "columns": {"x": list(x), "y": list(y)}}
    wrong = line | {"name": "wrong", "rss": 0.99 * rss, "certified": {"b1": [2, 1]}}
    (tmp_path / "nist.json").write_text(json.dumps([line, wrong]))
    symbolic_nist.main(["--data", str(tmp_path), "--seeds", "1"])
    printed = capsys.readouterr().out
    assert "| line | 4 | 4 | 4 |" in printed and "| wrong | 4 | 0 | 0 |" in printed


def test_a_templates_coverage_is_near_the_nominal_one():
    shares = symbolic_intervals.on_templates(200, "relative, 5%", repeats=3)
    assert len(shares) == 6 and abs(np.mean(shares) - symbolic_intervals.COVERAGE) < 0.03


def test_a_law_is_tried_on_few_rows():
    pure, hidden, _ = symbolic_small.SUITES
    assert len(pure.laws + hidden.laws) == 39
    law, units = pure.laws[0]
    assert symbolic_small.is_found(law, 2, 20, 0, 0.01, units=units, generations=2)
    assert not symbolic_small.is_found(law, 2, 20, 0, 0.01, max_nodes=1, generations=2)
