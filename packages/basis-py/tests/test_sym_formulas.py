"""A formula as text, JSON, SymPy and LaTeX, and the frontier."""

import json
import sys
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
import sympy
import wlearn
from crafted_formulas import (
    ADD,
    CONST,
    DIV,
    LOG,
    MAX,
    MIN,
    MUL,
    SIN,
    SQRT,
    SUB,
    TERMS,
    apply,
    family_of,
    tree_of,
    var,
)
from numpy.testing import assert_allclose
from sym_samples import GOLDEN_NAMES, each_strategy, fitted, golden, make, table

from wlearn_basis.errors import ValidationError


def values_of(expression, names, X):
    # Our own stand-ins, since lambdify writes its arguments' names into source code.
    safe = {sympy.Symbol(name): sympy.Symbol(f"v{at}") for at, name in enumerate(names)}
    function = sympy.lambdify(list(safe.values()), expression.xreplace(safe), "math")
    return [function(*row) for row in X.tolist()]


@pytest.mark.parametrize("name", GOLDEN_NAMES)
def test_sympy_computes_what_the_engine_does(name):
    model = wlearn.load(golden(name)[0])
    X = np.random.default_rng(1).uniform(-3, 3, (20, 3)).astype(np.float32).astype(float)
    outputs = model.decision_function(X).reshape(len(X), -1).T
    for index, expected in enumerate(outputs):
        actual = values_of(model.formula("sympy", index), ["x0", "x1", "x2"], X)
        assert_allclose(
            np.clip(actual, -1e12, 1e12), expected, 1e-6, 1e-9, err_msg=model.formula("text", index)
        )


@each_strategy
def test_column_names_appear_in_every_form(strategy):
    X, y = table()
    model = make(strategy=strategy).fit(pd.DataFrame(X, columns=["mass", "speed", "age"]), y)
    assert "mass" in model.formula("text")
    assert any("speed" in entry["text"] for entry in model.frontier())
    assert r"\text{mass}" in model.formula("latex")
    slope = model.formula("sympy").diff(sympy.Symbol("mass"))
    assert float(slope.subs({"mass": 1, "speed": 2, "age": 0})) == pytest.approx(3, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "latex"),
    [
        ("__import__('os').abort()", r"\text{\_\_import\_\_('os').abort()}"),
        ("a + b", r"\text{a + b}"),
        ("sin", r"\text{sin}"),
        ("2", r"\text{2}"),
        ('x"\n', r'\text{x" }'),
        (r"}\input{a}$%", r"\text{\}\textbackslash{}input\{a\}\$\%}"),
        ("m^2 ~µ", r"\text{m\textasciicircum{}2 \textasciitilde{}µ}"),
    ],
)
def test_a_name_stays_a_name(name, latex):
    model = tree_of([var(0), var(1), apply(DIV, 0, 1)], [name, "E", "unused"])
    assert json.loads(model.formula("text").removesuffix("/E")) == name
    assert model.formula("sympy") == sympy.Symbol(name) / sympy.Symbol("E")
    assert model.formula("latex") == rf"\frac{{{latex}}}{{E}}"


def test_sympy_has_no_needless_abs_and_latex_has_six_digits():
    squares = [var(0), apply(MUL, 0, 0), var(1), apply(MUL, 2, 2), apply(ADD, 1, 3)]
    model = tree_of([*squares, apply(SQRT, 4), (CONST, -1, -1, -1, np.pi), apply(MUL, 6, 5)])
    assert not model.formula("sympy").has(sympy.Abs)
    assert model.formula("latex") == r"3.14159 \cdot \sqrt{x_{0}^{2} + x_{1}^{2}}"


@pytest.mark.parametrize("last", [apply(DIV, 0, 1), apply(LOG, 1)])
def test_an_operand_that_is_always_zero_keeps_its_guard(last):
    model, X = tree_of([var(0), apply(SUB, 0, 0), last]), np.full((1, 3), 0.5)
    assert_allclose(values_of(model.formula("sympy"), ["x0", "x1", "x2"], X), model.predict(X))


@pytest.mark.parametrize("op", range(ADD, MAX + 1))
def test_a_deeply_nested_tree_stays_as_written(op):
    nodes = [var(0), *(apply(SIN, at) for at in range(4)), var(1), apply(SUB, 5, 4)]
    model = tree_of([*nodes, apply(op, 6, 4 if op <= DIV or op >= MIN else -1)])
    X = np.random.default_rng(op).uniform(-2, 2, (10, 3))
    assert_allclose(values_of(model.formula("sympy"), ["x0", "x1", "x2"], X), model.predict(X))
    assert model.formula("latex").count(r"\sin") == model.formula("text").count("sin")


def test_a_deeply_nested_family_stays_as_written():
    model = family_of([(op, 2 + at, int(at < 4)) for at, op in enumerate(TERMS)])
    X = np.random.default_rng(0).uniform(-2, 2, (10, 3)).astype(np.float32).astype(float)
    found = values_of(model.formula("sympy"), ["x0", "x1", "x2"], X)
    assert_allclose(found, model.predict(X), 1e-6)
    assert model.formula("latex").startswith(r"\left(x_{2} + x_{1}\right) + ")


def test_a_formula_that_sharing_makes_enormous_never_reaches_sympy():
    nodes = [var(0)]
    for at in range(0, 200, 2):
        nodes += [apply(SIN, at), apply(ADD, at, at + 1)]
    with pytest.raises(ValidationError, match="when written out; the limit is"):
        tree_of(nodes).formula("sympy")


def test_a_tree_frontier_is_a_pareto_set_whose_entries_have_indices():
    X, y = table()
    y = y + np.sin(2 * X[:, 2])
    model = make().fit(X, y)
    frontier = model.frontier()
    by_size = sorted(frontier, key=lambda entry: entry["complexity"])
    assert len(frontier) > 2
    assert all(small["validLoss"] > large["validLoss"] for small, large in pairwise(by_size))
    for entry in frontier:
        index = model.n_outputs + entry["index"]
        assert model.formula("text", index) == entry["text"]
        errors = values_of(model.formula("sympy", index), ["x0", "x1", "x2"], X) - y
        assert np.mean(errors**2) == pytest.approx(entry["trainLoss"], rel=1e-6, abs=1e-12)


def test_family_formulas_name_their_class():
    X, y = table("classifier")
    model = make("classifier", "family").fit(X, np.array(["a", "b", "c"])[y])
    assert [model.formula(index=index)["classLabel"] for index in range(3)] == ["a", "b", "c"]
    assert {entry["classLabel"] for entry in model.frontier()} == {"a", "b", "c"}


@pytest.mark.parametrize(
    "arguments",
    [{"format": "xml"}, {"index": -1}, {"index": 1}, {"index": 0.0}, {"index": False}],
    ids=str,
)
def test_bad_arguments(arguments):
    with pytest.raises(ValidationError, match=f"{next(iter(arguments))} must be"):
        fitted("regressor", "family")[0].formula(**arguments)


def test_without_sympy(monkeypatch):
    monkeypatch.setitem(sys.modules, "sympy", None)
    monkeypatch.delitem(sys.modules, "wlearn_basis.sym._sympy", raising=False)
    with pytest.raises(ImportError, match="need SymPy"):
        fitted()[0].formula("latex")
