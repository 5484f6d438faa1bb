"""Data and names that could lead a symbolic model to a wrong or a ruinous answer."""

import numpy as np
import pandas as pd
import pytest

from wlearn_basis.errors import ValidationError
from wlearn_basis.sym import SymbolicClassifier, SymbolicRegressor

X, FRESH = np.random.default_rng(0).uniform(1, 5, (2, 150, 3))
NOISE = np.random.default_rng(1).normal(size=len(X))
QUICK = {
    "tree": {"generations": 3, "population": 48, "n_jobs": 1},
    "family": {"strategy": "family", "generations": 8, "population": 48, "n_jobs": 1},
}


def law(x):
    return x[:, 0] * x[:, 1] + 2 * x[:, 2]


def wave(x):
    return 1.5 * x[:, 0] * x[:, 1] + np.sin(2.3 * x[:, 2] + 0.4)


def signed_rows(seed, rows, formula, noise):
    """Columns of both signs, their targets, and many fresh rows."""
    rng = np.random.default_rng(seed)
    x = rng.uniform(-2, 2, (rows, 5))
    return x, formula(x) + noise * rng.normal(size=rows), rng.uniform(-2, 2, (20000, 5))


def divisions(model):
    return [
        (term["featureA"], term["featureB"])
        for term in model.formula()["terms"]
        if term["op"] == "div"
    ]


def test_a_default_family_takes_no_pole_for_a_negligible_gain():
    x, y, fresh = signed_rows(0, 500, wave, 0.1)
    model = SymbolicRegressor(strategy="family", n_jobs=1).fit(x, y)
    assert model.score(fresh, wave(fresh)) > 0.999
    assert model.formula()["objective"] == min(entry["objective"] for entry in model.frontier())


@pytest.mark.parametrize("hierarchical", [False, True])
def test_a_family_on_few_noisy_rows_holds_on_fresh_ones(hierarchical):
    for seed in range(6):
        x, y, fresh = signed_rows(seed, 80, wave, 0.3)
        model = SymbolicRegressor(**QUICK["family"], hierarchical=hierarchical).fit(x, y)
        assert model.score(fresh, wave(fresh)) > 0.9


def test_a_family_classifier_takes_no_pole_for_a_negligible_gain():
    for seed in range(6):
        x, y, _ = signed_rows(seed, 150, lambda x: x[:, 0] + x[:, 1], 0.5)
        assert divisions(SymbolicClassifier(**QUICK["family"]).fit(x, y > 0)) == []


@pytest.mark.parametrize("noise", [0, 0.1])
def test_a_family_finds_real_poles(noise):
    x, y, _ = signed_rows(0, 200, lambda x: x[:, 0] / x[:, 1] + 0.1 * x[:, 2] / x[:, 3], noise)
    assert {(0, 1), (2, 3)} <= set(divisions(SymbolicRegressor(**QUICK["family"]).fit(x, y)))


@pytest.mark.parametrize(
    "strategy, unit", [("tree", 1e-19), ("tree", 1e-35), ("family", 1e-10), ("family", 1e-19)]
)
def test_small_columns_give_the_law(strategy, unit):
    model = SymbolicRegressor(**QUICK[strategy]).fit(unit * X, law(X))
    assert model.score(unit * FRESH, law(FRESH)) > 1 - 1e-9


@pytest.mark.parametrize(
    "kind, y", [(SymbolicRegressor, law(X)), (SymbolicClassifier, law(X) > 15)]
)
def test_a_family_names_faint_columns_that_matter(kind, y):
    for unit in [1e-36, 1e-100, 1e-320]:
        with pytest.raises(ValidationError, match="column 0 of X varies by only"):
            kind(**QUICK["family"]).fit(unit * X, y)
    with pytest.raises(ValidationError, match="column 1 of X varies by only"):
        kind(**QUICK["family"]).fit(X * [1, 1e-100, 1], y)


@pytest.mark.parametrize("strategy", QUICK)
def test_an_irrelevant_faint_column_blocks_no_fit(strategy):
    y = X[:, 0] * X[:, 2]
    model = SymbolicRegressor(**QUICK[strategy]).fit(X * [1, 1e-100, 1], y + 0.1 * NOISE)
    assert model.score(X * [1, 1e-100, 1], y) > 0.999


@pytest.mark.parametrize(
    "units, y, message",
    [
        ([1, 1e-8, 1], X[:, 0] / X[:, 1] + 0.1 * NOISE, "column 1 of X .* divisors"),
        ([1e-25, 1e-25, 1], law(X), "column 0 of X .* coefficients"),
        ([1, 1, 1e-30], 1e12 * law(X), "column 2 of X .* coefficients"),
    ],
)
def test_a_family_names_a_column_whose_unit_hides_the_law(units, y, message):
    with pytest.raises(ValidationError, match=message):
        SymbolicRegressor(**QUICK["family"]).fit(X * units, y)


@pytest.mark.parametrize("loss", ["mae", "huber"])
@pytest.mark.parametrize(
    "size, count, noise, held_out", [(5e6, 1, 0, 0), (-1e12, 1, 0.3, 0), (5e6, 15, 0.3, 0.3)]
)
def test_a_robust_loss_ignores_gross_outliers(loss, size, count, noise, held_out):
    y = law(X) + noise * NOISE
    y[:count] = size
    model = SymbolicRegressor(**QUICK["tree"], loss=loss, validation_fraction=held_out).fit(X, y)
    assert model.score(FRESH, law(FRESH)) > 0.998
    if loss == "mae" and not held_out:
        assert model.formula()["validLoss"] == pytest.approx(np.abs(model.predict(X) - y).mean())


def test_a_long_tail_is_not_taken_for_outliers():
    y = (X[:, 0] / X[:, 1]) ** 6
    model = SymbolicRegressor(**QUICK["tree"], loss="mae").fit(X, y)
    assert model.predict(X) == pytest.approx(y, rel=1e-6)


@pytest.mark.parametrize("strategy", QUICK)
def test_names_cannot_blow_up_the_text(strategy):
    def fitted(length):
        frame = pd.DataFrame({"m" * length: X[:, 0]})
        return SymbolicRegressor(**QUICK[strategy]).fit(frame, (X[:, 0] / 3) ** 12)

    assert "m" * 1000 in fitted(1000).frontier()[-1]["text"]
    model = fitted(1_500_000)
    with pytest.raises(ValidationError, match="16 MiB on column names"):
        model.frontier()
    if strategy == "tree":
        assert len(model.formula()["nodes"]) < 20
        with pytest.raises(ValidationError, match="16 MiB on column names"):
            model.formula("text")
