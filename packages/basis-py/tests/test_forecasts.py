"""Tables with a date, scored beyond the training times."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from dateutil.easter import easter

from wlearn_basis import BasisClassifier, BasisRegressor

SEEDS = [0, 1, 2]


def days(count, start="2022-01-01"):
    dates = pd.date_range(start, periods=count)
    return pd.DataFrame({"date": dates}), dates, np.arange(count)


def noise(seed, size, count):
    return np.random.default_rng(seed).normal(0, size, count)


def fitted(X, y, count, **params):
    return BasisRegressor(effort="fast", **params).fit(X[:count], np.asarray(y)[:count])


def rmse(predicted, truth):
    return np.sqrt(np.mean((predicted - np.asarray(truth)) ** 2))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("step", "season"), [(670, 0), (365, 0), (670, 15), (500, 15)])
def test_a_step_stays_and_is_not_repeated(seed, step, season):
    X, dates, t = days(730 + 400)
    truth = 100 + 50 * (t >= step) - 10 * (dates.day_of_week >= 5) + season * np.sin(t / 58.13)
    y = truth + noise(seed, 4, len(t))
    model = fitted(X, y, 730)
    assert rmse(model.predict(X[730:790]), truth[730:790]) < 4
    assert rmse(model.predict(X[730:]), truth[730:]) < 8
    low, high = model.predict_interval(X[730:790], 0.9)
    assert np.mean((low <= y[730:790]) & (y[730:790] <= high)) > 0.75
    assert np.mean(high - low) < 30


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("shops", [1, 6])
def test_a_closed_shop_sells_nothing(seed, shops):
    _, dates, t = days(760)
    X = pd.DataFrame({"date": dates.repeat(shops), "shop": np.tile(np.arange(shops) + 101, 760)})
    closed = (X.shop == 101) & (t.repeat(shops) >= 500)
    y = np.where(closed, 0, np.random.default_rng(seed).poisson(100, len(X)))
    predicted = fitted(X, y, 700 * shops).predict(X[700 * shops :])
    np.testing.assert_allclose(predicted, 100 * ~closed[700 * shops :], rtol=0.05, atol=0.5)


SPECIAL_DAYS = {
    "first": lambda d: d.day == 1,
    "fifteenth": lambda d: d.day == 15,
    "last": lambda d: d.is_month_end,
    "thanksgiving": lambda d: (
        (d.month == 11) & (d.day_of_week == 3) & (d.day >= 22) & (d.day <= 28)
    ),
    "last monday of may": lambda d: (d.month == 5) & (d.day_of_week == 0) & (d.day >= 25),
    "good friday": lambda d: np.array([(easter(x.year) - x.date()).days == 2 for x in d]),
    "ascension": lambda d: np.array([(x.date() - easter(x.year)).days == 39 for x in d]),
    "fourth of july": lambda d: (d.month == 7) & (d.day == 4),
}


@pytest.mark.parametrize("name", SPECIAL_DAYS)
def test_special_days_are_learnt_from_three_years(name):
    X, dates, t = days(365 * 9, "2020-01-01")
    special = np.asarray(SPECIAL_DAYS[name](dates))
    y = 100 + 40 * special - 10 * (dates.day_of_week >= 5) + noise(len(name), 5, len(t))
    lift = fitted(X, y, 1096).predict(X[1096:]) - (100 - 10 * (dates.day_of_week >= 5))[1096:]
    ordinary = lift[~special[1096:]]
    assert np.min(lift[special[1096:]]) - np.median(ordinary) > (35 if special.sum() > 9 else 28)
    assert np.ptp(ordinary) < 15


@pytest.mark.parametrize("seed", SEEDS)
def test_seasons_grow_with_the_level(seed):
    X, dates, t = days(1095 + 180)
    weekly = np.array([1, 0.9, 0.9, 1, 1.1, 1.3, 0.8])[dates.day_of_week]
    truth = (50 + 0.2 * t) * weekly * (1 + 0.3 * np.sin(2 * np.pi * t / 365.25))
    model = fitted(X, truth * (1 + noise(seed, 0.05, len(t))), 1095)
    assert rmse(model.predict(X[1095:]), truth[1095:]) < 0.04 * truth[1095:].mean()


@cache
def panel():
    """Monthly series of very different sizes, each with a random walk and a season of its own."""
    rng = np.random.default_rng(0)
    months = pd.date_range("2010-01-01", periods=120, freq="MS")
    parts = []
    for region, size in zip("abcd", [1, 3, 10, 30], strict=True):
        for product, share in zip("uvwxy", [1, 2, 4, 8, 16], strict=True):
            drift = np.cumsum(rng.normal(0.003, 0.015, 120)) + rng.normal(0, 0.03, 120)
            y = size * share * np.exp(drift + rng.normal(0, 0.2, 12)[months.month - 1])
            parts.append(pd.DataFrame({"month": months, "region": region, "item": product, "y": y}))
    table = pd.concat(parts, ignore_index=True)
    table = table.assign(weather=rng.integers(0, 5, len(table))).set_index(
        table.region + table.item
    )
    ended = (table.index == "bv") & (table.month >= "2013")
    past = table[(table.month < "2018") & (table.index != "cw") & ~ended]
    model = BasisRegressor(effort="fast").fit(past.drop(columns="y"), past.y)
    return model, past, table[table.month >= "2018"]


def test_a_panel_beats_the_same_month_of_the_last_year():
    model, past, future = panel()
    future = future.drop(["bv", "cw"])
    last = past[past.month >= "2017"].drop("bv", errors="ignore").y.to_numpy().reshape(-1, 12)
    errors = np.log(model.predict(future) / future.y)
    assert rmse(errors, 0) < 0.95 * rmse(np.log(np.tile(last, 2).ravel()), np.log(future.y))


def test_nothing_jumps_where_training_ends():
    model, past, _ = panel()
    last = past[past.month == past.month.max()]
    after = last.assign(month=last.month + pd.Timedelta(days=1))
    np.testing.assert_allclose(model.predict(after), model.predict(last), rtol=0.03)


def test_intervals_scale_with_their_series_and_widen_with_time():
    model, _, future = panel()
    low, high = model.predict_interval(future, 0.9)
    widths = pd.Series((high - low) / model.predict(future), future.index)
    known = ~future.index.isin(["bv", "cw"])
    assert 0.8 < np.mean(((low <= future.y) & (future.y <= high))[known]) < 0.98
    by_series = widths[known].groupby(level=0).mean()
    assert by_series.max() < 3 * by_series.min()
    by_month = widths[known].groupby(future.month[known].to_numpy()).mean()
    assert by_month.iloc[-1] > 1.3 * by_month.iloc[0]
    assert widths["bv"].mean() > 1.3 * by_series.mean()
    assert widths["cw"].mean() > 3 * by_series.mean()


@pytest.mark.parametrize("name", ["bv", "cw"])
def test_an_ended_or_new_series_gets_a_sensible_level(name):
    model, _, future = panel()
    assert 0.5 < model.predict(future.loc[name]).mean() / future.y[name].mean() < 2


def test_a_forecast_explains_itself_and_survives_its_file():
    model, _, future = panel()
    rows = future.drop(columns="y")[::7]
    explained = model.explain(rows)
    np.testing.assert_allclose(
        explained.values.sum(axis=1) + explained.base_values, np.log(model.predict(rows))
    )
    loaded = BasisRegressor.load(model.save())
    assert loaded.save() == model.save()
    np.testing.assert_array_equal(loaded.predict(rows), model.predict(rows))
    np.testing.assert_array_equal(loaded.predict_interval(rows), model.predict_interval(rows))
    np.testing.assert_allclose(
        [model.predict(rows[i : i + 1])[0] for i in (0, 9)], model.predict(rows)[[0, 9]]
    )


@pytest.mark.parametrize("loss", ["squared_error", "poisson", "gamma"])
def test_other_columns_keep_their_effect_beyond_training(loss):
    X, _, t = days(600)
    X["price"] = np.random.default_rng(0).uniform(1, 2, 600)
    truth = (80 + 0.05 * t) * (3 - X.price)
    model = fitted(X, truth + noise(0, 3, 600), 500, loss=loss, monotonic={"price": -1})
    assert rmse(model.predict(X[500:]), truth[500:]) < 5
    sweep = X[-1:].loc[[599] * 50].assign(price=np.linspace(0.5, 2.5, 50))
    assert np.all(np.diff(model.predict(sweep)) <= 0)


def test_a_classifier_learns_special_days():
    _, dates, _ = days(900)
    X = pd.DataFrame({"date": dates.repeat(4)})
    y = np.random.default_rng(0).random(3600) < np.where(X.date.dt.is_month_end, 0.9, 0.2)
    chances = BasisClassifier(effort="fast").fit(X[:2920], y[:2920]).predict_proba(X[2920:])[:, 1]
    assert chances[X.date[2920:].dt.is_month_end].min() > 0.6


def test_the_report_names_the_time_and_the_series():
    report = panel()[0].report()
    assert (report["time"], sorted(report["series"])) == ("month", ["item", "region"])


def test_time_names_the_column_or_turns_forecasting_off():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"year": np.arange(2000, 2016).repeat(5), "firm": list("abcde") * 16})
    truth = 50 + (X.year - 2000) * np.tile([3, -2, 0, 1, 2], 16)
    model = fitted(X, truth + rng.normal(0, 0.3, 80), 70, time="year")
    assert BasisRegressor.load(model.save()).get_params()["time"] == "year"
    assert rmse(model.predict(X[70:]), truth[70:]) < 1.5
    X, _, t = days(200)
    assert fitted(X, t + noise(0, 1, 200), 200, time=False).report()["time"] is None


def test_a_late_step_is_followed_but_a_last_spike_is_not():
    X, _, t = days(790)
    for truth, spike in ((100 + 50 * (t >= 715), 0), (100 + 0 * t, 80)):
        y = truth + noise(0, 4, 790) + spike * (t >= 727)
        assert rmse(fitted(X, y, 730).predict(X[730:]), truth[730:]) < 5


def test_lines_cross_zero_and_growth_compounds():
    X, _, t = days(700)
    line, growth = 200 - 0.5 * t, 10 * np.exp(t / 200)
    assert rmse(fitted(X, line + noise(0, 2, 700), 300).predict(X[300:500]), line[300:500]) < 3
    model = fitted(X, growth * (1 + noise(0, 0.02, 700)), 600)
    np.testing.assert_allclose(model.predict(X[600:]), growth[600:], rtol=0.12)


@pytest.mark.parametrize("factor", [0, 4])
def test_an_extreme_holiday_is_no_stray_but_one_wild_day_is(factor):
    X, dates, t = days(4 * 365)
    christmas = (dates.month == 12) & (dates.day == 25)
    y = np.where(christmas, 100 * factor, 100) + noise(0, 3, len(t))
    y[500] = 9999
    model = fitted(X, y, 1100)
    assert [note["count"] for note in model.report()["notes"]] == [1]
    assert model.predict(X[christmas][-1:]) == pytest.approx(100 * factor, abs=25)


def test_rows_without_a_date_do_not_bend_the_level():
    X, _, t = days(790)
    gapped = X.mask(np.random.default_rng(0).random((790, 1)) < 0.1)
    model = fitted(gapped, 50 + 0.1 * t + noise(0, 1, 790), 700)
    assert rmse(model.predict(X[700:]), 50 + 0.1 * t[700:]) < 1


@pytest.mark.parametrize("seed", SEEDS)
def test_a_rare_label_has_no_holidays_by_chance(seed):
    random = np.random.default_rng(seed)
    _, dates, _ = days(730)
    X = pd.DataFrame({"date": random.choice(dates, 1500), "x": random.normal(size=1500)})
    y = random.random(1500) < 1 / (1 + np.exp(2 - X.x))
    model = BasisClassifier(effort="fast").fit(X, y)
    chances = model.predict_proba(pd.DataFrame({"date": dates, "x": 0.0}))[:, 1]
    assert chances.max() < 0.3  # the truth is 0.12 on every day


def orders(seed, mean_of):
    random = np.random.default_rng(seed)
    ordered = pd.Timestamp("2022-01-01") + pd.to_timedelta(np.arange(2400) // 3, "D")
    waited = random.integers(15, size=2400)
    X = pd.DataFrame({"ordered": ordered, "delivered": ordered + pd.to_timedelta(waited, "D")})
    truth = mean_of(waited) * (1 + np.arange(2400) / 5000)
    return X, truth * random.gamma(10, 0.1, 2400), truth


@pytest.mark.parametrize(
    "mean_of", [lambda days: np.exp(days / 4), lambda days: 20 - (days > 9) * 9]
)
@pytest.mark.parametrize("seed", SEEDS)
def test_the_time_between_two_dates_keeps_its_effect(seed, mean_of):
    X, y, truth = orders(seed, mean_of)
    assert rmse(fitted(X, y, 2100).predict(X[2100:]) / truth[2100:], 1) < 0.12


def test_a_number_that_cancels_the_time_does_not_wreck_the_level():
    X, y, truth = orders(0, lambda days: np.exp(days / 4))
    X["delivered"] = (X.delivered - X.ordered[0]).dt.days
    predicted = fitted(X, y, 2100).predict(X[2100:])
    assert predicted.mean() == pytest.approx(truth[2100:].mean(), rel=0.3)
