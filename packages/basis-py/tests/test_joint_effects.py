"""The joint effect of two columns, against the mean of the model's own scores."""

import numpy as np
import pandas as pd
import pytest
from samples import assert_close, fitted

from wlearn_basis import BasisRegressor
from wlearn_basis.errors import ValidationError

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "east": RANDOM.uniform(-1, 1, 600),
        "north": RANDOM.uniform(-1, 1, 600),
        "rooms": np.where(RANDOM.random(600) < 0.1, np.nan, RANDOM.integers(1, 4, 600)),
        "street": [f"s{at}" for at in RANDOM.integers(100, size=600)],
        "name": [f"p{at}" for at in range(600)],
    }
)


@pytest.fixture(scope="module")
def model():
    y = X["east"] * X["north"] + X["rooms"].fillna(0) + RANDOM.normal(0, 0.05, 600)
    return BasisRegressor.load(BasisRegressor(effort="fast").fit(X, y).save())


def test_it_is_the_mean_score_with_both_cells_set():
    model, rows, _ = fitted("classifier")
    rows = rows[:12]
    effect = model.effect((2, 0), rows)
    first, second = effect.points
    grid = np.tile(rows, (len(first), len(second), 1, 1))
    grid[..., 2], grid[..., 0] = first[:, None, None], second[:, None]
    means = model.decision_function(grid.reshape(-1, 3)).reshape(*grid.shape).mean(axis=2)
    assert_close(effect.values, means - np.tensordot(effect.shares, means), 1e-10)
    nearest = [
        np.abs(rows[:, [at]] - points).argmin(axis=1) for at, points in [(2, first), (0, second)]
    ]
    assert set(zip(*effect.shares.nonzero(), strict=True)) == set(zip(*nearest, strict=True))


def test_it_shows_what_neither_column_shows_alone(model):
    effect = model.effect(("east", "north"))
    assert (effect.names, effect.kinds) == (("east", "north"), ("number", "number"))
    assert np.sum(effect.shares * np.abs(effect.values - np.outer(*effect.points))) < 0.05
    assert np.abs(model.effect("east").values).max() < 0.15


def test_gaps_many_levels_and_none(model):
    for rows in (None, X):
        effect = model.effect(["rooms", "street"], rows)
        assert effect.values.shape == effect.shares.shape == (4, 65)
        assert effect.shares.sum() == pytest.approx(1)
        assert effect.shares[-1].sum() == pytest.approx(0.1, abs=0.03)
        counts = X["street"].value_counts()
        assert counts[effect.points[1]].min() >= counts.drop(effect.points[1]).max()
        assert model.effect(("name", "rooms"), rows).values.shape == (0, 4)


@pytest.mark.parametrize(
    ("columns", "message"),
    [(("east", 0), "'east' twice"), ((0, 1, 2), "one column or two"), ((0, [1]), "name, or its")],
)
def test_it_needs_two_different_columns(model, columns, message):
    with pytest.raises(ValidationError, match=message):
        model.effect(columns)
