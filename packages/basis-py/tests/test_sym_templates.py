"""Templates, constants with their errors, and other entries of the frontier."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest
import wlearn
from classic_tables import PUROMYCIN
from numpy.testing import assert_allclose
from scipy.optimize import curve_fit
from sym_samples import each_model, fitted, golden, make, rewritten, value_of_text

from wlearn_basis.errors import ConvergenceWarning, ValidationError
from wlearn_basis.sym import SymbolicClassifier, SymbolicRegressor

RNG = np.random.default_rng(0)
X, NOISE = RNG.uniform(1, 4, (150, 3)), RNG.normal(size=150)
A, B, C = X.T
FRAME = pd.DataFrame(X, columns=["a", "a + b", "µ"])


def michaelis_menten():
    model = SymbolicRegressor(template="vmax * conc / (km + conc)")
    return model.fit(PUROMYCIN[["conc"]], PUROMYCIN.rate)


def test_puromycin_has_the_textbook_constants():
    constants = michaelis_menten().constants()
    assert list(constants) == ["vmax", "km"]
    assert_allclose(constants["vmax"], (212.68, 6.95), atol=0.005)
    assert_allclose(constants["km"], (0.0641, 0.0083), atol=0.00005)


def test_constants_survive_files_and_pickles():
    model = michaelis_menten()
    for copy in (wlearn.load(model.save()), pickle.loads(pickle.dumps(model))):
        assert copy.constants() == model.constants()


@pytest.mark.parametrize(
    "template, x, truth",
    [
        ("p*exp(-q/(8.314*x0))", 200 * A, [1e13, 1.2e5]),
        ("10^(p - q/(x0 + r))", 200 * A, [10.2, 1730, -39.7]),
        ("p*exp(-(x0 - q)^2/(2*r^2)) + 1", 200 * A, [5, 532, 20]),
        ("p + (q - p)/(1 + (r/x0)**s)", 1e-10 * 20**A, [5, 95, 3e-7, 1.7]),
        ("p*x0^-q", 1e22 * A, [2e50, 2.3]),
        ("p*sin(q*x0 + r) + 10", np.arange(150.0), [3, 2 * np.pi / 7, 1]),
    ],
    ids=["Arrhenius", "Antoine", "peak", "Hill", "power", "wave"],
)
def test_constants_need_no_start_and_their_errors_are_scipys(template, x, truth):
    def curve(x, *shares):
        given = dict(zip("pqrs", np.multiply(shares, truth), strict=False))
        return value_of_text(template, x[:, None], given)

    ones = np.ones(len(truth))
    sigma = 0.01 * abs(curve(x, *ones))
    y = curve(x, *ones) + sigma * NOISE
    shares, covariance = curve_fit(curve, x, y, ones, sigma)
    model = SymbolicRegressor(template=template, loss="mse", population=128)
    values, errors = np.transpose(list(model.fit(x[:, None], y, sigma**-2.0).constants().values()))
    assert_allclose(values, shares * truth, 1e-4)
    assert_allclose(errors, np.sqrt(np.diag(covariance)) * np.abs(truth), 1e-2)


def test_relative_errors_are_learnt():
    x = 10 ** (2 * A)
    model = SymbolicRegressor(template="p*x0 + q").fit(
        x[:, None], (2 * x + 300) * (1 + 0.01 * NOISE)
    )
    value, error = model.constants()["q"]
    assert abs(value - 300) < 3 * error < 15


def test_a_classifiers_errors_come_from_the_information():
    y = A + RNG.logistic(size=150) > 2.5
    model = SymbolicClassifier(template="p*x0 + q").fit(X, y)
    share, design = model.predict_proba(X)[:, 1], np.c_[A, np.ones(150)]
    assert_allclose(design.T @ (y - share), 0, atol=1e-4)
    covariance = np.linalg.inv(design.T * (share * (1 - share)) @ design)
    errors = [error for _, error in model.constants().values()]
    assert_allclose(errors, np.sqrt(np.diag(covariance)), 1e-4)


@pytest.mark.parametrize("loss", ["mae", "huber"])
def test_a_robust_loss_keeps_outliers_out_of_constants_and_errors(loss):
    y = 2 * A + 0.1 * NOISE + 1e3 * (np.arange(150) % 15 == 0)
    value, error = SymbolicRegressor(template="p*x0", loss=loss).fit(X, y).constants()["p"]
    assert abs(value - 2) < 0.06
    assert 0.002 < error < 0.02


def test_constants_that_the_rows_cannot_tell_apart_have_infinite_errors():
    with pytest.warns(ConvergenceWarning):
        model = SymbolicRegressor(template="p*q*x0 + r").fit(X, A + 0.1 * NOISE)
    errors = [error for _, error in wlearn.load(model.save()).constants().values()]
    assert np.isinf(errors).tolist() == [True, True, False]


@pytest.mark.parametrize(
    "template, y, text",
    [
        ('k*a + f("a + b", µ)', 2.5 * A + B * C**2, '2.5*a + "a + b"*"µ"^2'),
        ("a/(1 + f(µ/a))", A / (1 + (C / A) ** 2), 'a/(1 + ("µ"/a)^2)'),
    ],
    ids=["beside", "inside"],
)
def test_an_unknown_function_is_searched(template, y, text):
    model = SymbolicRegressor(template=template, generations=3).fit(FRAME, y)
    assert model.formula("text") == text


@pytest.mark.parametrize(
    "template, y, shape, design",
    [
        ("k*f(x0)", -2.5e-9 * A**2, "k*x0^2", [A**2]),
        ("k + f(x0)", 7 + 2 * A**2, "k + c0*x0^2", [A**0, A**2]),
    ],
    ids=["factor", "offset"],
)
def test_a_named_constant_takes_the_job_that_a_function_could_do(template, y, shape, design):
    y, design = y + 0.01 * y.std() * NOISE, np.transpose(design)
    model = SymbolicRegressor(template=template, generations=3, loss="mse").fit(X, y)
    values, (squares,), *_ = np.linalg.lstsq(design, y)
    errors = np.sqrt(np.diag(np.linalg.inv(design.T @ design)) * squares / (150 - len(values)))
    assert_allclose(list(model.constants().values()), np.c_[values, errors], 1e-6)
    given = {name: value for name, (value, _) in model.constants().items()}
    assert_allclose(model.predict(X), value_of_text(shape, X, given))


@pytest.mark.parametrize(
    "template, column",
    [
        ("k*Conc + t", "conc"),
        ("vmax*conc/(km + CONC)", "conc"),
        ("vmax*conc/(km + cnoc)", "conc"),
        ("k*conc*t", "T"),
        ("k*conc*flow_rate", "flow rate"),
        ("k*conc*presure", "pressure"),
        ("k*conc*press", "pressure"),
        ("t*T + conc/conc0 + p*c + vmax", None),
    ],
)
@pytest.mark.filterwarnings("ignore:.*do not determine")
def test_a_misspelt_column_is_not_fitted_as_a_constant(template, column):
    frame = pd.DataFrame({"conc": A, "T": B, "flow rate": C, "pressure": A * B})
    model = SymbolicRegressor(template=template, population=8)
    if column is None:
        assert list(model.fit(frame, C).constants()) == ["t", "conc0", "p", "c", "vmax"]
    else:
        with pytest.raises(ValidationError, match=f"too like the column '{column}'.*at character"):
            model.fit(frame, C)


def test_two_unknown_functions_under_noise():
    law = np.exp(-A) * (B + C**2)
    model = SymbolicRegressor(template="f(x0)*g(x1, x2)", generations=3)
    assert_allclose(model.fit(X, law * (1 + 0.01 * NOISE)).predict(X), law, 0.015)


@pytest.mark.parametrize(
    "template, words",
    [
        ("k*(a", "expected an operator or ')', at character 5 (the end)"),
        ("µ a", "expected an operator, at character 3 ('a')"),
        ("a + * 2", "expected a number, a name or '(', at character 5"),
        ("a)", "never opened, at character 2"),
        ("k\u00d7a", "at character 2"),
        ('k*"b"', "no column has this name, at character 3"),
        ("k*ln(a)", "the functions are"),
        ("k*Exp(a)", "the functions are"),
        ("k*sqr(a)", "the functions are"),
        ("sin(a, a)", "one argument"),
        ("k*a(1 + a)", "a column is not a function"),
        ("f(g(a))", "argument of another, at character 3"),
        ("f(a) + f(µ)", "only once, at character 8"),
        ("k*q", "reads no column"),
        ("1e999*a", "too large"),
        ("sqrt(-a)", "defined on every row"),
        ("__import__('os').abort()", "at character 12"),
        pytest.param("(" * 99 + "a", "nested more than 64", id="deep"),
        pytest.param("a+" * 200 + "a", "more than 255 nodes", id="long"),
        pytest.param(" " * 5000, "at most 4096 bytes", id="huge"),
        pytest.param("(" * 8 + "a" + ")^4" * 8, "when written out", id="powers"),
        (3, "a formula as text"),
    ],
)
def test_a_bad_template_is_pointed_at_and_changes_nothing(template, words):
    model = SymbolicRegressor(template="k*a", population=8).fit(FRAME, A)
    with pytest.raises(ValidationError, match=re.escape(words)):
        model.set_params(template=template).fit(FRAME, B)
    assert_allclose(model.predict(FRAME), A)


def test_a_formulas_own_text_is_a_template():
    y = A * np.exp(-B / 3) - 2 / C
    text = SymbolicRegressor(generations=10).fit(FRAME, y).formula("text")
    model = SymbolicRegressor(template=text).fit(FRAME, y)
    assert (model.formula("text"), model.constants()) == (text, {})


def test_a_searched_formula_has_errors_too():
    y = 3 * A * B + 0.2 * NOISE
    ((value, error),) = SymbolicRegressor(generations=3).fit(X, y).constants().values()
    spread = np.std(y - value * A * B, ddof=1)
    assert error == pytest.approx(spread / np.linalg.norm(A * B), rel=0.02)


def test_a_published_file_has_no_errors():
    data, case = golden("tree_regressor")
    constants = wlearn.load(data).constants()
    count = sum(node["op"] == "const" for node in case["formula_json"]["nodes"])
    assert np.isnan([error for _, error in constants.values()]).tolist() == [True] * count
    family = wlearn.load(golden("family_regressor")[0]).constants()
    assert np.isnan([error for _, error in family.values()]).all()


def test_a_familys_errors_are_scipys():
    def curve(_, *values):
        return values[0] + values[1] * np.sin(values[2] * A + values[3])

    y = 1 + 2 * np.sin(1.7 * A + 0.6) + 0.1 * NOISE
    search = {"terms": 1, "operators": ["sin"], "polish_passes": 9, "polish_method": "lm"}
    model = SymbolicRegressor(search, strategy="family", generations=5).fit(X, y)
    values, errors = np.transpose(list(model.constants().values()))
    best, covariance = curve_fit(curve, None, y, values)
    assert_allclose(values, best, 1e-3)
    assert_allclose(errors, np.sqrt(np.diag(covariance)), 1e-3)
    assert wlearn.load(model.save()).constants() == model.constants()
    assert model.select(1).constants() != model.constants()
    assert model.select(1).select(0).constants() == model.constants()


@pytest.mark.parametrize(
    "change",
    [
        {"standardErrors": [["1", "1"]]},
        {"standardErrors": [["1"], ["1", "1"]]},
        {"standardErrors": [["1", "-1"], ["1", "1"]]},
        {"constantNames": ["a", "b", "c"]},
        {"constantNames": ["a" * 64]},
    ],
)
def test_errors_and_names_that_do_not_suit_the_payload_are_left_unread(change):
    saved = michaelis_menten().save()
    metadata = wlearn.validate_bundle(saved)[0]["metadata"] | change
    constants = wlearn.load(rewritten(saved, metadata=metadata)).constants()
    named = "constantNames" not in change
    assert list(constants) == (["vmax", "km"] if named else ["c0", "c1"])
    assert np.isnan([error for _, error in constants.values()]).tolist() == [named] * 2


@each_model
def test_each_entry_of_the_frontier_can_be_selected(kind, strategy):
    model, rows, _ = fitted(kind, strategy)
    before = model.save()
    for index, entry in enumerate(model.frontier()):
        chosen = wlearn.load(model.select(index).save())
        texts = [chosen.formula("text", at) for at in range(chosen.n_outputs)]
        head = entry.get("classIndex", texts.index(entry["text"])) if kind == "classifier" else 0
        assert texts[head] == entry["text"]
        assert chosen.frontier() == model.frontier()
        if strategy == "tree":
            values = chosen.decision_function(rows).reshape(len(rows), -1)[:, head]
            assert_allclose(values, value_of_text(entry["text"], rows), 1e-6, 1e-6)
            assert chosen.constants(head) == model.constants(model.n_outputs + index)
    assert model.save() == before
    for index in (-1, len(model.frontier()), 0.5):
        with pytest.raises(ValidationError, match="index must be"):
            model.select(index)


def test_a_tree_classifier_replaces_the_entrys_own_class():
    model, _, _ = fitted("classifier")
    constants = [entry for entry in model.frontier() if entry["complexity"] == 1]
    assert len(constants) == 3
    for head, entry in enumerate(constants):
        assert model.select(entry["index"]).formula("text", head) == entry["text"]


@each_model
def test_a_model_and_its_frontier_print_their_formulas(kind, strategy):
    assert "\n" not in repr(make(kind, strategy))
    model, _, _ = fitted(kind, strategy)
    assert repr(model).splitlines()[1] == f"# {model.formula('text')}"
    header, *lines = str(model.frontier()).splitlines()
    assert header.split() == ["index", "complexity", "loss", "formula"]
    for index, (line, entry) in enumerate(zip(lines, model.frontier(), strict=True)):
        place, complexity, loss, text = line[1:].split(maxsplit=3)
        assert (int(place), int(complexity), text) == (index, entry["complexity"], entry["text"])
        assert float(loss) == pytest.approx(entry["validLoss"], rel=1e-3)
    assert any(line.startswith("*") and line.endswith(model.formula("text")) for line in lines)
