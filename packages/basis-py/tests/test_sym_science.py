"""Measurements as scientists have them: SI units, noise of any kind, weights and small tables."""

import numpy as np
import pandas as pd
import pytest
from classic_tables import MAMMALS, PRESSURE, PUROMYCIN, TREES
from numpy.testing import assert_allclose
from sklearn.metrics import roc_auc_score

from wlearn_basis.errors import ValidationError
from wlearn_basis.sym import SymbolicClassifier, SymbolicRegressor


def values_of(model):
    return sorted(value for value, _ in model.constants().values())


def test_gravity_in_si_units():
    sizes = np.random.default_rng(0).uniform([23, 29, 10], [25, 31, 12], (200, 3))
    X = pd.DataFrame(10**sizes, columns=["m", "M", "r"])
    model = SymbolicRegressor().fit(X, 6.674e-11 * X.m * X.M / X.r**2)
    assert model.formula("text") == "6.674e-11*m*M/r^2"


@pytest.mark.parametrize("floor", [0, 1e-3])
def test_relative_noise_leaves_the_small_rows_right(floor):
    rng = np.random.default_rng(1)
    X = 10 ** rng.uniform(-2, 2, (400, 3))
    law = X[:, 0] ** 2 * X[:, 1] / (X[:, 2] + 0.5)
    y = law + 0.01 * np.hypot(law, floor) * rng.normal(size=len(X))
    model = SymbolicRegressor(generations=5).fit(X, y)
    assert_allclose(model.predict(X), law, 0.005)
    assert len(model.constants()) <= 2


def test_absolute_noise_gives_the_squared_error():
    rng = np.random.default_rng(2)
    X = rng.uniform(1, 5, (200, 2))
    y = X[:, 0] * X[:, 1] + rng.normal(0, 0.3, 200)
    model = SymbolicRegressor(generations=3).fit(X, y)
    assert model.formula()["trainLoss"] == pytest.approx(np.mean((model.predict(X) - y) ** 2))


def test_a_weekly_cycle():
    t = np.arange(240.0)[:, None]
    wave = 10 + 3 * np.sin(2 * np.pi * t / 7 + 1)
    y = wave[:, 0] + np.random.default_rng(3).normal(0, 0.2, 240)
    model = SymbolicRegressor(generations=12).fit(t, y)
    assert_allclose(model.predict(t + 70), wave[:, 0], atol=0.15)
    assert_allclose(
        model.predict(t + 0.5), 10 + 3 * np.sin(2 * np.pi * (t[:, 0] + 0.5) / 7 + 1), 0.03
    )


def test_the_sum_of_many_columns():
    rng = np.random.default_rng(4)
    X = rng.normal(size=(300, 20))
    exact = SymbolicRegressor().fit(X, X.sum(1))
    assert exact.formula("text") == " + ".join(f"x{at}" for at in range(20))
    noisy = SymbolicRegressor(generations=3).fit(X, X.sum(1) + rng.normal(size=300))
    assert noisy.score(X, X.sum(1)) > 0.99


def test_one_positive_in_a_thousand():
    rng = np.random.default_rng(5)
    X, y = rng.normal(size=(100_000, 4)), np.arange(100_000) % 1000 == 0
    X[y, :2] += 2
    model = SymbolicClassifier(generations=3).fit(X, y)
    # The best possible AUC, that of x0 + x1, is Φ(2) = 0.9772.
    new, positive = rng.normal(size=(40_000, 4)), np.arange(40_000) % 2 == 0
    new[positive, :2] += 2
    best = roc_auc_score(positive, new[:, 0] + new[:, 1])
    assert roc_auc_score(positive, model.decision_function(new)) > max(best - 0.001, 0.975)
    assert model.predict_proba(X)[:, 1].mean() == pytest.approx(0.001, rel=0.1)


def test_a_few_rows_with_nearly_all_the_weight():
    rng = np.random.default_rng(6)
    X, heavy = rng.uniform(1, 5, (100_000, 3)), np.arange(100_000) % 3334 == 0
    law = 2 * X[:, 0] * X[:, 1]
    model = SymbolicRegressor(generations=3)
    model.fit(X, np.where(heavy, law, 3 * X[:, 2]), np.where(heavy, 1e7, 1))
    assert_allclose(model.predict(X), law, 0.01)


@pytest.mark.parametrize("seed", [1, 2])
def test_vapour_pressure_with_relative_weights(seed):
    kelvin, y = PRESSURE[["temperature"]] + 273.15, PRESSURE.pressure
    model = SymbolicRegressor(seed=seed).fit(kelvin, y, 1 / y**2)
    # Antoine's law, with three constants, leaves 0.0354. A longer formula must do far better.
    error = np.sqrt(np.mean((model.predict(kelvin) / y - 1) ** 2))
    assert error < (0.036 if len(model.constants()) <= 3 else 0.01)


def test_a_pole_among_noisy_rows_is_kept_if_the_rows_show_it():
    rng = np.random.default_rng(0)
    x = rng.uniform(1, 5, (200, 1))
    y = 2 / (x[:, 0] - 3) * (1 + 0.01 * rng.normal(size=200))
    model = SymbolicRegressor(generations=10).fit(x, y)
    assert_allclose(model.predict([[2.9], [3.1]]), [-20, 20], 0.01)


def test_brains_follow_a_power_law():
    model = SymbolicRegressor().fit(MAMMALS[["body"]], MAMMALS.brain)
    assert_allclose(values_of(model), [0.75, 11], 0.04)
    assert "body^0.7" in model.formula("text")


@pytest.mark.parametrize("seed", range(5))
def test_every_seed_finds_michaelis_menten(seed):
    model = SymbolicRegressor(seed=seed).fit(PUROMYCIN[["conc"]], PUROMYCIN.rate)
    assert values_of(model) == pytest.approx([0.06412, 212.68], rel=1e-3)


def assert_found(X, y, most_complexity):
    model = SymbolicRegressor().fit(X[:400], y[:400])
    assert_allclose(model.predict(X[400:]), y[400:], 1e-6)
    assert model.formula()["complexity"] <= most_complexity


def test_a_diode_over_forty_decades():
    rng = np.random.default_rng(10)
    current, volts, kelvin = 10 ** rng.uniform([-9, -2, 2], [-6, 0, 3], (500, 3)).T
    volts *= rng.choice([-1, 1], 500)
    assert_found(np.c_[current, volts, kelvin], current * np.expm1(11604.5 * volts / kelvin), 16)


def test_a_sum_of_many_terms_under_a_common_factor():
    rng = np.random.default_rng(11)
    charges, places = 10 ** rng.uniform(-9, -6, (500, 2)), rng.uniform(-5, 5, (500, 4))
    distance = np.hypot(*(places[:, :2] - places[:, 2:]).T)
    assert_found(np.c_[charges, places], 8.99e9 * charges.prod(1) / distance, 26)


def test_a_fast_wave_in_the_product_of_two_columns():
    X = np.random.default_rng(12).uniform([1, 100, 1], [5, 900, 9], (500, 3))
    assert_found(X, X[:, 0] * np.sin(X[:, 1] * X[:, 2] / 2) ** 2, 18)


def test_the_steepest_fall_ignores_formulas_that_fit_the_noise():
    model = SymbolicRegressor(final_selector="score").fit(TREES[["Girth", "Height"]], TREES.Volume)
    assert model.formula("text").endswith("*Girth^2*Height")
    assert len(model.constants()) == 1


@pytest.mark.parametrize("seed", range(3))
def test_a_rough_fit_stays_moderate_just_outside_the_range(seed):
    rng = np.random.default_rng(seed)
    X = rng.uniform([4, 57], [20, 97], (77, 2))
    y = 400 / X[:, 0] * np.exp((X[:, 1] - 80) / 20) * rng.gamma(5, 0.2, 77)
    model = SymbolicRegressor(generations=10).fit(X, y)
    calmest = X[np.argsort(X[:, 0])[:3]]
    calmest[:, 0] = X[:, 0].min() - 0.1 * np.ptp(X[:, 0])
    assert abs(model.predict(calmest)).max() < 1.75 * y.max()


def test_columns_that_nearly_cancel_are_not_taken_for_a_wild_formula():
    common, gap, noise = np.random.default_rng(9).normal(size=(3, 300))
    X = np.c_[common, common + 0.01 * gap]
    model = SymbolicRegressor(generations=3).fit(X, gap + 0.3 * noise)
    assert_allclose(model.predict([[0, 0.1], [0.1, 0]]), [10, -10], 0.1)


@pytest.mark.parametrize("seed", range(4))
def test_a_ratio_inside_a_family_leaves_no_trace_outside(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(20_200, 2))
    law = np.tanh(X[:, 0] / X[:, 1])
    model = SymbolicRegressor(strategy="family", hierarchical=True, seed=seed, generations=15)
    model.fit(X[:200], law[:200] + rng.normal(0, 0.1, 200))
    assert abs(model.predict(X[200:])).max() < 2


@pytest.mark.parametrize(
    "operators, law",
    [
        (["mul", "pow"], lambda a, b: 2 * a**1.5 / b),
        (["+", "*"], lambda a, b: a * a - 3 * b),
        (["mul", "sub", "cos"], lambda a, b: a * np.sin(b)),
        (["mul", "div", "exp", "log"], lambda a, b: a**0.3 / b),
    ],
)
def test_a_tree_keeps_to_its_operators(operators, law):
    X = np.random.default_rng(7).uniform(1, 4, (100, 2))
    model = SymbolicRegressor(operators=operators, generations=8).fit(X, law(*X.T))
    used = {node["op"] for entry in model.frontier() for node in entry["nodes"]}
    assert used <= {"const", "var", *({"+": "add", "*": "mul"}.get(op, op) for op in operators)}
    assert model.score(X, law(*X.T)) > 1 - 1e-9


def test_without_mul_only_a_coefficient_multiplies():
    X = np.random.default_rng(8).uniform(1, 4, (100, 3))
    model = SymbolicRegressor(operators=["+", "-", "sin"], generations=8)
    assert model.fit(X, np.sin(X[:, 0]) - 2 * X[:, 1]).formula("text") == "sin(x0) - 2*x1"
    for entry in model.fit(X, X[:, 0] * X[:, 1]).frontier():
        products = [node for node in entry["nodes"] if node["op"] == "mul"]
        assert all(entry["nodes"][node["left"]]["op"] == "const" for node in products)


def test_an_unknown_operator_is_named():
    with pytest.raises(ValidationError, match="'tan'"):
        SymbolicRegressor(operators=["mul", "tan"]).fit([[1], [2]], [1, 2])
