"""The default model stays sensible on hard tables, and offers what a single map does."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
import wlearn
from hard_tables import panel, slow_series, trend, wide_linear
from samples import assert_close, output
from sklearn.linear_model import LinearRegression

from wlearn_basis import BasisClassifier, BasisRegressor

SEEDS = range(10)


def rmse(found, expected):
    return np.sqrt(np.mean((found - expected) ** 2))


def curved(random, rows, columns=5):
    X = random.normal(size=(rows, columns))
    return X, np.sin(2 * X[:, 0]) + X[:, 1] + X[:, 0] * X[:, 2] / 2 + random.normal(0, 0.2, rows)


def skewed_linear(random):
    X = random.lognormal(0, 1.5, (3000, 5))
    return X, X @ random.normal(size=5) + random.normal(size=3000), 600, None


@pytest.mark.parametrize(
    ("problem", "seeds"),
    [
        (trend, SEEDS),
        (slow_series, range(3)),
        (wide_linear, range(2)),
        (panel, range(4)),
        (partial(panel, count=60, noise=0.7, jitter=0.05), range(4)),
        (skewed_linear, SEEDS),
    ],
)
@pytest.mark.slow
def test_near_least_squares_where_that_is_right(problem, seeds):
    ratios = []
    for seed in seeds:
        X, y, rows, _ = problem(np.random.default_rng(seed))
        ours, line = (
            rmse(model.fit(X[:rows], y[:rows]).predict(X[rows:]), y[rows:])
            for model in (BasisRegressor(), LinearRegression())
        )
        ratios.append(ours / line)
    assert np.mean(ratios) < 1.08
    assert max(ratios) < 1.3


def test_an_id_column_gives_each_group_that_was_seen_its_own_level():
    X, y, rows, _ = panel(np.random.default_rng(0))
    X = np.c_[X, np.arange(len(X)) // 10]
    train, test = np.split(np.random.default_rng(1).permutation(rows), [800])
    model = BasisRegressor(categorical=[5]).fit(X[train], y[train])
    assert rmse(model.predict(X[test]), y[test]) < 0.2


def test_small_differences_within_regimes_are_learnt():
    random = np.random.default_rng(0)
    speed, wear = random.integers(0, 16, 1500), random.uniform(size=1500)
    readings = np.c_[speed, speed**2 / 16, np.sqrt(speed)] + np.outer(wear, [0, 0.02, -0.01])
    model = BasisRegressor().fit(readings[:1000], wear[:1000])
    assert model.score(readings[1000:], wear[1000:]) > 0.95


@pytest.mark.parametrize("seed", SEEDS)
def test_no_wild_error_at_the_edge_or_from_an_ignored_column(seed):
    X, y = curved(np.random.default_rng(seed), 5600)
    model = BasisRegressor().fit(X[:600], y[:600])
    errors = model.predict(X[600:]) - y[600:]
    assert np.abs(errors).max() < np.ptp(y[:600])
    X[:, 4] = 1000
    assert rmse(model.predict(X[600:]), y[600:]) < 1.05 * rmse(errors, 0)


@pytest.mark.parametrize("period", [5.3, 12, 31])
def test_a_cycle_is_followed_between_and_after_the_rows(period):
    def wave(t):
        return 10 + 3 * np.sin(2 * np.pi * t / period + 1)

    t = np.arange(240.0)
    for seed in SEEDS:
        y = wave(t) + np.random.default_rng(seed).normal(0, 0.2, 240)
        model = BasisRegressor().fit(t[:, None], y)
        assert model.score(t[:, None] + 0.5, wave(t + 0.5)) > 0.95
        assert model.score(t[:60, None] + 240, wave(t[:60] + 240)) > 0.9


def test_six_years_of_months_with_a_trend_are_forecast():
    t = np.arange(96.0)
    sales = 20 + t / 10 + 4 * np.cos(2 * np.pi * t / 12)
    for random in map(np.random.default_rng, SEEDS):
        model = BasisRegressor().fit(t[:72, None], sales[:72] + random.normal(0, 0.5, 72))
        assert rmse(model.predict(t[72:, None]), sales[72:]) < 1


@pytest.mark.slow
def test_columns_that_y_ignores_cost_neither_accuracy_nor_bytes():
    X, y = curved(np.random.default_rng(0), 1300, columns=2000)
    model = BasisRegressor().fit(X[:1000], y[:1000])
    assert model.score(X[1000:], y[1000:]) > 0.9
    assert len(model.save()) < 150_000


@pytest.mark.parametrize("each", [1, 2, 3, 6])
def test_a_few_rows_separate_two_clusters(each):
    def clusters(random, rows):
        labels = np.repeat([0, 1], rows)
        return random.normal(0, 0.5, (2 * rows, 2)) + np.outer(labels, [6, 0]), labels

    for random in map(np.random.default_rng, SEEDS):
        assert BasisClassifier().fit(*clusters(random, each)).score(*clusters(random, 100)) == 1


def test_noise_is_not_fitted():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(1150, 60)), random.normal(size=1150)
    assert BasisRegressor().fit(X[:150], y[:150]).score(X[150:], y[150:]) > -0.1


def mixed_table():
    random = np.random.default_rng(0)
    X, y = curved(random, 500, columns=3)
    frame = pd.DataFrame(X, columns=["a", "b", "c"]).assign(shop=random.integers(0, 9, 500))
    y += frame["shop"].to_numpy() % 3
    frame.loc[::11, "b"] = np.nan
    return frame.astype({"shop": "category"}), y


def numeric_case(target):
    X, y = curved(np.random.default_rng(1), 400, columns=3)
    if target == "two outputs":
        return BasisRegressor(), X, np.c_[y, X[:, 2] ** 2]
    if target == "counts":
        return BasisRegressor(loss="poisson"), X, np.floor(np.exp(y / 2))
    if target == "time order":
        X, y, rows, _ = slow_series(np.random.default_rng(0))
        return BasisRegressor(effort="fast"), X[:rows], y[:rows]
    return BasisClassifier(), X, np.digitize(y, {"two classes": [0], "classes": [-1, 1]}[target])


@pytest.mark.parametrize(
    "target", ["two outputs", "counts", "time order", "two classes", "classes"]
)
def test_the_gradient_is_that_of_the_output_inside_the_data_and_beyond(target):
    model, X, y = numeric_case(target)
    model.fit(X, y)
    X = X.mean(axis=0) + X.std(axis=0) * np.random.default_rng(2).normal(0, 2, (40, X.shape[1]))
    shifts = np.diag(1e-6 * X.std(axis=0))
    slopes = [(output(model, X + h) - output(model, X - h)) / (2 * h.max()) for h in shifts]
    found = model.input_gradient(X)
    found = found[:, 1] - found[:, 0] if target == "two classes" else found
    assert_close(found, np.stack(slopes, axis=-1), 1e-3)


def test_features_times_coefficients_are_the_predictions():
    X, y = mixed_table()
    model = BasisRegressor(loss="squared_error").fit(X, y)
    for each in (model, wlearn.load(model.save())):
        weights = np.ravel(each.coefficients())
        assert_close(each.feature_map(X) @ weights[:-1] + weights[-1], model.predict(X), 1e-6)


@pytest.mark.parametrize("target", ["time order", "classes"])
def test_so_they_are_for_members_that_fade_beyond_the_data(target):
    model, X, y = numeric_case(target)
    weights = model.fit(X, y).coefficients().reshape(-1, 1 + 2 * (target == "classes"))
    X = np.r_[X[::20], 4 * X[::20]]
    scores = model.feature_map(X) @ weights[:-1] + weights[-1]
    assert_close(scores.squeeze(), output(model, X), 1e-6)


def test_resolved_params_give_the_same_model():
    X, y = mixed_table()
    model = BasisRegressor().fit(X, y)
    assert_close(BasisRegressor(**model.resolved_params_).fit(X, y).predict(X), model.predict(X), 0)


def test_weights_choose_whose_law_is_learnt():
    X, y = curved(np.random.default_rng(0), 1200)
    spoilt = np.arange(900) % 3 == 0
    weights = np.where(spoilt, 1e-4, 1)
    model = BasisRegressor().fit(X[:900], np.where(spoilt, -y[:900], y[:900]), weights)
    assert model.score(X[900:], y[900:]) > 0.93


@pytest.mark.parametrize(("levels", "each"), [(100, 6), (30, 4)])
def test_a_category_that_decides_y_is_not_taken_for_copied_rows(levels, each):
    values = np.random.default_rng(0).normal(size=levels)
    codes = np.tile(np.arange(levels), each)
    X, y = pd.DataFrame({"part": [f"p{code}" for code in codes]}), values[codes]
    assert BasisRegressor().fit(X, y).score(X, y) > 0.99
    assert BasisClassifier().fit(X, y > 0).score(X, y > 0) == 1
