"""A constant per experiment, as in k[run], and columns that a formula does not read."""

import re

import numpy as np
import pandas as pd
import pytest
import wlearn
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import curve_fit
from sym_samples import each_model, rewritten
from sym_samples import make as make_model

import wlearn_basis.sklearn
from wlearn_basis.errors import ValidationError
from wlearn_basis.sym import SymbolicClassifier, SymbolicRegressor

RNG = np.random.default_rng(0)
NAMES = np.array(["b", "a + 1", 'µ"]'])
CODES, T, NOISE = np.arange(90) % 3, RNG.uniform(0, 5, 90), RNG.normal(size=90)
RUNS = pd.DataFrame({"note": None, "t": T, "run": NAMES[CODES]})
RATES = np.array([0.3, 1, 2.5])
DECAY = 7 * np.exp(-RATES[CODES] * T) + 0.05 * NOISE


def decays(X=RUNS, y=DECAY, **given):
    return SymbolicRegressor(template="a*exp(-k[run]*t)", loss="mse").fit(X, y, **given)


def values_of(model):
    return {name: value for name, (value, _) in model.constants().items()}


def test_constants_and_errors_are_scipys():
    def curve(_, a, *rates):
        return a * np.exp(-np.array(rates)[CODES] * T)

    best, covariance = curve_fit(curve, None, DECAY, [7, *RATES])
    model = wlearn.load(decays().save())
    found = [model.constants()[name] for name in ["a", *(f"k[{level}]" for level in NAMES)]]
    assert_allclose(found, np.c_[best, np.sqrt(np.diag(covariance))], 1e-4)
    assert_allclose(model.predict(RUNS[::-1]), curve(None, *best)[::-1], 1e-4)
    assert model.formula("text").endswith("*exp(-k[run]*t)")
    assert sorted(map(str, model.formula("sympy").free_symbols)) == ["k[run]", "t"]
    (node,) = (each for each in model.formula()["nodes"] if each["op"] == "level")
    assert (node["name"], node["levels"]) == ("k", sorted(NAMES))
    assert wlearn.load(model.select(0).save()).constants() == model.constants()


def test_numbers_are_levels_too_in_any_spelling():
    model = SymbolicRegressor(template="a*exp(-k[x1]*x0)").fit(np.c_[T, 10 * CODES], DECAY)
    assert list(model.constants()) == ["a", "k[0]", "k[10]", "k[20]"]
    loaded = wlearn.load(model.save())
    assert_array_equal(loaded.predict([[1, "20"], [1, 10]]), model.predict([[1, 20.0], [1, 10]]))


@pytest.mark.parametrize(
    "template, law, truth",
    [
        ("3*exp(-((t - k[run])/w)^2)", lambda k: 3 * np.exp(-(((T - k) / 0.3) ** 2)), [1, 2.5, 4]),
        ("a*sin(w*t + k[run])", lambda k: 2 * np.sin(6 * T + k), [0.3, 2.4, -1.8]),
        ("k[run]*f(t)", lambda k: k * T**2 / (1 + T), [1, 3, 9]),
    ],
    ids=["peaks apart", "phases that cancel", "unknown function"],
)
def test_levels_that_pooling_would_blur(template, law, truth):
    exact = law(np.array(truth)[CODES])
    model = SymbolicRegressor(template=template, population=64, generations=5)
    assert_allclose(model.fit(RUNS, exact + 0.01 * NOISE).predict(RUNS), exact, atol=0.03)
    assert model.fit_info["converged"]


def test_many_levels_of_two_columns():
    runs, sites = np.divmod(np.arange(800) // 4, 2)
    X = {"run": runs, "the site": np.array(["x", "y"])[sites], "t": np.tile([1.0, 2, 3, 4], 200)}
    y = (1 + runs) * np.exp(-(0.2 + sites) * X["t"])
    found = values_of(SymbolicRegressor(template='a[run]*exp(-k["the site"]*t)').fit(X, y))
    assert_allclose([found[f"a[{run}]"] for run in range(100)], np.arange(1, 101))
    assert_allclose([found["k[x]"], found["k[y]"]], [0.2, 1.2])


def test_a_classifier_has_them_too():
    X = {"run": np.arange(3000) % 2, "dose": RNG.uniform(0, 6, 3000)}
    y = 2 * (X["dose"] - 2 - X["run"]) > RNG.logistic(size=3000)
    found = values_of(SymbolicClassifier(template="s*(dose - m[run])").fit(X, y))
    assert_allclose(list(found.values()), [2, 2, 3], 0.1)


def test_a_level_of_weight_zero_is_as_if_deleted():
    kept = CODES != 1
    weighted = decays(sample_weight=1.0 * kept)
    assert values_of(weighted) == pytest.approx(values_of(decays(RUNS[kept], DECAY[kept])))


@pytest.mark.parametrize(
    "cell, words",
    [("c", "'c' at row 1, column 'run'; the fit saw no such"), (None, "gap at row 1")],
)
def test_a_row_without_a_known_level_is_refused(cell, words):
    with pytest.raises(ValidationError, match=words):
        decays().predict({"note": [0, 0], "t": [1, 1], "run": ["b", cell]})


@pytest.mark.parametrize(
    "template, words",
    [
        ("k[rnu]*t", "expected the name of a column, at character 3"),
        ("k[run*t", "expected ']'"),
        ("k[run]*t + k", "same column in [] at each use, at character 12"),
        ("t[run]", "only a constant takes []"),
        ("k[t]*t", "also used as a number"),
        ("k[note]*t", "gap at row 0, column 'note'"),
        ("a[t] + b[t] + c[t]", "each level's constant is a node"),
        ("k*run", "a formula needs complete numbers"),
    ],
)
def test_a_bad_use_is_pointed_at(template, words):
    with pytest.raises(ValidationError, match=re.escape(words)):
        SymbolicRegressor(template=template).fit(RUNS, DECAY)


def test_what_cannot_take_levels_says_so():
    with pytest.raises(ValidationError, match="constant per level"):
        decays().verify()
    with pytest.raises(ValidationError, match="constant per level"):
        decays().predict_polygrad(RUNS)


@pytest.mark.parametrize(
    "change",
    [
        {"column": 1},
        {"column": 7},
        {"levels": [*"ab"]},
        {"levels": [*"bac"]},
        {"constants": [0]},
    ],
)
def test_a_file_whose_levels_do_not_suit_its_formula_is_refused(change):
    saved = decays().save()
    metadata = wlearn.validate_bundle(saved)[0]["metadata"]
    metadata["constantLevels"][0] |= change
    with pytest.raises(ValidationError, match="constantLevels"):
        wlearn.load(rewritten(saved, metadata=metadata))


@each_model
def test_only_the_columns_in_use_must_be_numbers(kind, strategy):
    X = pd.DataFrame(RNG.uniform(1, 2, (60, 3)), columns=["a", "spare", "b"]).assign(spare=1.0)
    y = X.a * X.b > 2 if kind == "classifier" else X.a * X.b
    model = wlearn.load(make_model(kind, strategy).fit(X, y).save())
    assert "spare" not in repr(model)
    for cell in (np.nan, np.inf, "text"):
        assert_array_equal(model.predict(X.assign(spare=cell)), model.predict(X))
    assert_array_equal(model.predict(X.assign(spare=np.nan).to_numpy()), model.predict(X))
    if kind != "transformer":
        assert model.score(X.assign(spare=None), y) == model.score(X, y)
    with pytest.raises(ValidationError, match="row 0, column 'b'"):
        model.predict(X.assign(spare=np.nan, b=np.nan))


def test_scikit_learns_class_and_polygrad_pass_over_such_a_gap_too():
    model = wlearn_basis.sklearn.SymbolicRegressor(template="k*t").fit(RUNS, 2 * T)
    assert_allclose(model.predict(RUNS), 2 * T)
    assert_allclose(model.predict_polygrad(RUNS), 2 * T)
