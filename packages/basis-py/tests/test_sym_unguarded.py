"""Trees in plain float64: their values, text, files and proofs, against NumPy."""

from collections import Counter

import numpy as np
import pytest
import sympy
import wlearn
from numpy.testing import assert_allclose
from sym_samples import rewritten, value_of_text
from verify_samples import (
    UNGUARDED,
    model_of,
    random_bounds,
    random_tree,
    random_unguarded_tree,
    tree,
)

from wlearn_basis.errors import ValidationError
from wlearn_basis.sym import FormulaVerifier, SymbolicRegressor

NUMPY = {"sub": "subtract", "mul": "multiply", "div": "divide", "neg": "negative"}
NUMPY |= {"min": "minimum", "max": "maximum", "pow": "power"}
X = np.random.default_rng(0).uniform(1, 5, (100, 3))


def node_values(formula, X):
    values = []
    for node in formula["nodes"]:
        if node["op"] == "const":
            values.append(np.full(len(X), float(node["value"])))
        elif node["op"] == "var":
            values.append(X[:, node["feature"]])
        else:
            operands = [values[node[side]] for side in ("left", "right") if side in node]
            with np.errstate(all="ignore"):
                values.append(getattr(np, NUMPY.get(node["op"], node["op"]))(*operands))
    return np.array(values)


def type_of(model):
    return wlearn.validate_bundle(model.save())[0]["typeId"].removeprefix("wlearn.sym.")


@pytest.mark.parametrize("make", [random_unguarded_tree, random_tree])
def test_text_and_sympy_compute_what_predict_does(make):
    rng, compared = np.random.default_rng(1), 0
    for _ in range(200):
        formula, rows = make(rng), rng.uniform(-2 if make is random_tree else 0.2, 2, (6, 3))
        model, parts = model_of(formula), node_values(formula, abs(rows))
        if not np.isfinite(parts).all() or not 1e-3 < abs(parts).min() <= abs(parts).max() < 20:
            continue
        compared += 1
        expected, text = model.predict(rows), model.formula("text")
        if make is random_unguarded_tree:
            assert_allclose(expected, parts[-1], 1e-10, err_msg=text)
            point = dict(zip(sympy.symbols("x0:3"), rows[0], strict=True))
            assert float(model.formula("sympy").subs(point)) == pytest.approx(expected[0]), text
        assert_allclose(value_of_text(text, rows), expected, 1e-6, 1e-8, err_msg=text)
    assert compared > 30


@pytest.mark.parametrize(
    "source, text",
    [
        ("x ** 0.75 * 2", "2*x0^0.75"),
        ("(x * y) / (z * z)", "x0*x1/x2^2"),
        ("x + (-y + (z - x))", "x0 - x1 + x2 - x0"),
        ("x - (y - z) * -2", "x0 + 2*(x1 - x2)"),
        ("x - (y + z)", "x0 - (x1 + x2)"),
        ("(-x) ** y ** 2", "(-x0)^(x1^2)"),
        ("-(x ** 2) / (y / z)", "-x0^2/(x1/x2)"),
        ("sqrt(x) * log(abs(y))", "sqrt(x0)*log(abs(x1))"),
    ],
)
def test_text_is_what_a_person_would_write(source, text):
    assert model_of(tree(source) | UNGUARDED).formula("text") == text


def test_guarded_text_shows_the_abs_that_evaluation_uses():
    model = model_of(tree("sqrt(x) + log(abs(y)) + exp(0.75 * log(z))"))
    assert model.formula("text") == "sqrt(abs(x0)) + log(abs(x1)) + exp(0.75*log(abs(x2)))"


@pytest.mark.parametrize(
    "source", ["1 / x", "log(x)", "min(sqrt(x - 1), y)", "sqrt(x - 1) ** 0", "exp(999 - 400 * x)"]
)
def test_an_undefined_row_is_named(source):
    with pytest.raises(ValidationError, match="undefined, or overflows, at row 1"):
        model_of(tree(source) | UNGUARDED).predict([[2, 1, 1], [0, 1, 1]])


@pytest.mark.parametrize(
    "source", ["x ** 3 - y ** -2 * z ** 0.75", "sqrt(z) * log(z) / (1e20 * x)"]
)
def test_polygrad_agrees(source):
    pytest.importorskip("polygrad")
    model, rows = model_of(tree(source) | UNGUARDED), X[:8] * [-1e9, -1e-14, 1e30]
    assert_allclose(model.predict_polygrad(rows, {"device": "INTERP"}), model.predict(rows), 1e-11)
    with pytest.raises(ValidationError, match="undefined, or overflows, at row 0"):
        model.predict_polygrad(-rows, {"device": "INTERP"})


@pytest.mark.parametrize(
    "y, kind, text",
    [
        (X[:, 0] * X[:, 1] ** 2 / 2, "regressor@1", "0.5*x0*x1^2"),
        (1e15 * X[:, 0] / X[:, 2], "regressor@4", "1e+15*x0/x2"),
        (3 * X[:, 1] ** 0.75, "regressor@4", "3*x1^0.75"),
    ],
    ids=["published", "large", "power"],
)
def test_the_published_format_is_written_when_it_holds_the_law(y, kind, text):
    model = SymbolicRegressor(generations=5).fit(X, y)
    assert (type_of(model), model.formula("text")) == (kind, text)
    assert wlearn.load(model.save()).predict(X).tolist() == model.predict(X).tolist()


def test_the_published_formats_guards_never_touch_a_fitted_law():
    model = SymbolicRegressor().fit(X, 0.5 * X[:, 0] * X[:, 1] ** 2 / np.sqrt(X[:, 2]))
    assert (type_of(model), model.formula("text")) == ("regressor@1", "0.5*x0*x1^2/sqrt(x2)")
    selected = model.select(len(model.frontier()) - 1)
    for copy in (model, wlearn.load(model.save()), wlearn.load(selected.save())):
        assert_allclose(copy.predict([[2, 3e6, 1], [2e-20, 1, 1e-40]]), [9e12, 1])
        with pytest.raises(ValidationError, match="undefined"):
            copy.predict([[1, 1, -1]])
    # As wlearn-sym reads it, and saves it again.
    assert wlearn.load(rewritten(model.save(), metadata={})).predict([[2, 3e6, 1]]) <= 1e12


@pytest.mark.parametrize("powers", [[], [[0]], [[3], []], [[9]], [[4, 4]], [["4"]], [4], True])
def test_powers_that_the_payload_lacks_are_refused(powers):
    saved = model_of(tree("exp(0.75 * log(x))")).save()
    read = wlearn.load(rewritten(saved, metadata={"unguarded": [[4]]}))
    assert read.formula("text") == "x0^0.75"
    with pytest.raises(ValidationError, match="unguarded must list"):
        wlearn.load(rewritten(saved, metadata={"unguarded": powers}))


def test_a_power_on_the_frontier_keeps_the_published_format():
    y = X[:, 0] ** 0.75 + 0.05 * X[:, 1]
    model = SymbolicRegressor(generations=5, loss="mse", complexity_penalty=0.01).fit(X, y)
    assert type_of(model) == "regressor@1"
    assert wlearn.load(model.save()).frontier() == model.frontier()
    (index, *_) = (entry["index"] for entry in model.frontier() if "^0.7" in entry["text"])
    loss = np.mean((model.select(index).predict(X) - y) ** 2)
    assert loss == pytest.approx(model.frontier()[index]["validLoss"], rel=1e-6, abs=1e-20)


def test_each_payload_needs_its_own_type_and_operators():
    saved = model_of(tree("x ** 2") | UNGUARDED).save()
    with pytest.raises(ValidationError, match="mediaType"):
        wlearn.load(rewritten(saved, typeId="wlearn.sym.regressor@1"))
    with pytest.raises(ValidationError, match="operator"):
        model_of(tree("x ** 2"))
    with pytest.raises(ValidationError, match="op must be"):
        FormulaVerifier.verify(tree("x ** 2"))


def test_sampling_never_contradicts_a_proof():
    rng, verdicts = np.random.default_rng(2), Counter()
    for _ in range(200):
        formula, bounds = random_unguarded_tree(rng), random_bounds(rng)
        rows = np.r_[bounds.T, rng.uniform(*bounds.T, (300, 3))]
        parts = node_values(formula, rows)
        raised = rows.copy()
        raised[:, 0] = rng.uniform(rows[:, 0], bounds[0, 1])
        checks = ["domain", "range", {"kind": "monotonicity", "feature": 0}]
        report = FormulaVerifier.verify(formula, checks, bounds=bounds, effort=300, z3=False)
        domain, extent, trend = report["results"]
        verdicts.update((each["check"], each["status"]) for each in report["results"])
        if domain["status"] == "counterexample":
            assert not np.isfinite(node_values(formula, np.array([domain["point"]]))).all()
        if "proved" in (domain["status"], extent["status"], trend["status"]):
            assert np.isfinite(parts).all()
        if extent["status"] == "proved":
            values = model_of(formula).predict(rows)
            assert extent["enclosure"][0] <= values.min() <= values.max() <= extent["enclosure"][1]
        if trend["status"] == "proved" and trend["rounding"] is not None:
            fall = parts[-1] - node_values(formula, raised)[-1]
            assert fall.max() <= trend["tolerance"] + trend["rounding"]
    assert min(verdicts[check, "proved"] for check in ("domain", "range", "monotonicity")) > 30
    assert min(verdicts[check, "counterexample"] for check in ("domain", "monotonicity")) > 30


def test_a_law_in_si_units_is_verified():
    formula, bounds = tree("6.674e-11 * x * y / z ** 2") | UNGUARDED, [[1e23, 1e41], [1, 9], [1, 9]]
    falls = {"kind": "monotonicity", "feature": 2, "direction": "decreasing"}
    assert FormulaVerifier.verify(formula, ["domain", falls], bounds=bounds)["status"] == "proved"
    bounds[2][0] = -1
    (domain,) = FormulaVerifier.verify(formula, bounds=bounds)["results"]
    assert (domain["status"], domain["reason"]) == ("counterexample", "a divisor is zero")
