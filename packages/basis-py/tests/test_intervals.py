"""Prediction intervals."""

import numpy as np
import pandas as pd
import pytest
import wlearn
from samples import fitted, make, rewritten, table

from wlearn_basis.errors import ValidationError


def noisy(rows, seed):
    X, y = table(rows=rows, seed=seed)
    return X, y[:, None] + np.random.default_rng(seed + 100).normal(0, [0.2, 5], (rows, 2))


@pytest.mark.parametrize("coverage", [0.5, 0.9])
def test_each_output_is_covered_as_asked(coverage):
    model, (X, Y) = make("regressor").fit(*noisy(1000, 0)), noisy(4000, 1)
    lower, upper = model.predict_interval(X, coverage)
    assert np.mean((lower <= Y) & (upper >= Y), axis=0) == pytest.approx([coverage] * 2, abs=0.04)


def test_an_interpolating_fit_is_not_overconfident():
    (X, Y), (new, truth) = noisy(150, 0), noisy(2000, 1)
    model = make("regressor", n_components=400, gamma=5, alpha=1e-8).fit(X, Y[:, 0])
    assert model.score(X, Y[:, 0]) > 0.9999
    lower, upper = model.predict_interval(new)
    assert np.mean((lower <= truth[:, 0]) & (truth[:, 0] <= upper)) > 0.8


def test_intervals_surround_the_prediction_and_survive_a_file():
    X, y = table()
    data = pd.DataFrame(X, columns=["u", "v", "w"])
    model = make("regressor").fit(data, y)
    lower, upper = model.predict_interval(X)
    assert np.all((lower < model.predict(X)) & (model.predict(X) < upper))
    pipeline = wlearn.load(wlearn.Pipeline([("head", model)]).fit(data, y).save())
    assert np.array_equal(pipeline.predict_interval(data[["w", "v", "u"]], 0.9), (lower, upper))


@pytest.mark.parametrize("coverage", [0, 1, 90, np.nan, "0.9", True, None])
def test_bad_coverage(coverage):
    model, X, _ = fitted("regressor")
    with pytest.raises(ValidationError, match="coverage must be"):
        model.predict_interval(X, coverage)


def test_a_file_without_residuals_has_no_intervals():
    model, X, _ = fitted("regressor")
    loaded = wlearn.load(rewritten(model.save(), lambda manifest: manifest.pop("basis")))
    with pytest.raises(ValidationError, match="no out-of-sample errors"):
        loaded.predict_interval(X)
