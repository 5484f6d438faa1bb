"""The logistic readout against Newton's method."""

import warnings

import numpy as np
import oracle
import pytest
from samples import assert_close, each_map, make, table

from wlearn_basis import BasisClassifier, ConvergenceWarning

pytestmark = pytest.mark.filterwarnings("error::wlearn_basis.ConvergenceWarning")


def logistic(map_name="rff", **changes):
    return make("classifier", map_name, **{"readout": "logistic", "alpha": 0.1, **changes})


@each_map
@pytest.mark.parametrize("classes", [2, 3])
def test_reaches_the_minimum(map_name, classes):
    X, y = table("classifier", rows=150)
    y, weights = y % classes, np.random.default_rng(1).uniform(0.1, 3, len(y))
    model = logistic(map_name, tol=1e-9).fit(X, y, weights)
    Z = model.feature_map(X)
    scores = oracle.with_ones(Z) @ oracle.logistic_minimum(Z, y, 0.1, weights)
    assert_close(model.decision_function(X), scores @ [-1, 1] if classes == 2 else scores, 1e-5)
    assert_close(model.predict_proba(X), oracle.softmax(scores), 1e-5)


@pytest.mark.parametrize("max_iter", [1, 2, 5, 10, 20, 300])
def test_fit_info_tells_the_truth(max_iter):
    X, y = table("classifier")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model = logistic(max_iter=max_iter).fit(X, y)
    info = model.fit_info
    _, gradient = oracle.logistic_loss(
        model.coefficients(), model.feature_map(X), y, 0.1, np.ones(len(y))
    )
    assert len(caught) == (not info["converged"])
    if info["converged"]:
        assert np.abs(gradient).max() / len(y) <= 1e-6
        assert 0 < info["iterations"] <= max_iter
    else:
        assert info["iterations"] == max_iter < 300


def test_an_early_stop_warns_and_keeps_a_usable_model():
    X, y = table("classifier")
    with pytest.warns(ConvergenceWarning, match="max_iter=2") as caught:
        model = logistic(max_iter=2).fit(X, y)
    assert caught[0].filename == __file__
    assert np.isfinite(model.coefficients()).all()
    assert model.score(X, y) > 0.6
    assert BasisClassifier.load(model.save()).fit_info == {"iterations": 2, "converged": False}


def test_raw_timestamps():
    X, y = 1.7e9 + 86400.0 * np.arange(40)[:, None], np.repeat([0, 1], 20)
    model = logistic("elm", method="rvfl", n_components=128, alpha=1).fit(X, y)
    assert model.score(X, y) == 1
    assert model.fit_info["iterations"] > 0


def test_badly_scaled_columns_converge():
    X, y = table("classifier", rows=200)
    model = logistic("elm", method="rvfl").fit(X * [1e4, 1, 1e-3], y)
    assert model.fit_info["converged"]
    assert model.score(X * [1e4, 1, 1e-3], y) > 0.7


def test_one_dominant_weight():
    X = np.linspace(0, 1, 40)[:, None]
    y, weights = np.repeat([0, 1], 20), np.append(1e8, np.ones(39))
    model = logistic(alpha=1).fit(X, y, weights)
    Z = model.feature_map(X)
    best = oracle.logistic_minimum(Z, y, 1, weights)
    loss, least = (
        oracle.logistic_loss(C, Z, y, 1, weights)[0] for C in (model.coefficients(), best)
    )
    assert loss == pytest.approx(least, rel=1e-6)
    assert_close(model.predict_proba(X), oracle.softmax(oracle.with_ones(Z) @ best), 1e-3)


def test_identical_rows_give_the_class_frequencies():
    model = logistic().fit(np.ones((100, 2)), np.arange(100) == 0)
    assert_close(model.predict_proba([[1, 1]]), [[0.99, 0.01]], 1e-5)


def test_a_tie_goes_to_the_first_class():
    model = logistic().fit([[0], [0]], [7, 4])
    assert model.predict_proba([[0]]).tolist() == [[0.5, 0.5]]
    assert model.predict([[0]]).tolist() == [4]
