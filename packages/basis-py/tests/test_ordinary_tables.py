"""Tables that users really bring, with structure or dirt that a fit must not get silently wrong.

Errors are root mean squares against the truth without its noise.
"""

import numpy as np
import pytest

from wlearn_basis import BasisClassifier, BasisRegressor

seeds = pytest.mark.parametrize("seed", range(3))


def error(predicted, truth):
    return np.sqrt(np.mean((predicted - truth) ** 2))


def text(codes):
    return [f"level {code}" for code in codes]


def rows_of(columns, rows):
    return {name: values[rows] for name, values in columns.items()}


def notes(model):
    return {note["kind"]: note for note in model.report()["notes"]}


def interval(model, X):
    return np.asarray(model.predict_interval(X, 0.9))


def coverage(model, X, y):
    low, high = interval(model, X)
    return np.mean((low <= y) & (y <= high))


@seeds
def test_each_level_has_its_own_slope(seed):
    random = np.random.default_rng(seed)
    a, x = random.integers(0, 10, 6000), random.normal(size=6000)
    truth = random.normal(size=10)[a] * x
    X, y = {"a": text(a), "x": x}, truth + 0.3 * random.normal(size=6000)
    model = BasisRegressor().fit(rows_of(X, slice(5000)), y[:5000])
    assert error(model.predict(rows_of(X, slice(5000, None))), truth[5000:]) < 0.1


@seeds
def test_the_parity_of_two_codes_is_learnt(seed):
    a, b = np.random.default_rng(seed).integers(0, 8, (2, 2000))
    X, y = {"a": text(a), "b": text(b)}, (a + b) % 2
    assert (BasisClassifier().fit(X, y).predict(X) == y).all()


@seeds
def test_a_table_of_effects_is_learnt(seed):
    random = np.random.default_rng(seed)
    a, b = random.integers(0, 12, (2, 2000))
    X, truth = {"a": text(a), "b": text(b)}, random.normal(size=(12, 12))[a, b]
    model = BasisRegressor().fit(X, truth + 0.3 * random.normal(size=2000))
    assert error(model.predict(X), truth) < 0.1


@seeds
@pytest.mark.slow
def test_a_lookup_is_learnt_beside_a_copy_of_its_key(seed):
    random = np.random.default_rng(seed)
    x = random.integers(0, 100, 2000)
    X, y = np.column_stack([x, 3 * x]), random.integers(0, 3, 100)[x]
    assert np.mean(BasisClassifier().fit(X, y).predict(X) == y) > 0.99


@pytest.mark.parametrize("loss", ["auto", "poisson"])
@pytest.mark.parametrize("effort", ["fast", "balanced"])
@seeds
def test_predictions_of_rare_counts_add_up_to_them(seed, effort, loss):
    random = np.random.default_rng(seed)
    X = random.normal(size=(3000, 4))
    y = random.poisson(np.exp(X[:, 0] + X[:, 1] * X[:, 2] / 3 - 2) * random.gamma(1, size=3000))
    model = BasisRegressor(effort=effort, loss=loss).fit(X, y)
    assert model.predict(X).sum() == pytest.approx(y.sum(), rel=0.01)


def smooth_table(seed, rows=2000):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, 5))
    truth = 50 + 8 * X[:, 0] + 5 * np.sin(2 * X[:, 1]) + 4 * X[:, 2] * X[:, 3]
    return X, truth + 2 * random.normal(size=rows), truth


@pytest.mark.parametrize(("factor", "count"), [(100, 1), (-30, 3)])
@seeds
def test_a_slipped_decimal_point_does_not_move_the_model(seed, factor, count):
    X, y, truth = smooth_table(seed)
    clean = BasisRegressor().fit(X[:1000], y[:1000])
    y[:count] *= factor
    model = BasisRegressor().fit(X[:1000], y[:1000])
    assert error(model.predict(X[1000:]), truth[1000:]) < 1.4 * error(
        clean.predict(X[1000:]), truth[1000:]
    )
    widths = [np.diff(interval(each, X[1000:]), axis=0).mean() for each in (model, clean)]
    assert widths[0] < 1.15 * widths[1]
    assert notes(model)["stray_targets"]["count"] == count
    assert not notes(clean)


def test_a_given_loss_fits_every_row():
    X, y, _ = smooth_table(0, 1000)
    y[0] *= 100
    model = BasisRegressor(loss="squared_error", effort="fast").fit(X, y)
    assert "stray_targets" not in notes(model)
    assert model.predict(X).mean() == pytest.approx(y.mean(), rel=0.02)


@pytest.mark.parametrize("seed", range(8))
def test_a_real_long_tail_keeps_its_total(seed):
    random = np.random.default_rng(seed)
    X = random.normal(size=(1000, 3))
    y = np.exp(X[:, 0] + 1.5 * random.normal(size=1000))
    model = BasisRegressor(effort="fast").fit(X, y)
    assert "stray_targets" not in notes(model)
    assert model.predict(X).sum() == pytest.approx(y.sum(), rel=0.03)


def test_a_far_target_that_its_inputs_explain_is_kept():
    random = np.random.default_rng(0)
    X = random.normal(size=(500, 2))
    X[0, 0] = 300
    assert not notes(BasisRegressor(effort="fast").fit(X, 2 * X[:, 0] + random.normal(size=500)))


@pytest.mark.parametrize("wild", [-999, 45000])
@seeds
def test_a_wild_input_gets_a_plausible_value_and_a_wide_interval(seed, wild):
    X, y, _ = smooth_table(seed, 1000)
    model = BasisRegressor(effort="fast").fit(X, y)
    rows = np.zeros((2, 5))
    rows[1, 0] = wild
    assert y.min() - 20 < model.predict(rows)[1] < y.max() + 20
    usual, far = np.diff(interval(model, rows), axis=0)[0]
    assert far > 5 * usual


@seeds
def test_a_real_trend_goes_on(seed):
    random = np.random.default_rng(seed)
    X = np.column_stack([random.uniform(size=1000), random.lognormal(0, 1.5, 1000)])
    model = BasisRegressor().fit(X, X @ [3, 0.5] + 0.1 * random.normal(size=1000))
    rows = np.array([[4, 1], [-2, 1], [0.5, 10 * X[:, 1].max()]])
    assert model.predict(rows) == pytest.approx(rows @ [3, 0.5], rel=0.05)


@seeds
def test_predictions_stay_within_piles_at_both_ends(seed):
    random = np.random.default_rng(seed)
    X = random.normal(size=(1000, 2))
    y = 5 + random.binomial(20, 1 / (1 + np.exp(-X @ [2.5, 1.5]))) / 20
    model = BasisRegressor().fit(X, y)
    rows = 3 * random.normal(size=(500, 2))
    for each in model, BasisRegressor.load(model.save()):
        values = np.vstack([each.predict(rows), interval(each, rows)])
        assert (values.min(), values.max()) == (5, 6)


def test_a_law_over_a_few_values_has_no_pile():
    x = np.repeat(np.arange(10.0), 30)[:, None]
    assert BasisRegressor().fit(x, 1 + 2 * x[:, 0]).predict([[12]]) == pytest.approx(25, rel=0.02)


@seeds
def test_intervals_cover_with_as_many_columns_as_rows(seed):
    random = np.random.default_rng(seed)
    X = random.normal(size=(1200, 200))
    y = X @ random.normal(size=200) / np.sqrt(200) + 0.1 * random.normal(size=1200)
    assert coverage(BasisRegressor().fit(X[:200], y[:200]), X[200:], y[200:]) >= 0.8


@pytest.mark.parametrize("whole", [False, True])
@seeds
def test_the_row_id_of_a_sorted_table_is_left_out(seed, whole):
    random = np.random.default_rng(seed)
    age = np.r_[np.sort(random.uniform(20, 80, 1000)), random.uniform(20, 80, 1000)]
    age, x = age.round() if whole else age, random.normal(size=2000)
    truth = 50 - 3 * ((age - 50) / 10) ** 2 + 2 * x
    X, y = {"id": np.arange(2000), "age": age, "x": x}, truth + random.normal(size=2000)
    model = BasisRegressor().fit(rows_of(X, slice(1000)), y[:1000])
    new = rows_of(X, slice(1000, None))
    without = BasisRegressor().fit(np.c_[age, x][:1000], y[:1000]).predict(np.c_[age, x][1000:])
    assert error(model.predict(new), truth[1000:]) < 1.1 * error(without, truth[1000:]) < 0.25
    assert coverage(model, new, y[1000:]) > 0.85
    assert notes(model)["row_id"]["column"] == "id"


@pytest.mark.parametrize("labels", [False, True])
@seeds
def test_the_row_id_of_a_table_that_is_sorted_by_y_is_left_out(seed, labels):
    random = np.random.default_rng(seed)
    x = random.normal(size=(600, 2))
    y = x[:, 0] + random.normal(0, 0.3, 600)
    y = np.digitize(y, [-0.5, 0.5]) if labels else y
    order = np.r_[np.argsort(y[:300], kind="stable"), 300:600]
    X, y = np.c_[np.arange(600), x[order]], y[order]
    model = (BasisClassifier if labels else BasisRegressor)(effort="fast").fit(X[:300], y[:300])
    assert model.score(X[300:], y[300:]) > 0.75
    assert notes(model).keys() == {"row_id"}


def test_a_running_total_keeps_its_count():
    random = np.random.default_rng(0)
    X, y = np.c_[np.arange(330), random.normal(size=330)], random.poisson(9, 330).cumsum()
    model = BasisRegressor(effort="fast").fit(X[:300], y[:300])
    assert error(model.predict(X[300:]), y[300:]) < 50


@seeds
def test_a_count_of_days_is_kept_beside_the_year(seed):
    t = np.arange(1300)
    X, y = {"t": t, "year": t // 365}, 0.02 * t + np.random.default_rng(seed).normal(size=1300)
    model = BasisRegressor().fit(rows_of(X, slice(1200)), y[:1200])
    assert error(model.predict(rows_of(X, slice(1200, None))), 0.02 * t[1200:]) < 0.5


@seeds
def test_the_last_of_many_outputs_has_its_period(seed):
    random = np.random.default_rng(seed)
    t = np.arange(1200.0)[:, None]
    truth = np.zeros((1200, 12))
    truth[:, -1:] = 3 * np.sin(2 * np.pi * t / 11.3)
    model = BasisRegressor().fit(t[:1000], truth[:1000] + 0.3 * random.normal(size=(1000, 12)))
    assert error(model.predict(t[1000:])[:, -1], truth[1000:, -1]) < 0.1


@seeds
def test_one_huge_weight_does_not_silence_the_other_rows(seed):
    X, y, truth = smooth_table(seed, 3000)
    weights = np.r_[1e5, np.ones(1999)]
    model = BasisRegressor().fit(X[:2000], y[:2000], sample_weight=weights)
    assert error(model.predict(X[2000:]), truth[2000:]) < 1


@seeds
def test_one_far_row_makes_no_trend(seed):
    random = np.random.default_rng(seed)
    X, y = random.lognormal(size=(200, 2)), random.normal(size=200)
    X[0, 0], y[0] = 60, 10
    assert BasisRegressor().fit(X, y).predict([[150, 1]])[0] < 12


@seeds
def test_large_factors_that_never_met_do_not_explode(seed):
    random = np.random.default_rng(seed)
    X = np.eye(5)[random.integers(0, 5, 600), :4] * random.uniform(0, 1, (600, 1))
    y = random.poisson(np.exp(3 + 3 * X.sum(axis=1)))
    model = BasisRegressor(effort="fast").fit(X, y)
    assert model.report()["link"] == "log"
    assert y.max() / 2 < model.predict([[1, 1, 1, 1]])[0] <= 1.5 * y.max()


@pytest.mark.parametrize("seed", range(4))
def test_lognormal_amounts_are_not_decided_by_their_largest(seed):
    random = np.random.default_rng(seed)
    X = random.normal(size=(3000, 3))
    y = np.exp(X[:, 0] + 1.5 * random.normal(size=3000))
    model = BasisRegressor(effort="fast").fit(X[:1000], y[:1000])
    assert model.resolved_params_["loss"] == "tweedie"
    assert np.abs(np.log(model.predict(X[1000:])) - X[1000:, 0] - 1.5**2 / 2).mean() < 0.25


@pytest.mark.parametrize("seed", range(4))
def test_a_long_tail_that_is_all_signal_is_not_fitted_as_noisy_amounts(seed):
    random = np.random.default_rng(seed)
    X = random.uniform(size=(2400, 4))
    a, b, c, d = X.T
    truth = np.exp(
        5 * a**1.3 + 0.5 * b + 0.4 * a * np.sin(4 * c) + (1 - a) ** 2 * np.sin(9 * b * d)
    )
    y = truth + 0.05 * np.sqrt(truth) * random.normal(size=2400)
    auto, tweedie = (
        error(BasisRegressor(loss=loss).fit(X[:400], y[:400]).predict(X[400:]), truth[400:])
        for loss in ("auto", "tweedie")
    )
    assert auto < 0.9 * tweedie


@seeds
def test_an_idle_row_id_does_not_reach_new_rows(seed):
    X, y, _ = smooth_table(seed, 600)
    model = BasisRegressor(effort="fast").fit(np.c_[X, np.arange(600)], y)
    early, late = (model.predict(np.c_[X, np.full(600, at)]) for at in (300, 5000))
    assert np.ptp(late - early) < 1e-9


@seeds
def test_a_skewed_target_far_from_zero_is_fitted_as_near_it(seed):
    random = np.random.default_rng(seed)
    X = random.normal(size=(600, 3))
    y = np.exp(X[:, 0]) + random.normal(0, 0.1, 600)
    assert error(BasisRegressor(effort="fast").fit(X, 1e9 + y).predict(X) - 1e9, y) < 0.3
