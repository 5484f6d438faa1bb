"""Symbolic fits at the edges of their units and limits."""

import numpy as np
import pytest

from wlearn_basis.errors import ValidationError
from wlearn_basis.sym import FormulaTransformer, SymbolicRegressor

X = np.random.default_rng(0).uniform(1, 5, (200, 3))
Y = X[:, 0] * X[:, 1] + 2 * X[:, 2]


@pytest.mark.parametrize("unit, offset", [(1e8, 0), (1, 1e9)])
def test_a_large_target_keeps_a_law_short(unit, offset):
    model = SymbolicRegressor(generations=10).fit(X, unit * Y + offset)
    assert model.score(X, unit * Y + offset) > 1 - 1e-9
    assert len(model.formula()["nodes"]) <= 9


@pytest.mark.parametrize("max_nodes, y", [(1, X[:, 0]), (3, X[:, 0] * X[:, 1])])
def test_a_law_that_just_fits_max_nodes_is_found(max_nodes, y):
    model = SymbolicRegressor(generations=10, max_nodes=max_nodes).fit(X, y)
    assert model.score(X, y) > 1 - 1e-9
    assert len(model.formula()["nodes"]) == max_nodes


@pytest.mark.parametrize("loss", ["mae", "huber"])
def test_a_robust_loss_ignores_an_outlier(loss):
    model = SymbolicRegressor(generations=10, loss=loss).fit(X, np.r_[1e3, Y[1:]])
    assert model.score(X[1:], Y[1:]) > 0.99


def test_a_family_refuses_a_column_that_float32_would_flatten():
    with pytest.raises(ValidationError, match="column 2 of X"):
        SymbolicRegressor(strategy="family").fit(X * [1, 1, 10] + [0, 0, 1.7e9], Y)


def test_a_family_refuses_a_vanishing_target():
    with pytest.raises(ValidationError, match="rescale it"):
        SymbolicRegressor(strategy="family").fit(X, 1e-200 * Y)


@pytest.mark.parametrize(
    "units, unit", [(1, 1e-300), (1, 1e300), (1e200, 1), (1e-200, 1), ([1e150, 1e-300, 1], 1e-9)]
)
def test_a_tree_takes_any_magnitude(units, unit):
    model = SymbolicRegressor(generations=10).fit(X * units, unit * Y)
    np.testing.assert_allclose(model.predict(2 * X * units) / unit, 4 * Y - 4 * X[:, 2], 1e-9)


def test_a_transformer_of_noise_has_no_constant_column():
    noise = np.random.default_rng(1).normal(size=len(X))
    assert FormulaTransformer(generations=3, top_k=2).fit_transform(X, noise).std(axis=0).min() > 0
