"""Input gradients against finite differences, and importances."""

import numpy as np
import pytest
from samples import assert_close, each_map, fitted, make, output, table


def differences(model, X, step=1e-6):
    shifts = step * np.eye(X.shape[1])
    slopes = [(output(model, X + h) - output(model, X - h)) / (2 * step) for h in shifts]
    return np.stack(slopes, axis=-1)


@each_map
@pytest.mark.parametrize("kind", ["regressor", "classifier"])
def test_gradient_and_importances(kind, map_name):
    model, _, _ = fitted(kind, map_name)
    X = table(rows=40, seed=1)[0] * [1, 0.5, 0.1]
    expected = differences(model, X)
    assert_close(model.input_gradient(X), expected, 1e-6)
    sizes = np.abs(model.explain(X).values).reshape(40, 3, -1).mean(axis=(0, 2))
    assert_close(model.feature_importances(X), sizes / sizes.sum(), 1e-12)


def test_gradient_of_several_outputs():
    X, y = table()
    model = make("regressor").fit(X, np.column_stack([y, X[:, 1]]))
    assert model.input_gradient(X).shape == (90, 2, 3)
    assert_close(model.input_gradient(X), differences(model, X), 1e-6)


@pytest.mark.parametrize("map_name", ["nystrom", "nystrom-matern32", "nystrom-laplace"])
def test_gradient_at_a_landmark_is_the_symmetric_one(map_name):
    model, X, _ = fitted("regressor", map_name)
    assert_close(model.input_gradient(X), differences(model, X, step=1e-5), 1e-4)


def test_an_irrelevant_input_has_no_importance():
    X, y = table(rows=500)
    importances = make("regressor", n_components=200, alpha=1e-6).fit(X, y).feature_importances(X)
    assert importances[1] < 0.01 < importances[2]


def test_nothing_is_important_where_nothing_varies():
    model = make("regressor").fit(np.ones((5, 3)), np.arange(5))
    assert model.feature_importances(np.ones((5, 3))).tolist() == [0, 0, 0]
