"""A wide kernel on many rows is a narrow one with patches, and does all that one kernel does."""

import itertools
import math

import numpy as np
import pytest
import wlearn
from samples import assert_close, output

from wlearn_basis import BasisClassifier, BasisRegressor

NOISE = 0.05


def ripples(rows, seed=0):
    """More detail than one narrow kernel can follow. The last column has ties."""
    random = np.random.default_rng(seed)
    X = np.c_[random.uniform(-1, 1, (rows, 3)), random.integers(-1, 2, rows)]
    y = np.sin(X @ [5, 3, -3, 1]) + np.cos(X @ [-2, 4, 5, 2])
    return X, y + random.normal(0, NOISE, rows)


def has_patches(model):
    return b"PTCH" in model.save()


@pytest.fixture(scope="module", params=["one output", "five outputs", "classes"])
def patched(request):
    X, y = ripples(4000)
    if request.param == "classes":
        model, y = BasisClassifier, np.digitize(y, [-0.5, 0.5])
    else:
        model = BasisRegressor
        y = y if request.param == "one output" else y[:, None] + X[:, [0, 1, 2, 0, 1]] ** 2
    model = model(effort="fast", n_components=2000).fit(X, y)
    assert has_patches(model)
    assert model.resolved_params_["n_components"] == 2000
    return model, X


def test_more_rows_keep_helping_and_intervals_hold():
    X, y = ripples(4000, seed=1)
    narrow = BasisRegressor(effort="fast", n_components=256).fit(*ripples(12000))
    models = [BasisRegressor(effort="fast").fit(*ripples(rows)) for rows in (4000, 12000)]
    errors = [np.std(model.predict(X) - y) for model in (narrow, *models)]
    assert errors[0] > 1.3 * errors[1] > 1.3 * 1.3 * errors[2]
    lower, upper = models[1].predict_interval(X, 0.9)
    assert 0.87 < np.mean((lower <= y) & (y <= upper)) < 0.95


def test_files_threads_and_resolved_params_keep_the_model():
    X, y = ripples(4000)
    model = BasisRegressor(effort="fast", n_jobs=2).fit(X, y)
    assert has_patches(model)
    again = BasisRegressor(**model.resolved_params_ | {"n_jobs": 1}).fit(X, y)
    for each in (again, wlearn.load(model.save())):
        assert np.array_equal(each.predict(X), model.predict(X))


def test_the_gradient_is_that_of_the_output_across_the_ramps(patched):
    model, X = patched
    X = 0.99 * X[:300] + 1e-3
    up, down = (
        np.stack([(output(model, X + h * unit) - output(model, X)) / h for unit in np.eye(4)], -1)
        for h in (1e-6, -1e-6)
    )
    smooth = np.abs(up - down) < 0.1  # a step may cross a tree's cut
    assert smooth.mean() > 0.995
    assert_close(model.input_gradient(X)[smooth], ((up + down) / 2)[smooth], 1e-3)


def test_features_times_coefficients_are_the_scores(patched):
    model, X = patched
    features = model.feature_map(X[:100])
    weights = model.coefficients().reshape(features.shape[1] + 1, -1)
    assert_close((features @ weights[:-1] + weights[-1]).squeeze(), output(model, X[:100]), 1e-6)


def test_contributions_are_shapley_values():
    X, y = ripples(4000)
    X[::4] *= np.random.default_rng(3).random((1000, 4)) < 0.3  # so 0 is the typical value
    X[0] = 0
    model = BasisRegressor(effort="fast", n_components=2000).fit(X, y)
    assert has_patches(model)
    rows, exact = X[:100], np.zeros((100, 4))
    for order in itertools.permutations(range(4)):
        mixed = np.zeros_like(rows)
        for column in order:
            before = model.predict(mixed)
            mixed[:, column] = rows[:, column]
            exact[:, column] += (model.predict(mixed) - before) / math.factorial(4)
    found = model.explain(rows).values
    assert_close(found - found[0], exact - exact[0], 1e-7)


@pytest.mark.parametrize("labels", [False, True])
def test_rows_beyond_the_working_sample_reach_the_patches(labels):
    """Constant columns make that sample as small as it gets: 16,384 rows."""
    X, y = ripples(60000)
    wide = np.zeros((60000, 512), np.float32)
    wide[:, :4] = X
    noisy = y + np.random.default_rng(2).normal(0, 0.3, 60000)
    errors = []
    for rows in (16384, 58000):
        model = (BasisClassifier if labels else BasisRegressor)(effort="fast", n_components=4096)
        assert has_patches(model.fit(wide[:rows], noisy[:rows] > 0 if labels else noisy[:rows]))
        found, right = model.predict(wide[58000:]), y[58000:]
        errors.append(np.mean(found != (right > 0)) if labels else np.std(found - right))
    assert errors[1] < 0.95 * errors[0]
