"""The default model's 90% intervals hold row by row, and where rows are not independent."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from hard_tables import panel, slow_series, trend, wide_linear

from wlearn_basis import BasisClassifier, BasisRegressor


def inside(model, X, y):
    lower, upper = model.predict_interval(X)
    return (lower <= y) & (y <= upper)


def widths(model, X):
    lower, upper = model.predict_interval(X)
    return upper - lower


def growing_noise(random, rows):
    x = random.uniform(0, 10, rows)
    return x[:, None], 3 * np.sin(x) + random.normal(0, 0.1 + 0.3 * x)


def test_the_width_follows_the_noise():
    random = np.random.default_rng(0)
    model, (X, y) = BasisRegressor().fit(*growing_noise(random, 1000)), growing_noise(random, 5000)
    covered = inside(model, X, y)
    fifths = [covered[X[:, 0] // 2 == fifth].mean() for fifth in range(5)]
    assert fifths == pytest.approx([0.9] * 5, abs=0.06)


def test_skewed_noise_is_missed_as_often_on_each_side():
    random = np.random.default_rng(0)
    X = random.normal(size=(4600, 2))
    y = X[:, 0] + random.exponential(size=4600)
    lower, upper = BasisRegressor().fit(X[:600], y[:600]).predict_interval(X[600:])
    misses = [np.mean(y[600:] < lower), np.mean(y[600:] > upper)]
    assert misses == pytest.approx([0.05, 0.05], abs=0.025)


def drifting_dates(random):
    days = pd.date_range("2020-01-01", periods=800)
    y = (
        3 * (days.day_of_week > 4)
        + random.normal(0, 0.1, 800).cumsum()
        + random.normal(0, 0.5, 800)
    )
    return pd.DataFrame({"day": days}), y, 600, None


jittered_panel = partial(panel, count=60, noise=0.7, jitter=0.05)
# The least mean coverage of each.
PROBLEMS = {
    "trend": (trend, 0.8),
    "slow series": (slow_series, 0.8),
    "wide linear": (wide_linear, 0.8),
    "panel": (panel, 0.75),
    "panel with groups": (partial(panel, named=True), 0.85),
    "jittered panel": (jittered_panel, 0.75),
    "jittered panel with groups": (partial(jittered_panel, named=True), 0.85),
    "drifting dates": (drifting_dates, 0.75),
}


def coverage(problem, seed):
    X, y, rows, groups = problem(np.random.default_rng(seed))
    model = BasisRegressor().fit(X[:rows], y[:rows], groups=groups)
    return inside(model, X[rows:], y[rows:]).mean()


@pytest.mark.parametrize("name", PROBLEMS)
def test_new_rows_are_covered(name):
    problem, least = PROBLEMS[name]
    assert least <= np.mean([coverage(problem, seed) for seed in range(3)]) < 0.98


@pytest.fixture(scope="module")
def shops():
    random = np.random.default_rng(0)
    size, region = random.uniform(0, 6, 400), random.integers(0, 6, 400)
    X = pd.DataFrame({"size": size, "region": [f"r{each}" for each in region]})
    return X, 2 * np.sin(size) + region + random.normal(0, 0.3, 400)


@pytest.mark.parametrize("cell", [{"size": 12}, {"size": -6}, {"size": None}, {"region": "new"}])
def test_an_unfamiliar_row_gets_a_wider_interval(shops, cell):
    usual = {"size": 3, "region": "r2"}
    familiar, unfamiliar = widths(BasisRegressor().fit(*shops), [usual, usual | cell])
    assert unfamiliar > 2 * familiar


@pytest.mark.parametrize("cell", [{"size": 60}, {"size": None}, {"region": "new"}])
def test_an_unfamiliar_row_gets_a_less_sure_probability(shops, cell):
    X, y = shops
    usual = {"size": 1.5, "region": "r5"}
    familiar, unfamiliar = (
        BasisClassifier().fit(X, y > 2.5).predict_proba([usual, usual | cell]).max(1)
    )
    assert unfamiliar < familiar


def test_a_row_between_the_clusters_gets_a_wider_interval():
    random = np.random.default_rng(0)
    X = random.normal(size=(400, 2)) + 12 * random.integers(0, 2, (400, 1))
    y = np.sin(X[:, 0]) * np.cos(X[:, 1]) + random.normal(0, 0.1, 400)
    near, far = widths(BasisRegressor().fit(X, y), [[0, 0], [0, 12]])
    assert far > 2 * near


def test_weights_choose_whose_errors_count():
    random = np.random.default_rng(0)
    X, noise = random.normal(size=(600, 2)), np.tile([0.1, 1], 300)
    y = X[:, 0] + random.normal(0, noise)
    for favoured in (0.1, 1):
        model = BasisRegressor().fit(X, y, np.where(noise == favoured, 1, 0.001))
        assert np.median(widths(model, X)) == pytest.approx(2 * 1.645 * favoured, rel=0.2)
