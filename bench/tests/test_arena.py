"""The harness for suites of raw tables, on a few rows. Nothing asserts how accurate anything is."""

import json
import os

import numpy as np
import pandas as pd
import pytest

import ablations
import arena
import arena_chart
import forecast_peers
import suite_tables
import trials
from arena_table import markdown
from raw_tables import TABLES, raw_split
from scoring import Split, clipped_mean, error
from suites import SUITES, Peer

RANDOM_TABLES = """
import types, numpy as np, pandas as pd
def table(seed):
    X = pd.DataFrame({"x": np.arange(60.0), "c": ["a", "b", None] * 20})
    y = X.x.to_numpy() + seed
    return types.SimpleNamespace(
        X=X[:40], y=y[:40], X_test=X[40:], y_test=y[40:], labels=False, traits=["a line"]
    )
"""


def shop(rows=60):
    x = np.random.default_rng(0).normal(size=rows)
    dates = pd.date_range("2020-01-01", periods=rows // 2, freq="MS").repeat(2)
    return pd.DataFrame({"x": x, "shop": ["a", "b"] * (rows // 2), "month": dates, "y": x**2})


def cells(text, start):
    [line] = [line for line in text.splitlines() if line.startswith(f"| {start} ")]
    return [cell.strip() for cell in line.split("|")[2:-1]]


@pytest.fixture
def data(tmp_path):
    """A folder for --data, with one table in each suite."""
    for suite, peer in [("arena", "bagged_lightgbm"), ("text", "skrub"), ("forecast", "prophet")]:
        spec = {"name": "shop", "task": "regression", "target": "y", "error": {peer: 2, "basis": 1}}
        spec |= {"date_column": "month", "series_keys": ["shop"], "frequency": "monthly"}
        (tmp_path / suite).mkdir()
        (tmp_path / suite / "tables.json").write_text(json.dumps([spec]))
        shop().to_parquet(tmp_path / suite / "shop.parquet")
    (tmp_path / "random_tables.py").write_text(RANDOM_TABLES)
    return tmp_path


@pytest.fixture
def peer_calls(monkeypatch):
    """Replace each peer that needs another package, and list the training rows of their calls."""
    calls = []

    def peer(split):
        calls.append(len(split.X))
        return {"error": 4.0, "seconds": 1.0}

    def yardstick(split):
        return {"error": 8.0, "seconds": 1.0}

    monkeypatch.setitem(SUITES["arena"].peers, "bagged_lightgbm", Peer("numpy", peer))
    monkeypatch.setitem(SUITES["random"].peers, "best_lightgbm", Peer("numpy", peer))
    monkeypatch.setattr(arena, "DEFAULT_LIGHTGBM", Peer("numpy", yardstick))
    return calls


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a benchmark's command, and give its exit status and its records."""
    monkeypatch.setattr(trials.environment, "record", lambda variables: None)
    monkeypatch.setattr(trials.environment, "describe", str)

    def command(main, *options):
        path = tmp_path / "records.json"
        files = ["--json", path, "--cache", tmp_path / "peers.jsonl"]
        return main([*map(str, [*options, *files])]), json.loads(path.read_text())

    return command


def test_raw_splits_by_time_and_by_group_keep_them_apart():
    split = raw_split(TABLES["mosaicData/Births"] | {"rows": 100}, 0)
    assert (len(split.X), len(split.X_test)) == (75, 25)
    assert split.X.date.max() < split.X_test.date.min()
    split = raw_split(TABLES["sampleSelection/nlswork"] | {"rows": 2000}, 0)
    assert not set(split.X.idcode) & set(split.X_test.idcode)


def test_each_suite_holds_out_its_own_rows(data):
    def split(suite, fold=0):
        return SUITES[suite].split(SUITES[suite].tables(data)["shop"], fold)

    folds = [split("arena", fold).X_test.x for fold in range(3)]
    assert sorted(pd.concat(folds)) == sorted(shop().x)
    assert list(split("text").X_test.x) == list(shop().x[45:])
    assert list(split("forecast").X_test.x) == list(shop().x[48:])


def test_two_classes_are_scored_by_their_ranking_only_in_the_arena():
    y, second = np.array([0, 0, 1, 1]), np.array([0.1, 0.6, 0.5, 0.9])
    probabilities = np.column_stack([1 - second, second])
    assert error(Split(None, y, None, y, {"task": "binary"}), probabilities) == 0.25
    loss = error(Split(None, y, None, y, {"task": "classification"}), probabilities)
    assert loss == pytest.approx(-np.log([0.9, 0.4, 0.5, 0.9]).mean())


def test_one_table_cannot_carry_the_clipped_mean():
    assert clipped_mean([0.01, 1, 1, 1]) == pytest.approx(0.8**0.25)
    assert clipped_mean([100, 0.8]) == pytest.approx(1)


def test_stored_errors_stand_in_for_the_peers(data, run, peer_calls, capsys):
    status, records = run(arena.main, "--data", data, "--suites", "arena", "text", "forecast")
    assert (status, peer_calls) == (0, [])
    ours = [each for each in records if each["contender"] == "basis"]
    assert [each["suite"] for each in ours] == ["arena"] * 3 + ["text", "forecast"]
    printed = capsys.readouterr().out
    assert cells(printed, "basis ÷ skrub")[1] == f"{ours[3]['error'] / 2:.3f}"
    assert cells(printed, "stored basis ÷ best peer")[:3] == ["0.800", "0.500", "1 of 1"]
    assert f"covers {ours[3]['coverage']:.3f} on average" in printed


def test_a_peer_runs_once_on_the_same_rows_and_a_failure_is_kept(data, run, peer_calls, capsys):
    options = ["--data", data, "--peers", "fitted", "--folds", 1]
    status, records = run(arena.main, *options, "--seeds", 1, 2, "--effort", "fast")
    assert status == 0
    assert [r["params"] for r in records[:2]] == [{"effort": "fast", "seed": s} for s in (1, 2)]
    assert run(arena.main, *options, "--params", '{"alpha": -1}')[0] == 1
    assert "basis failed on shop, fold 0" in capsys.readouterr().out
    shop(90).to_parquet(data / "arena/shop.parquet")
    run(arena.main, *options)
    assert peer_calls == [40, 60]


def test_the_chart_has_a_point_for_each_effort_and_peer(data, run, peer_calls):
    _, first = run(arena.main, "--data", data, "--peers", "fitted")
    _, second = run(arena.main, "--data", data, "--peers", "none", "--effort", "fast")
    found = arena_chart.points([first, second])
    assert (found["Bagged LightGBM"], found["Default LightGBM"]) == ((1, 1), (1, 1.25))
    labels = [each.get_text() for each in arena_chart.draw(found).axes[0].texts]
    assert labels[2:] == ['basis, "balanced"', 'basis, "fast"']


def test_each_varied_table_has_a_target_that_varies():
    suite = SUITES["varied"]
    for spec in list(suite.tables(None).values())[::5]:
        split = suite.split(spec, 0)
        assert len(split.X) == len(split.y)
        assert 0 < np.std(split.y) < np.inf


def test_a_random_table_is_held_against_its_better_peer(data, run, peer_calls, capsys):
    _, records = run(arena.main, "--data", data, "--suites", "random", "--tables", "9007")
    errors = {each["contender"]: each["error"] for each in records}
    assert errors["linear"] < errors["best_lightgbm"]
    printed = capsys.readouterr().out
    assert cells(printed, "basis ÷ best peer")[1] == f"{errors['basis'] / errors['linear']:.3f}"
    assert cells(printed, "9007")[-1] == "a line"


def test_without_data_the_arena_comes_from_openml_by_id(run, peer_calls, monkeypatch):
    asked = []

    def fetch_openml(*, data_id, as_frame, return_X_y):
        asked.append(data_id)
        return shop()[["x", "shop"]], pd.Series(["yes", "no", "no"] * 20, dtype="category")

    monkeypatch.setattr(suite_tables, "fetch_openml", fetch_openml)
    status, records = run(arena.main, "--tables", "^diabetes$")
    assert (status, set(asked), peer_calls) == (0, {46921}, [40, 40, 40])
    assert all(0 < each["error"] < 1 for each in records if each["contender"] == "basis")
    assert len(SUITES["arena"].tables(None)) == 22
    with pytest.raises(SystemExit, match="needs --data DIR, with the file DIR/text/tables.json"):
        run(arena.main, "--suites", "text")


def test_the_seasonal_peer_repeats_each_series_own_last_year(data):
    spec = SUITES["forecast"].tables(data)["shop"]
    split = SUITES["forecast"].split(spec, 0)
    a_year_before = shop().y[24:36].to_numpy()
    assert forecast_peers.seasonal_naive(split._replace(y_test=a_year_before))["error"] == 0


@pytest.mark.parametrize("failed", [{}, {"c": None}])
def test_the_summary_counts_the_tables_that_both_fitted(failed):
    records = [
        {"table": name, "fold": 0, "contender": contender, "shape": (9, 2), "traits": None}
        | ({"error": found, "seconds": seconds} if found else {"failure": "no"})
        for name, ours in ({"a": 1.0, "b": 16.0} | failed).items()
        for contender, found, seconds in (("basis", ours, 3), ("catboost", 2.0, 1))
    ]
    summary = cells(markdown(records, ["catboost"]), "basis ÷ catboost")
    assert summary == ["1.000", "2.000", "1 of 2", "1", "8.00, b", "3"]


def test_each_reported_learner_is_turned_off_in_turn(data, run, monkeypatch, capsys):
    class Model:
        """It predicts the truth, plus an offset that depends on the switch."""

        def fit(self, X, y):
            self.offset = {"": 1.0, "effects": 1.2, "kernel": 2.0}[os.environ["BASIS_WITHOUT"]]

        def predict(self, X):
            return X.x**2 + self.offset

        def report(self):
            weights = [("effects", 0.25), ("kernel", 0.5), ("kernel", 0.25)]
            return {"members": [{"name": n, "weight": w, "error": 1} for n, w in weights]}

    monkeypatch.setattr(ablations, "untrained_basis", lambda split, params: Model())
    assert run(ablations.main, "--data", data)[0] == 0
    printed = capsys.readouterr().out
    assert cells(printed, "effects")[:3] == ["0.25", "1.200", "1.200"]
    assert cells(printed, "kernel")[:3] == ["0.75", "1.250", "2.000"]
    assert "BASIS_WITHOUT" not in os.environ
