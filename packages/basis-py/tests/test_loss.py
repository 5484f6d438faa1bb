"""The regressor's loss: a log link where given or better, and a floor where y piles up at 0."""

import numpy as np
import pytest
import wlearn
from samples import assert_close

from wlearn_basis import BasisRegressor
from wlearn_basis.errors import ValidationError


def log_linear(seed, rows):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, 4))
    return random, X, np.exp(-0.5 + 1.2 * X[:, 0] + 0.6 * X[:, 1])


def least(model, X):
    return min(model.predict(X).min(), model.predict_interval(X, 0.999).lower.min())


@pytest.mark.parametrize("seed", range(2))
def test_counts_get_a_log_link_and_stay_positive(seed):
    (random, X, mean), (_, new, truth) = log_linear(seed, 1000), log_linear(100, 2000)
    model = BasisRegressor().fit(X, random.poisson(mean))
    assert model.resolved_params_["loss"] == "poisson"
    assert least(model, np.r_[new, 5 * new]) >= 0
    assert np.median(np.abs(np.log(model.predict(new) / truth))) < 0.15
    (lower, upper), y = model.predict_interval(new), random.poisson(truth)
    assert np.mean((lower <= y) & (y <= upper)) > 0.87


@pytest.mark.parametrize("loss", ["poisson", "gamma"])
def test_a_given_log_link_predicts_the_mean_and_survives_a_file(loss):
    random, X, mean = log_linear(0, 600)
    model = BasisRegressor(loss=loss).fit(X, mean * random.exponential(size=600))
    # The median of this noise is 0.69.
    assert np.median(model.predict(X) / mean) == pytest.approx(1, abs=0.15)
    scores = np.c_[model.feature_map(X), np.ones(600)] @ model.coefficients()[:, 0]
    assert_close(np.exp(scores), model.predict(X), 1e-8)
    loaded = wlearn.load(model.save())
    assert loaded.loss == loaded.resolved_params_["loss"] == loss
    assert np.array_equal(loaded.predict(X), model.predict(X))
    assert np.array_equal(loaded.predict_interval(X), model.predict_interval(X))


@pytest.mark.parametrize("loss", ["poisson", "gamma"])
def test_a_log_link_gives_the_weighted_mean(loss):
    X, y = np.zeros((40, 1)), np.tile([1, 5], 20)
    model = BasisRegressor(loss=loss).fit(X, y, np.tile([3, 1], 20))
    assert model.predict(X[:1]) == pytest.approx([2], abs=0.1)


def test_amounts_that_pile_up_at_zero_stay_there_unless_the_loss_is_given():
    random = np.random.default_rng(0)
    X = random.normal(size=(400, 2))
    y = np.maximum(0, 2 + X[:, 0] + random.normal(0, 0.5, 400))
    assert least(BasisRegressor().fit(X, y), 5 * X) >= 0
    assert BasisRegressor(loss="squared_error").fit(X, y).predict(5 * X).min() < 0


@pytest.mark.parametrize("seed", range(3))
def test_a_falling_temperature_crosses_zero(seed):
    t = np.arange(150.0)[:, None]
    y = 24 - 0.2 * t[:, 0] + np.random.default_rng(seed).normal(0, 1, 150)
    assert y[:100].min() > 0
    model = BasisRegressor().fit(t[:100], y[:100])
    assert model.predict(t[-1:]) == pytest.approx([-5.8], abs=1.5)
    assert model.predict_interval(t[-1:]).upper < 0


def test_each_output_gets_its_own_link():
    random, X, mean = log_linear(0, 500)
    model = BasisRegressor().fit(X, np.c_[random.poisson(mean), X[:, 2] + random.normal(size=500)])
    counts, signed = model.predict_interval(3 * X).lower.min(axis=0)
    assert signed < 0 <= counts
    assert model.resolved_params_["loss"] == "auto"


def test_many_outputs_of_counts_stay_positive():
    random, X, mean = log_linear(0, 200)
    assert least(BasisRegressor().fit(X, random.poisson(mean[:, None], (200, 6))), 3 * X) >= 0


@pytest.mark.parametrize(
    ("loss", "y", "message"),
    [
        (
            "poisson",
            [1, 2, -1, 0],
            "y has -1 at row 2; loss 'poisson' needs every value at least 0",
        ),
        ("gamma", [1, 2, 3, 0], "y has 0 at row 3; loss 'gamma' needs every value above 0"),
        ("poisson", [0, 0, 0, 0], "y is 0 in every row"),
    ],
)
def test_targets_that_the_loss_cannot_have(loss, y, message):
    with pytest.raises(ValidationError, match=message):
        BasisRegressor(loss=loss).fit(np.eye(4), y)
