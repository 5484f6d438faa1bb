"""`check(X)`: no notes on rows like the training rows, and one for each way of differing."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from wlearn_basis import BasisClassifier, BasisRegressor

FIXTURES = Path(__file__).parents[3] / "tests/fixtures/formats"


def customers(rows, seed):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "income": random.lognormal(10, 0.5, rows),
            "age": np.where(random.random(rows) < 0.1, np.nan, random.integers(18, 90, rows)),
            "member": random.random(rows) < 0.3,
            "town": random.choice(["Ayr", "Bath", "Cork"], rows, p=[0.6, 0.3, 0.1]),
            "shop": [f"s{at}" for at in random.zipf(1.3, rows)],
            "joined": pd.Timestamp("2020") + pd.to_timedelta(random.integers(700, size=rows), "D"),
        }
    )
    return X, np.log(X["income"]) + (X["town"] == "Ayr") + random.normal(0, 0.5, rows)


def noted(model, X):
    return [(note["kind"], note["column"]) for note in model.check(X)["notes"]]


@pytest.fixture(scope="module")
def model():
    return BasisRegressor.load(BasisRegressor(effort="fast").fit(*customers(600, 0)).save())


@pytest.fixture(scope="module")
def one_map():
    return BasisRegressor(method="rff", n_components=8, gamma=0.1).fit(*customers(600, 0))


NEW = customers(500, 1)[0]
FAULTS = {
    "all missing": ("income", np.nan, "gaps", 500),
    "more missing": ("age", NEW["age"].fillna(40).mask(NEW.index < 200), "gaps", 200),
    "blank text": ("town", NEW["town"].mask(NEW.index < 100, " "), "gaps", 100),
    "no dates": ("joined", NEW["joined"].mask(NEW.index < 100), "gaps", 100),
    "new level": ("town", NEW["town"].mask(NEW.index < 100, "Derry"), "new_levels", 100),
    "other unit": ("income", NEW["income"] * 1000, "out_of_range", 500),
    "a smaller unit": ("income", NEW["income"] / 1000, "out_of_range", 500),
    "one wild cell": ("age", NEW["age"].mask(NEW.index == 7, 9999), "out_of_range", 1),
    "later": ("joined", NEW["joined"] + pd.DateOffset(years=5), "far_dates", 500),
    "earlier": ("joined", NEW["joined"] - pd.DateOffset(years=5), "far_dates", 500),
    "richer": ("income", NEW["income"].clip(lower=30_000), "shift", 300),
    "other towns": ("town", "Cork", "shift", 450),
    "more members": ("member", NEW.index < 250, "shift", 100),
    "gaps filled": ("age", NEW["age"].fillna(20).clip(upper=25), "shift", 450),
}


@pytest.mark.parametrize("rows", [1, 30, 500, 20_000])
def test_rows_like_the_training_rows_get_no_notes(model, one_map, rows):
    for seed in (1, 2, 3):
        X = customers(rows, seed)[0]
        assert model.check(X) == one_map.check(X) == {"rows": rows, "notes": []}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_gets_one_note(model, name):
    column, cells, kind, count = FAULTS[name]
    (note,) = model.check(NEW.assign(**{column: cells}))["notes"]
    assert (note["kind"], note["column"]) == (kind, column)
    assert note["count"] == pytest.approx(count, rel=0.25 if kind == "shift" else 0)
    assert f" {note['count']} of 500 rows" in note["message"]
    assert "Derry" not in note["message"]


@pytest.mark.parametrize("name", ["all missing", "new level", "later", "richer", "other towns"])
def test_one_map_notes_what_its_schema_shows(one_map, name):
    column, cells, kind, _ = FAULTS[name]
    assert noted(one_map, NEW.assign(**{column: cells})) == [(kind, column)]


def test_one_record_is_noted_only_for_what_training_never_had(model):
    record = NEW.iloc[0].to_dict()
    assert noted(model, [record | {"age": None, "shop": "new"}]) == []
    assert noted(model, [record | {"income": None, "age": 200, "town": "Derry"}]) == [
        ("gaps", "income"),
        ("out_of_range", "age"),
        ("new_levels", "town"),
    ]


def test_the_months_after_training_are_not_far(model):
    later = pd.Timestamp("2022") + pd.to_timedelta(NEW.index % 180, "D")
    assert noted(model, NEW.assign(joined=later)) == []


def test_weights_do_not_make_ordinary_rows_look_shifted():
    X, y = customers(800, 0)
    model = BasisClassifier(effort="fast", class_weight="balanced").fit(X, y > 11.6)
    assert noted(model, customers(3000, 1)[0]) == []
    weighted = BasisRegressor(effort="fast").fit(X, y, np.where(X["town"] == "Cork", 9, 1))
    assert (
        noted(weighted, NEW)
        == noted(weighted, pd.concat([NEW, *[NEW[NEW.town == "Cork"]] * 8]))
        == []
    )


def test_copies_and_ids_do_not_make_ordinary_rows_look_new():
    X, y = customers(150, 0)
    X["shop"] = np.random.default_rng(0).integers(100, size=150).astype(str)
    copies = np.repeat(np.arange(150), 6)
    model = BasisRegressor(effort="fast", categorical=["shop"])
    model.fit(X.iloc[copies].assign(id=range(900)), y[copies])
    assert noted(model, NEW.assign(id=NEW.index + 900, shop=(NEW.index % 100).astype(str))) == []
    steps = np.arange(200)[:, None]
    used = BasisRegressor(effort="fast").fit(steps, np.sqrt(steps[:, 0]))
    assert [column for _, column in noted(used, steps + 1000)] == [0]


def test_tied_values_may_come_back_in_another_precision():
    doses = np.random.default_rng(0).choice([0.1, 0.7, 1.3], (600, 1))
    model = BasisRegressor(effort="fast").fit(doses, np.arange(600) % 7)
    assert noted(model, doses.astype(np.float32)) == []
    assert noted(model, np.full((100, 1), 0.7)) == [("shift", 0)]


def test_a_released_file_is_checked_by_its_quantiles():
    model = BasisRegressor.load(FIXTURES / "regressor-4.wlrn")
    effects = [model.effect(column) for column in range(model.n_features_in_)]
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {each.name: random.choice(each.points, 300, p=each.shares) for each in effects}
    )
    assert noted(model, X) == []
    name = next(each.name for each in effects if each.kind == "number")
    assert [kind for kind, _ in noted(model, X.assign(**{name: X[name] * 1000}))] == [
        "out_of_range"
    ]
