"""Exposure, Tweedie's loss, and the losses that estimate the middle of y."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from wlearn_basis import BasisRegressor
from wlearn_basis.errors import ValidationError


def policies(rows, seed=0, shape=1.0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"age": rng.normal(size=rows), "area": rng.choice(list("abc"), rows)})
    # Older people hold policies longer, so ignoring the exposure would bend the effect of age.
    X["years"] = rng.uniform(0.05, 1, rows) * np.where(X.age > 0, 2, 1)
    rate = 0.3 * np.exp(-0.5 * X.age + 0.6 * (X.area == "c"))
    claims = rng.poisson(rate * X.years)
    return X, rate, claims, rng.gamma(claims * shape, 500 / shape)


@cache
def frequency():
    X, _, claims, _ = policies(8000)
    return BasisRegressor(exposure="years", effort="fast").fit(X, claims)


def test_exposure_gives_the_rate_and_the_total():
    X, rate, claims, _ = policies(8000)
    assert frequency().report()["link"] == "log"
    assert np.abs(np.log(frequency().predict(X.assign(years=1)) / rate)).mean() < 0.06
    assert frequency().predict(X).sum() == pytest.approx(claims.sum(), rel=1e-3)


def test_predictions_are_exactly_proportional_and_bounds_follow():
    X, _, claims, _ = policies(4000, seed=1)
    model = BasisRegressor.load(frequency().save())
    assert model.get_params()["exposure"] == "years"
    for factor in (0, 1e-3, 3, 1000):
        scaled = model.predict(X.assign(years=X.years * factor))
        np.testing.assert_allclose(scaled, factor * frequency().predict(X), rtol=1e-12)
    low, high = model.predict_interval(X, 0.9)
    assert np.mean((low <= claims) & (claims <= high)) > 0.87
    assert high[X.years > 1.5].mean() > 2 * high[X.years < 0.2].mean()
    explained = model.explain(X[:20])
    np.testing.assert_allclose(
        np.exp(explained.values.sum(1) + explained.base_values), model.predict(X[:20])
    )
    np.testing.assert_allclose(
        model.input_gradient(X[:20])[:, 2], model.predict(X[:20]) / X.years[:20]
    )


@pytest.mark.parametrize(("years", "says"), [(-1, "a negative number"), (np.nan, "a gap")])
def test_a_bad_exposure_is_refused(years, says):
    X, _, claims, _ = policies(50)
    X.loc[7, "years"] = years
    for call in (frequency().predict, lambda X: BasisRegressor(exposure=2).fit(X, claims)):
        with pytest.raises(ValidationError, match=f"{says} at row 7, column 'years'"):
            call(X)


def test_rows_without_exposure_count_for_nothing_or_are_refused():
    X, _, claims, _ = policies(300)
    X.loc[np.flatnonzero(claims == 0)[:20], "years"] = 0
    model = BasisRegressor(exposure="years", effort="fast")
    assert model.fit(X, claims).predict(X).sum() == pytest.approx(claims.sum(), rel=1e-3)
    with pytest.raises(ValidationError, match="where the exposure 'years' is 0"):
        model.fit(X, claims + 1)


@pytest.mark.parametrize(
    ("params", "says"),
    [
        ({"exposure": "area"}, "must hold numbers"),
        ({"exposure": "years", "loss": "huber"}, "needs a log link"),
        ({"exposure": "years", "monotonic": {"years": 1}}, "cannot be monotonic"),
        ({"exposure": "years", "method": "rff"}, "exposure needs the default model"),
        ({"loss": "huber", "method": "rff"}, "'huber' needs the default model"),
        ({"time": "area"}, "must hold dates or numbers"),
        ({"time": True}, "time must be"),
    ],
)
def test_a_role_that_cannot_work_is_refused(params, says):
    X, _, claims, _ = policies(50)
    with pytest.raises(ValidationError, match=says):
        BasisRegressor(**params).fit(X, claims)


def with_unexposed_rows(rows):
    X, _, claims, _ = policies(rows)
    unexposed = np.arange(rows) % 4 == 0
    return X.assign(years=np.where(unexposed, 0, X.years)), np.where(unexposed, 0, claims)


def test_rows_without_exposure_distort_no_summary():
    X, claims = with_unexposed_rows(800)
    model = BasisRegressor(exposure="years", effort="fast").fit(X, claims)
    assert model.check(X)["notes"] == []
    np.testing.assert_allclose(
        model.feature_importances(X), model.feature_importances(X[X.years > 0])
    )
    for effect in model.effect("years"), model.effect("years", X):
        logs = np.log(effect.points)
        np.testing.assert_allclose(effect.values, logs - logs @ effect.shares, atol=1e-9)


def test_a_stream_refuses_a_bad_exposure_at_once_and_resumes_after_zeros():
    X, claims = with_unexposed_rows(400)
    model = BasisRegressor(exposure="years", effort="fast").partial_fit(X, claims)
    saved = model.save()
    for years, says in (-1, "negative"), (np.nan, "a gap"), (0, "y is above 0"):
        with pytest.raises(ValidationError, match=says):
            model.partial_fit(X.assign(years=years), claims)
    assert model.save() == saved
    resumed = BasisRegressor.load(saved).partial_fit(X, claims)
    assert resumed.predict(X).sum() == pytest.approx(claims.sum(), rel=0.1)


def test_a_held_out_error_that_overflows_is_unknown():
    X, _, claims, _ = policies(300)
    X["years"] *= 10.0 ** np.random.default_rng(0).uniform(-110, 110, 300)
    model = BasisRegressor(exposure="years", effort="fast").fit(X, claims)
    assert BasisRegressor.load(model.save()).report()["score"] is None


def test_a_forecast_follows_its_exposure():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {"day": pd.date_range("2022-01-01", periods=600), "staff": rng.integers(1, 9, 600)}
    )
    truth = X.staff * np.where(X.index < 400, 20, 40)
    model = BasisRegressor(exposure="staff", effort="fast").fit(X[:500], rng.poisson(truth)[:500])
    np.testing.assert_allclose(model.predict(X[500:]), truth[500:], rtol=0.08)


@pytest.mark.parametrize("shape", [0.5, 1, 4])
def test_the_tweedie_power_is_that_of_the_amounts(shape):
    X, rate, _, cost = policies(8000, shape=shape)
    model = BasisRegressor(loss="tweedie", exposure="years", effort="fast").fit(X, cost)
    power = BasisRegressor.load(model.save()).report()["tweedie_power"]
    assert power == pytest.approx((shape + 2) / (shape + 1), abs=0.1)
    assert np.abs(np.log(model.predict(X.assign(years=1)) / (500 * rate))).mean() < 0.17
    assert model.predict(X).sum() == pytest.approx(cost.sum(), rel=1e-3)


def test_one_map_fits_the_tweedie_loss():
    X, rate, _, cost = policies(4000)
    model = BasisRegressor(loss="tweedie", method="nystrom", n_components=16).fit(X, cost)
    loaded = BasisRegressor.load(model.save())
    assert np.median(np.abs(np.log(loaded.predict(X) / (500 * rate * X.years)))) < 0.3


NOISES = {
    "normal": (lambda rng, n: rng.normal(size=n), 0),
    "cauchy": (lambda rng, n: rng.standard_cauchy(n), 0),
    "a tenth is wild": (lambda rng, n: rng.normal(size=n) + 500 * (rng.random(n) < 0.1), 0.14),
}


@pytest.mark.parametrize("loss", ["huber", "absolute_error"])
@pytest.mark.parametrize("name", NOISES)
def test_robust_losses_find_the_middle(loss, name):
    rng, (draw, middle) = np.random.default_rng(0), NOISES[name]
    X = rng.normal(size=(3000, 3))
    truth = 50 + 8 * X[:, 0] + 5 * np.sin(2 * X[:, 1]) + 2 * X[:, 0] * X[:, 2]
    y = truth + draw(rng, 3000)
    model = BasisRegressor(loss=loss, effort="fast").fit(X[:1500], y[:1500])
    assert np.abs(model.predict(X[1500:]) - truth[1500:] - middle).mean() < 0.6
    low, high = model.predict_interval(X[1500:], 0.5)
    assert 0.44 < np.mean((low <= y[1500:]) & (y[1500:] <= high)) < 0.57


def test_the_absolute_error_gives_the_median_of_a_skewed_y():
    rng = np.random.default_rng(0)
    X = rng.uniform(size=(6000, 2))
    y = np.exp(2 * X[:, 0] + rng.normal(size=6000))
    model = BasisRegressor(loss="absolute_error", effort="fast").fit(X[:3000], y[:3000])
    for half in (X[3000:, 0] < 0.5, X[3000:, 0] >= 0.5):
        assert np.mean((y[3000:] < model.predict(X[3000:]))[half]) == pytest.approx(0.5, abs=0.04)
