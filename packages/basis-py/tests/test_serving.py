"""The short cuts that predictions and explanations take give what the long way gives."""

import numpy as np
import pandas as pd
import pytest
from test_explain import brute_force, with_median_zero
from test_learners import alone

from wlearn_basis import BasisClassifier, BasisRegressor
from wlearn_basis._inputs.tables import read_features
from wlearn_basis.errors import ValidationError


def shop(rows, seed):
    random = np.random.default_rng(seed)
    a, b = random.lognormal(0, 1, (2, rows))
    X = pd.DataFrame(
        {
            "a": a,
            "b": np.where(random.random(rows) < 0.1, np.nan, b),
            "town": pd.Categorical(random.choice([*"abcdefghijkl", None], rows)),
            "size": random.integers(0, 9, rows),
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 900, rows), "D"),
        }
    )
    y = np.sin(2 * np.log(a / b)) + (X.town.cat.codes % 3) * np.log(a) + (X.day.dt.day_of_week > 4)
    return X, y.to_numpy() + 0.1 * random.normal(size=rows)


@pytest.mark.parametrize("classes", [False, True])
def test_a_row_gets_the_same_bits_in_any_batch(classes):
    X, y = shop(700, 0)
    model = BasisClassifier() if classes else BasisRegressor()
    model.fit(X, np.digitize(y, [0, 1]) if classes else y)
    calls = [lambda rows: model.explain(rows).values]
    calls += [model.predict_proba] if classes else [model.predict]
    calls += [] if classes else [lambda rows: np.transpose(tuple(model.predict_interval(rows)))]
    new = shop(400, 1)[0]
    new.loc[::9, "a"] *= 100
    for call in calls:
        whole = call(new)
        for part in (slice(0, 1), slice(7, 18), slice(100, 113), slice(190, 395)):
            assert np.array_equal(call(new[part]), whole[part])


@pytest.mark.parametrize(("columns", "tolerance"), [(5, 1e-9), (9, 0.05)])
@pytest.mark.parametrize("name", ["networks", "trees"])
def test_members_that_read_pairs_of_columns_get_shapley_values(
    monkeypatch, name, columns, tolerance
):
    X = with_median_zero(1500, columns)
    y = np.sin(4 * (X[:, 0] - X[:, 1])) + X[:, 2] * X[:, 3] + X[:, 1:].sum(axis=1) ** 2 / 8
    model = alone(monkeypatch, name, BasisRegressor(), X, y)
    rows, typical = np.random.default_rng(1).uniform(-1, 1, (6, columns)), np.zeros((1, columns))
    values = model.explain(rows).values - model.explain(typical).values
    exact = np.array([brute_force(model.predict, row, typical) for row in rows])
    allowed = tolerance if name == "networks" else 1e-9
    assert np.linalg.norm(values - exact) < allowed * np.linalg.norm(exact)
    assert np.allclose(values.sum(axis=1), exact.sum(axis=1), rtol=0, atol=1e-10)


LEVELS = {
    "texts": ["b", "a", "", "c\0d"],
    "numbers": [2.5, 1.0, -3.0],
    "large": [2**62 + 1, 2**62, 5],
    "mixed": ["a", 7, 2.5],
    "booleans": [True, False],
    "times": list(pd.date_range("2020-01-01", periods=3, tz="Europe/Paris")),
}


def cells_of(column, rows):
    numbers = [np.nan] * rows if column.numbers is None else column.numbers
    codes = [-1] * rows if column.codes is None else column.codes
    return [column.texts[c] if c >= 0 else float(n) for n, c in zip(numbers, codes, strict=True)]


@pytest.mark.parametrize("rows", [1, 5, 60])
@pytest.mark.parametrize("levels", LEVELS.values(), ids=LEVELS)
def test_a_categorical_has_the_cells_of_its_list(levels, rows):
    codes = (np.arange(rows) * 7 + 1) % (len(levels) + 1) - 1
    frame = pd.DataFrame({"c": pd.Categorical.from_codes(codes, levels)})
    listed = {"c": [levels[code] if code >= 0 else None for code in codes]}
    ours, plain = (read_features(X).columns[0] for X in (frame, listed))
    assert list(map(str, cells_of(ours, rows))) == list(map(str, cells_of(plain, rows)))
    assert np.array_equal(ours.zone, plain.zone)


def test_a_refused_level_is_named_by_its_row():
    frame = pd.DataFrame({"c": pd.Categorical.from_codes([0] * 40 + [1], ["a", 1j])})
    with pytest.raises(ValidationError, match="at row 40, column 'c'"):
        read_features(frame)


def test_the_width_of_an_interval_follows_the_words():
    random = np.random.default_rng(0)
    bad = random.random(2400) < 0.5
    filler = random.choice([f"word{k}" for k in range(40)], (2400, 4))
    moods = np.where(bad, "stormy", "calm")
    X = pd.DataFrame({"note": list(map(" ".join, np.column_stack([moods, filler])))})
    X["x"] = random.normal(size=2400)
    y = 4 * bad + 4 * X.x + np.where(bad, 2, 0.3) * random.normal(size=2400)
    model = BasisRegressor(effort="fast", text=["note"]).fit(X[:1400], y[:1400])
    lower, upper = model.predict_interval(X[1400:], 0.9)
    covered = (lower <= y[1400:]) & (y[1400:] <= upper)
    for rows in (bad[1400:], ~bad[1400:]):
        assert covered[rows].mean() == pytest.approx(0.9, abs=0.05)
