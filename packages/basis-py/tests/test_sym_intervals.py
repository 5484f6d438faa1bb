"""A formula's intervals, from its noise and its constants' uncertainty."""

import numpy as np
import pytest
import wlearn
from classic_tables import PUROMYCIN
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sym_samples import fitted, golden, rewritten
from wlearn.prediction import validate_prediction

from wlearn_basis.errors import ValidationError
from wlearn_basis.sym import SymbolicRegressor

RNG = np.random.default_rng(0)
X = 10 ** RNG.uniform(0, 3, (20_000, 1))
LAW, NOISE = 2 * X[:, 0], RNG.normal(size=len(X))


@pytest.mark.parametrize("rows", [3, 4, 5, 12])
def test_least_squares_gives_the_textbook_interval(rows):
    table = PUROMYCIN.iloc[np.linspace(0, 11, rows).astype(int)]
    model = SymbolicRegressor(template="v*conc/(k + conc)", loss="mse").fit(table, table.rate)
    (v, _), (k, _) = model.constants().values()

    def slopes(conc):
        return np.c_[conc / (k + conc), -v * conc / (k + conc) ** 2]

    new, coverages = np.array([0.001, 0.3, 50]), np.array([0.5, 0.9, 0.999])
    variance = np.sum((model.predict(table) - table.rate) ** 2) / (rows - 2)
    inverse = np.linalg.inv(slopes(table.conc).T @ slopes(table.conc))
    deviation = np.sqrt(variance * (1 + np.sum(slopes(new) @ inverse * slopes(new), 1)))
    half = np.outer(deviation, stats.t.ppf((1 + coverages) / 2, rows - 2))
    result = model.predict_interval({"conc": new, "rate": [None] * 3}, coverages)
    validate_prediction(result)
    centre = (v * new / (k + new))[:, None]
    assert_allclose(tuple(result), [centre - half, centre + half], 1e-9)


@pytest.mark.parametrize(
    "y, given",
    [
        (LAW + 5 * NOISE, {}),
        (LAW * (1 + 0.05 * NOISE), {}),
        (LAW * RNG.gamma(3, 1 / 3, len(X)), {}),
        (RNG.poisson(10 * LAW) / 10, {}),
        (LAW * (1 + 0.05 * NOISE), {"sample_weight": LAW[:1500] ** -2}),
        (1e-200 * LAW * (1 + 0.05 * NOISE), {}),
    ],
    ids=["absolute", "relative", "skewed", "counts", "stated by weights", "tiny"],
)
def test_small_and_large_rows_are_both_covered(y, given):
    model = SymbolicRegressor(template="a*x0").fit(X[:1500], y[:1500], **given)
    lower, upper = model.predict_interval(X)
    for part in (X[:, 0] < 10, X[:, 0] > 100):
        assert np.mean(((lower <= y) & (y <= upper))[part]) == pytest.approx(0.9, abs=0.025)


def test_a_robust_loss_bounds_the_ordinary_rows():
    y = LAW + NOISE + 1e4 * (np.arange(len(X)) % 50 == 0)
    model = SymbolicRegressor(template="a*x0", loss="mae").fit(X[:1000], y[:1000])
    lower, upper = model.predict_interval(X[:5])
    assert_allclose(upper - lower, 2 * stats.norm.ppf(0.95), 0.15)


def test_constants_that_cannot_be_told_apart_still_bound_the_value():
    plain = SymbolicRegressor(template="a*x0").fit(X[:200], (LAW + NOISE)[:200])
    with pytest.warns(UserWarning, match="do not determine"):
        twice = SymbolicRegressor(template="a*b*x0").fit(X[:200], (LAW + NOISE)[:200])
    widths = [np.diff(tuple(each.predict_interval([[1e4]])), axis=0) for each in (plain, twice)]
    assert_allclose(*widths, 0.01)


def test_each_entry_of_the_frontier_keeps_its_own_in_a_file():
    y = (LAW + 30 * NOISE)[:100]
    model = SymbolicRegressor(generations=2, loss="mse").fit(X[:100], y)
    loaded = wlearn.load(model.save())
    assert_array_equal(
        loaded.predict_interval(X[:9]).interval, model.predict_interval(X[:9]).interval
    )
    lower, upper = wlearn.load(loaded.select(0).save()).predict_interval(X[:1])
    half = stats.t.ppf(0.95, 99) * y.std(ddof=1) * np.sqrt(1.01)
    assert_allclose([lower[0], upper[0]], [y.mean() - half, y.mean() + half], 1e-5)


def test_a_refinement_measures_the_noise_again():
    model = SymbolicRegressor(template="a*x0", loss="mse").fit(X[:50], (LAW + NOISE)[:50])
    y = (1.01 * LAW + 3 * NOISE)[:50]
    assert model.refine_polygrad(X[:50], y, lr=0.5, epochs=30)["committed"]
    refitted = SymbolicRegressor(template="a*x0", loss="mse").fit(X[:50], y)
    ours, theirs = (each.predict_interval(X[:5]).interval for each in (model, refitted))
    assert_allclose(ours, theirs, atol=0.2)


@pytest.mark.parametrize("coverage", [0, 1, [], [0.9, 0.5], "0.9", np.nan])
def test_a_bad_coverage_is_refused(coverage):
    with pytest.raises(ValidationError, match="coverage must be"):
        fitted()[0].predict_interval(np.ones((1, 3)), coverage)


def test_a_model_without_intervals_says_why():
    family, rows, _ = fitted("regressor", "family")
    assert "predictInterval" not in family.capabilities
    assert fitted()[0].capabilities["predictInterval"]
    with pytest.raises(ValidationError, match="strategy 'tree'"):
        family.predict_interval(rows)
    published = wlearn.load(golden("tree_regressor")[0])
    with pytest.raises(ValidationError, match="holds no noise"):
        published.predict_interval(np.ones((1, published.n_features)))
    root = SymbolicRegressor(template="a*sqrt(x0)").fit(X[:9], LAW[:9])
    with pytest.raises(ValidationError, match="undefined.* row 1"):
        root.predict_interval([[1], [-1]])


@pytest.mark.parametrize(
    "text",
    ["", "1 0 0 1 9 1 ", "1 0 0 1 0 1 1 ", "1 2 1 1 9 1 1 ", "1 0 0 -1 9 1 1 ", "1 0 0 1 9 1 1 1 "],
)
def test_numbers_that_do_not_suit_the_formula_are_left_unread(text):
    saved = SymbolicRegressor(template="a*x0").fit(X[:9], LAW[:9]).save()
    metadata = wlearn.validate_bundle(saved)[0]["metadata"] | {"uncertainty": [text] * 2}
    with pytest.raises(ValidationError, match="holds no noise"):
        wlearn.load(rewritten(saved, metadata=metadata)).predict_interval(X[:1])
