"""The form of intervals and quantiles, and wlearn's use of them."""

import pickle

import numpy as np
import pandas as pd
import pytest
import wlearn
from samples import assert_close, fitted, make, rewritten, table
from wlearn.ensemble import MultiOutputRegressor
from wlearn.measure import score_estimator
from wlearn.prediction import validate_prediction
from wlearn_uncertainty import ConformalRegressor, PredictionMetrics

from wlearn_basis import BasisRegressor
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


@pytest.mark.parametrize(
    "coverage",
    [
        -0.1,
        90,
        np.nan,
        "0.9",
        True,
        None,
        [],
        [0.9, 0.5],
        [0.5, 0.5],
        [[0.5]],
        [0.5, [0.6]],
        [0.5, "0.9"],
        {0.5},
        10**400,
    ],
)
def test_bad_coverage_or_levels(coverage):
    model, X, _ = fitted("regressor")
    with pytest.raises(ValidationError, match="coverage must be"):
        model.predict_interval(X, coverage)
    with pytest.raises(ValidationError, match="levels must be"):
        model.predict_quantiles(X, coverage)


@pytest.mark.parametrize("method", ["auto", "rff"])
@pytest.mark.parametrize(("loss", "least"), [("squared_error", -np.inf), ("gamma", 0)])
def test_levels_0_and_1_are_the_ends_of_the_range(method, loss, least):
    X, y = table()
    model = BasisRegressor(method=method, loss=loss, effort="fast").fit(X, np.exp(y))
    found = validate_prediction(model.predict_quantiles(X, [0, 0.3, 1])).quantiles.reshape(-1, 3)
    assert np.all(found[:, [0, 2]] == [least, np.inf])
    assert np.array_equal(found[:, 1], model.predict_quantiles(X, 0.3).quantiles)
    for coverage in (0, 1):
        with pytest.raises(ValidationError, match="coverage must be above 0 and below 1"):
            model.predict_interval(X, coverage)


def test_a_file_without_residuals_has_no_intervals():
    model, X, _ = fitted("regressor")
    loaded = wlearn.load(rewritten(model.save(), lambda manifest: manifest.pop("basis")))
    with pytest.raises(ValidationError, match="no out-of-sample errors"):
        loaded.predict_interval(X)


@pytest.fixture(scope="module", params=["default", "one map"])
def model(request):
    return (BasisRegressor() if request.param == "default" else make("regressor")).fit(
        *noisy(400, 0)
    )


def test_results_are_predictions_by_row_output_and_level(model):
    X, _ = noisy(7, 1)
    found = validate_prediction(model.predict_quantiles(X, [0.05, 0.25, 0.75, 0.95]))
    both = validate_prediction(model.predict_interval(X, (0.5, 0.9)))
    for each in (found, both):
        assert (each.task_kind, each.rows, each.target_count) == ("multioutput", 7, 2)
    assert found.quantile_levels.tolist() == [0.05, 0.25, 0.75, 0.95]
    assert both.coverage_levels.tolist() == [0.5, 0.9]
    quantiles = found.quantiles.reshape(7, 2, 4)
    assert_close(both.interval, quantiles[..., [1, 2, 0, 3]].ravel(), 1e-12)
    assert_close(both.lower, quantiles[..., [1, 0]], 1e-12)
    assert_close(both.upper, quantiles[..., [2, 3]], 1e-12)
    assert model.predict_interval(X, [0.9]).lower.shape == (7, 2, 1)

    lower, upper = one = model.predict_interval(X)
    assert np.array_equal((lower, upper), (both.lower[..., 1], both.upper[..., 1]))
    assert one[0] is lower and one[-1] is upper
    assert np.array_equal(pickle.loads(pickle.dumps(one)), (lower, upper))


def test_levels_may_be_any_sequence_of_numbers(model):
    X, _ = noisy(3, 1)
    expected = model.predict_quantiles(X, [0.25, 0.5]).quantiles
    for levels in (np.float32([0.25, 0.5]), np.array([0.5, 0, 0.25])[::-2], pd.Series([0.25, 0.5])):
        assert np.array_equal(model.predict_quantiles(X, levels).quantiles, expected)
    assert np.array_equal(model.predict_quantiles(X, 0.5).quantiles, expected[1::2])


def test_quantiles_never_cross_and_survive_a_file(model):
    random = np.random.default_rng(0)
    X = random.standard_cauchy((300, 3))
    X[random.random(X.shape) < 0.1] = np.nan
    close = 0.3 + np.arange(20) * 2.0**-53
    levels = np.unique([1e-300, 1e-9, *random.random(200), *close, 1 - 1e-16])
    quantiles = model.predict_quantiles(X, levels).quantiles
    assert np.all(np.diff(quantiles.reshape(-1, len(levels))) >= 0)
    assert np.array_equal(
        wlearn.load(model.save()).predict_quantiles(X, levels).quantiles, quantiles
    )


def test_each_level_of_each_output_has_its_share_below(model):
    (X, Y), levels = noisy(3000, 1), [0.05, 0.3, 0.5, 0.9]
    below = Y[..., None] < model.predict_quantiles(X, levels).quantiles.reshape(-1, 2, 4)
    assert below.mean(axis=0) == pytest.approx(np.array([levels] * 2), abs=0.06)


def measure(response, metric, levels):
    def score(prediction, truth, **_):
        return PredictionMetrics().score(metric, prediction, truth)

    return {
        "id": metric,
        "task_kinds": ["regression"],
        "direction": "minimize",
        "response": response,
        "fn": score,
        "metadata": {"predictionArgs": [levels]},
    }


def test_wlearn_scores_a_pipeline_by_its_intervals_and_quantiles():
    (X, Y), (new, truth) = noisy(200, 0), noisy(100, 1)
    pipeline, y = wlearn.Pipeline([("head", BasisRegressor())]).fit(X, Y[:, 0]), truth[:, 0]
    assert pipeline.capabilities["predictInterval"] and pipeline.capabilities["predictQuantiles"]
    lower, upper = pipeline.predict_interval(new)
    interval_score = np.mean(upper - lower + 20 * np.abs(y - np.clip(y, lower, upper)))
    scoring = measure("interval", "interval", [0.9])
    assert score_estimator(pipeline, new, y, scoring) == pytest.approx(interval_score)
    # The interval score is 20 times the sum of its bounds' pinball losses.
    scoring = measure("quantiles", "pinball", [0.05, 0.95])
    assert score_estimator(pipeline, new, y, scoring) == pytest.approx(interval_score / 40)


def test_wlearn_joins_the_quantiles_of_several_regressors():
    X, Y = noisy(100, 0)
    joined = MultiOutputRegressor(("basis", BasisRegressor, {})).fit(X, Y)
    quantiles = joined.predict_quantiles(X, [0.1, 0.9]).quantiles.reshape(100, 2, 2)
    alone = BasisRegressor().fit(X, Y[:, 1]).predict_quantiles(X, [0.1, 0.9])
    assert np.array_equal(quantiles[:, 1].ravel(), alone.quantiles)


def test_conformalised_quantile_regression_corrects_our_quantiles():
    (X, Y), (new, truth) = noisy(700, 0), noisy(2000, 1)
    conformal = ConformalRegressor(
        BasisRegressor(), calibration={"method": "cqr"}, quantile_levels=[0.25, 0.75]
    )
    conformal.fit(X[:200], Y[:200, 0]).calibrate(X[200:], Y[200:, 0])
    lower, upper = wlearn.load(conformal.save()).predict_interval(new).interval.reshape(-1, 2).T
    assert np.mean((lower <= truth[:, 0]) & (truth[:, 0] <= upper)) == pytest.approx(0.9, abs=0.04)
