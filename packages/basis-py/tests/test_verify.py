"""The verifier on claims whose answers are known, and on requests that it must refuse."""

import json
import math
import sys

import numpy as np
import pandas as pd
import pytest
import wlearn
from sym_samples import GOLDEN_NAMES, golden, make
from verify_samples import family, model_of, term, tree

from wlearn_basis._engine.calls import read_json
from wlearn_basis._engine.document import document
from wlearn_basis._native import ffi, lib
from wlearn_basis.errors import CancelledError, ValidationError
from wlearn_basis.sym import FormulaVerifier

UNIT, AROUND_ZERO, POSITIVE = [[0, 1]] * 3, [[-1, 1]] * 3, [[1, 2]] * 3
RIDGE = "x*x - 2*x*y + y*y"  # zero along a line, which no subdivision can follow closely


def answer(formula, kind, bounds=None, z3=False, **claim):
    formula = tree(formula) if isinstance(formula, str) else formula
    if isinstance(claim.get("other"), str):
        claim["other"] = tree(claim["other"])
    report = FormulaVerifier.verify(formula, [{"kind": kind, **claim}], bounds=bounds, z3=z3)
    (result,) = report["results"]
    assert report["status"] == result["status"]
    assert "problem" not in result
    return result


@pytest.mark.parametrize(
    ("formula", "bounds", "status"),
    [
        ("x*x", UNIT, "proved"),
        ("x*x", AROUND_ZERO, "counterexample"),
        ("x*x*x", AROUND_ZERO, "proved"),
        ("x*x*x", None, "proved"),
        ("(x-0.3)*(x-0.3)*(x-0.3)", AROUND_ZERO, "proved"),
        ("x + sin(x)", [[-9, 9]], "proved"),
        ("x + 1.001*sin(x)", [[0, 9]], "counterexample"),
        ("x/(1+x)*y + sin(5*z*y)", UNIT, "proved"),
        ("sqrt(x)", UNIT, "proved"),
        ("sqrt(x)", AROUND_ZERO, "counterexample"),
        ("x + abs(x) + max(x, 2*x) + min(x, y)", AROUND_ZERO, "proved"),
        ("x - 2*max(0, 0.001 - abs(x - 0.7))", UNIT, "counterexample"),
        ("-1/x", POSITIVE, "proved"),
        ("-1/x", AROUND_ZERO, "counterexample"),  # rises everywhere but at its jump
        ("-1/x", [[-1, 0]], "counterexample"),  # zero divides as a positive number
        ("x + 1/y", AROUND_ZERO, "proved"),  # the jump is in another feature
        ("exp(x) - x", [[0, 27]], "proved"),
        ("exp(x) - x", [[0, 27.64]], "counterexample"),  # saturated from 27.63
        ("1e-20 * cos(x)", UNIT, "counterexample"),  # small, but not for its own size
        ("sin(y)", None, "proved"),
        (family(term("expclamp", 0), term("add", 0, 0, coefficient=-0.25)), [[0, 6]] * 3, "proved"),
        (
            family(term("expclamp", 0), term("add", 0, 0, coefficient=-0.25)),
            [[0, 6.01]] * 3,
            "counterexample",
        ),
        (family(term("div", 1, 0, coefficient=-1)), [[-1, -1e-30], [1, 2], [0, 0]], "proved"),
        (
            family(term("div", 1, 0, coefficient=-1)),
            [[-1, -1e-60], [1, 2], [0, 0]],
            "unknown",
        ),  # float32 reads 0
    ],
)
def test_increasing(formula, bounds, status):
    assert answer(formula, "monotonicity", bounds, feature=0)["status"] == status


def test_affine_formulas_need_no_bounds():
    rising = answer("(3*x - x)/4 - y + 1", "monotonicity", feature=0)
    assert (rising["status"], rising["coefficient"], rising["method"]) == ("proved", 0.5, "affine")
    assert "only for inputs up to 1e+11" in rising["reason"]
    assert rising["bounds"] == [[-1e11, 1e11]] * 2
    assert answer("9e9*x + y", "monotonicity", feature=0)["bounds"] == [[-1e12, 1e12]] * 2
    assert answer("x*0.3 - x*0.1*3 + y", "monotonicity", feature=0)["method"] == "affine"
    falling = answer("x - y", "monotonicity", feature=1)
    assert (falling["status"], falling["coefficient"]) == ("counterexample", -1)
    for direction in ("decreasing", -1):
        assert answer("x - y", "monotonicity", feature=1, direction=direction)["status"] == "proved"
    # Bounds that reach the limit are taken at their word.
    assert answer("3*x - x", "monotonicity", [[0, 1e12]])["status"] == "counterexample"


def test_an_affine_proof_reports_only_the_box_where_predict_agrees():
    def along_x(formula, reach):
        return model_of(tree(formula)).predict(np.outer(np.linspace(-reach, reach, 99), [1, 0, 0]))

    bent = "x*1e9/1e9 - x/2"  # falls from x = 1000 on
    assert answer(bent, "monotonicity")["bounds"] == [[-1000, 1000]]
    assert np.diff(along_x(bent, 1000)).min() > 0 > np.diff(along_x(bent, 10000)).min()
    for other, reach in (("x*1e9/1e9", 1000), ("x*1.0000000000005", 1000), ("x + y - y", 1e11)):
        result = answer("x", "equivalence", other=other)
        assert (result["status"], result["bounds"][0]) == ("proved", [-reach, reach])
        gap = np.abs(along_x("x", reach) - along_x(other, reach)).max()
        assert gap <= result["tolerance"] + result["rounding"]
    # These are wrong even for inputs below 1.
    assert answer("x*1e9*1e9/1e9/1e9 - x/2", "monotonicity")["status"] == "counterexample"
    assert answer("x*1e9*1e9/1e9/1e9", "equivalence", other="x")["status"] == "counterexample"


def test_a_proof_says_how_far_rounding_can_break_it():
    assert 0 < answer("x*x", "monotonicity", UNIT[:1])["rounding"] < 1e-15
    lossy = "(x + 1e11) - 1e11"
    result = answer(lossy, "equivalence", UNIT, other="x")
    gap = abs(model_of(tree(lossy)).predict([[0.3, 0, 0]])[0] - 0.3)
    assert result["status"] == "proved"
    assert result["tolerance"] < gap <= result["rounding"] < 1e-4
    # Constant on paper, but the divisor's rounding error takes either sign.
    erratic = "1/((x + 0.1) - x - 0.1)"
    assert list(model_of(tree(erratic)).predict([[0, 0, 0], [0.9, 0, 0]])) == [1e12, -1e12]
    assert answer(erratic, "monotonicity", UNIT[:1])["rounding"] is None


@pytest.mark.parametrize(
    ("formula", "bounds", "least", "most"),
    [
        ("x*(1-x)", UNIT, 0, 0.25),
        ("sin(x) + cos(x)", [[0, 7]], -math.sqrt(2), math.sqrt(2)),
        ("x*x - 2*x", None, -1, 1e12),
        ("x*y - x - y + z*exp(-z)", [[0, 3]] * 3, -3, 3 + 1 / math.e),
        ("1/x", AROUND_ZERO, -1e12, 1e12),
        ("log(x)", AROUND_ZERO, math.log(1e-12), 1e-12),
        (
            family(term("expclamp", 0, p0=10), term("div", 3, 1)),
            [[-1, 1], [0, 1], [0, 0]],
            2 * math.exp(-6),
            1000001 * math.exp(6),
        ),
    ],
)
def test_enclosures_are_tight(formula, bounds, least, most):
    result = answer(formula, "range", bounds)
    assert result["status"] == "proved"
    assert result["enclosure"] == pytest.approx([least, most], rel=2e-5, abs=2e-5)


def test_range_is_about_computed_values():
    assert answer("x*x", "range", AROUND_ZERO, low=0, high=1)["status"] == "proved"
    assert answer("tanh(x)", "range", low=-1, high=1)["status"] == "proved"
    # 1e-9 on paper, but float64 loses it.
    assert answer("(x + 1e-9) - x", "range", [[1e8, 1e9]], low=5e-10)["value"] == 0
    doubled = family(term("add", 0, 0))
    assert answer(doubled, "range", [[0, 0.1]] * 3, high=0.2)["value"] == np.float32(0.2)
    assert answer(doubled, "range", [[0, 0.1]] * 3, high=0.2, tolerance=1e-8)["status"] == "proved"
    overflowing = answer(doubled, "range")
    assert (overflowing["status"], overflowing["enclosure"]) == ("unknown", [None, None])


@pytest.mark.parametrize(
    ("formula", "bounds", "reason"),
    [
        ("log(x*x - x + 1) + sqrt(y*y) + 1/(2 + sin(z))", [[-3, 3]] * 3, None),
        ("sin(x)", None, None),
        ("1/(x*x - 2)", [[0, 2]], "divisor"),
        ("1/(x*y - 0.3)", UNIT, "divisor"),
        ("sqrt(x - 1e-9)", UNIT, "sqrt"),
        ("log(x)", UNIT, "log"),
        ("exp(-x)", [[0, 41]], "exp"),
        ("exp(x)", [[0, 28]], "1e12"),
        ("x + y", None, "1e12"),
        ("min(x, 2e12)", UNIT, "1e12"),
        (family(term("logabs", 0, p0=-1), term("sqrtabs", 3)), POSITIVE, None),
        (family(term("logabs", 0, p1=-1.3)), POSITIVE, "logabs"),
        (family(term("expclamp", 0, p0=3.5)), POSITIVE, "expclamp"),
        (family(term("mul", 0, 1)), None, "overflows"),
    ],
)
def test_domain(formula, bounds, reason):
    result = answer(formula, "domain", bounds)
    assert result["status"] == ("counterexample" if reason else "proved")
    assert reason is None or reason in result["reason"]


WAVE = family(term("sin", 0, p0=2, p1=0.5, coefficient=3), term("div", 3, 1), bias=1)


@pytest.mark.parametrize(
    ("formula", "other", "bounds", "status"),
    [
        ("sin(x*y) / max(z, x)", "sin(y*x) / max(x, z)", None, "proved"),
        ("2*(x + 1)", "x + 2 + x", None, "proved"),
        ("x/3", "x*0.3333333333333333", None, "proved"),
        ("x", "x*1.0000001", None, "counterexample"),
        ("(x + y)*(x - y)", "x*x - y*y", AROUND_ZERO, "proved"),
        ("abs(x)", "x", UNIT, "proved"),
        ("abs(x)", "x", AROUND_ZERO, "counterexample"),
        ("x/x", "1", UNIT, "counterexample"),
        ("0.0795774715459*(x*y)/((z*z)*x)", "y/(4*3.141592653589793*z)/z", POSITIVE, "proved"),
        ("x/(y/exp(z))", "x*exp(z)/y", POSITIVE, "proved"),
        ("1/(1/(x + y))/z", "1/(z/(y + x))", POSITIVE, "proved"),
        ("1/x + 1/y", "(x + y)/(x*y)", POSITIVE, "proved"),
        ("1/x", "x", POSITIVE, "counterexample"),
        ("1e-9/x", "0", [[0.5, 2]], "counterexample"),
        ("x/(y*z)", "x/y/z", [[1e-9, 1e-8]] * 3, "counterexample"),  # only one is guarded
        ("exp(x)/1e6", "exp(x)*1e-6", UNIT, "proved"),
        ("x*x/1e6", "x/1e6*x", [[0, 1e7]], "counterexample"),  # only one saturates
        ("sin(x)*sin(x) + cos(x)*cos(x)", "1", UNIT, "unknown"),
        (WAVE, "1 + 3*sin(0.5 + 2*x) + sin(x + x + 0.5)/y", POSITIVE, "proved"),
        (
            WAVE,
            "1 + 3*sin(0.5 + 2*x) + sin(x + x + 0.5)/y",
            UNIT,
            "counterexample",
        ),  # the guards differ
    ],
)
def test_equivalence(formula, other, bounds, status):
    assert answer(formula, "equivalence", bounds, other=other)["status"] == status


@pytest.mark.parametrize(
    ("formula", "kind", "bounds", "claim"),
    [
        (RIDGE, "range", AROUND_ZERO, {"low": -1e-9}),
        (f"1/({RIDGE} + 1e-9)", "domain", AROUND_ZERO, {}),
        ("x*x*x/3 - x*x*y + x*y*y", "monotonicity", AROUND_ZERO, {"feature": 0}),
        (
            "-(x*x*x/3 - x*x*y + x*y*y)",
            "monotonicity",
            AROUND_ZERO,
            {"feature": 0, "direction": -1},
        ),
        ("1/(1/x + 1/y)", "equivalence", POSITIVE, {"other": "x*y/(x + y)"}),
        ("max(x, y) + min(x, y)", "equivalence", AROUND_ZERO, {"other": "x + y"}),
    ],
)
def test_z3_proves_what_intervals_leave_open(formula, kind, bounds, claim):
    assert answer(formula, kind, bounds, effort=500, **claim)["status"] == "unknown"
    result = answer(formula, kind, bounds, z3=True, effort=500, **claim)
    assert (result["status"], result["method"]) == ("proved", "z3")


def test_z3_proves_nothing_that_rounding_breaks():
    assert (
        model_of(tree(RIDGE)).predict(0.7 + 1e-9 * np.random.default_rng(0).random((99, 3))).min()
        < 0
    )
    assert answer(RIDGE, "range", AROUND_ZERO, z3=True, low=0, effort=500)["status"] != "proved"


def test_z3_counterexamples_are_confirmed():
    dent = "(x - 0.3)*(x - 0.3) + (y - 0.71)*(y - 0.71)"
    assert answer(dent, "range", UNIT, low=1e-8, effort=1)["status"] == "unknown"
    result = answer(dent, "range", UNIT, z3=True, low=1e-8, effort=1)
    assert (result["status"], result["method"]) == ("counterexample", "z3")
    assert model_of(tree(dent)).predict([result["point"]])[0] == result["value"] < 1e-8

    dip = "(x - 0.3)*(x - 0.3)*(x - 0.3) - 1e-6*x"
    result = answer(dip, "monotonicity", UNIT, z3=True, feature=0, effort=1)
    assert (result["status"], result["method"]) == ("counterexample", "z3")
    before, after = model_of(tree(dip)).predict([result["low"], result["high"]])
    assert before > after


def test_z3_is_not_given_numbers_that_double_in_length():
    nodes = tree(RIDGE)["nodes"]
    ridge = len(nodes) - 1
    nodes.append({"op": "const", "value": 0.9})
    nodes += [{"op": "mul", "left": at, "right": at} for at in range(ridge + 1, ridge + 13)]
    nodes.append({"op": "add", "left": ridge, "right": len(nodes) - 1})
    result = answer({"nodes": nodes}, "range", AROUND_ZERO, z3=True, low=-1e-9, effort=9)
    assert result["status"] == "unknown"


def test_z3_is_optional(monkeypatch):
    monkeypatch.setitem(sys.modules, "z3", None)
    assert answer(RIDGE, "range", AROUND_ZERO, z3=None, low=-1e-9, effort=9)["status"] == "unknown"
    with pytest.raises(ImportError, match="z3-solver"):
        answer("x", "range", z3=True)


def test_the_overall_status_is_the_worst():
    unknown = {"kind": "range", "low": -1e-9, "effort": 9}
    checks = ["domain", unknown, "convexity", {"kind": "range", "high": 1}]
    statuses = ["proved", "unknown", "unsupported", "counterexample"]
    for count in range(1, 5):
        report = FormulaVerifier.verify(tree(RIDGE), checks[:count], bounds=AROUND_ZERO, z3=False)
        assert [result["status"] for result in report["results"]] == statuses[:count]
        assert report["status"] == statuses[count - 1]
    assert FormulaVerifier.verify({"kind": "sym.spline@1"})["status"] == "unsupported"


def test_ways_to_spell_one_request():
    formula, check = tree("x*y"), {"kind": "monotonicity", "feature": 1}
    bounds = [[0, 1], [-2, 3]]
    expected = FormulaVerifier.verify(formula, [check], bounds=bounds)
    assert expected["status"] == "proved"
    named = {"checks": [check | {"feature": "b"}], "bounds": {"b": (-2, 3), "a": (0, 1)}}
    for report in (
        FormulaVerifier.verify(json.dumps(formula), (check,), bounds=np.float32(bounds)),
        FormulaVerifier.verify(formula, {"checks": [check | {"bounds": bounds}], "nFeatures": 2}),
        FormulaVerifier.verify(formula, checks=[check], bounds=pd.DataFrame(bounds)),
        FormulaVerifier.verify(
            formula, [check | {"feature": np.int8(1)}], bounds=list(np.array(bounds))
        ),
        FormulaVerifier.verify(formula, **named, feature_names=np.array(["a", "b"])),
        FormulaVerifier.verify(
            formula, [check], bounds=pd.DataFrame(named["bounds"]).T, feature_names=["a", "b"]
        ),
    ):
        assert report == expected
    assert answer("x*y", "domain", [[0, None], [-np.inf, 1]])["bounds"] == [[0, 1e12], [-1e12, 1]]


def test_any_number_of_features_can_be_bounded_by_name():
    names = [f"f{j}" for j in range(1200)]
    bounds = {name: (j, j + 1) for j, name in reversed(list(enumerate(names)))}
    (result,) = FormulaVerifier.verify(tree("x"), bounds=bounds, feature_names=names)["results"]
    assert result["bounds"] == [[j, j + 1] for j in range(1200)]


@pytest.mark.parametrize("name", GOLDEN_NAMES)
def test_published_formulas_are_enclosed(name):
    bundle, case = golden(name)
    X, model = np.array(case["X_test"]), wlearn.load(bundle)
    result = answer(model.formula(), "range", np.c_[X.min(0), X.max(0)], effort=500)
    margins = model.decision_function(X).reshape(len(X), -1)[:, 0]
    least, most = result["enclosure"]  # an end is None where nested divisions may overflow
    assert (least, most) != (None, None)
    assert least is None or least <= margins.min()
    assert most is None or most >= margins.max()


def test_a_model_supplies_its_formula_and_its_names():
    X = pd.DataFrame(np.random.default_rng(0).uniform(1, 2, (60, 3)), columns=["a", "b", "c"])
    model = make().fit(X, X["a"] - 2 * X["b"])
    checks = [{"kind": "monotonicity", "feature": name} for name in "ab"]
    rising, falling = model.verify(checks, bounds=dict.fromkeys("abc", (1, 2)))["results"]
    assert (rising["status"], falling["status"]) == ("proved", "counterexample")
    with pytest.raises(ValidationError, match="bounds has 2 features, but 3 are expected"):
        model.verify(bounds=[[1, 2]] * 2)


X_NODE = {"op": "var", "feature": 0}
LOOP = []
LOOP.append(LOOP)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("x0 + 1", "formula is not valid JSON"),
        (None, "formula must be an object"),
        ({}, "formula.nodes must be a list of 1 to 255"),
        ({"nodes": [X_NODE] * 256}, "formula.nodes must be a list of 1 to 255"),
        ({"nodes": [X_NODE] * 10**6}, "formula must hold at most"),
        ({"nodes": LOOP}, "nested more than"),
        ({"nodes": [3]}, r"nodes\[0\].op must be one of 'const'"),
        ({"nodes": [X_NODE | {"opId": 2}]}, "opId must be 1 for 'var'"),
        ({"nodes": [{"op": "neg", "left": 0}]}, "must be an earlier node"),
        ({"nodes": [X_NODE, {"op": "add", "left": 0, "right": 1}]}, r"nodes\[1\].right must be"),
        ({"nodes": [{"op": "var", "feature": 2**40}]}, "feature must be an integer from 0"),
        ({"nodes": [{"op": "const", "value": math.nan}]}, "value must be a finite number; got nan"),
        (family(term("add", 0, 3)), r"terms\[0\].featureB must be an integer from 0 to 2"),
        (family(term("sin", 0), bias=None), "formula.bias must be a finite number"),
    ],
)
def test_malformed_formulas(formula, message):
    with pytest.raises(ValidationError, match=message):
        FormulaVerifier.verify(formula)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bound": UNIT}, "no option 'bound'; it takes checks, bounds"),
        ({"bounds": [[0, 1]]}, "reads feature 1"),
        ({"bounds": UNIT, "n_features": 2}, "bounds has 3 features, but 2 are expected"),
        ({"bounds": [0, 1]}, r"\[low, high\] pair per feature"),
        ({"bounds": [[0, 1], [2, 1]]}, "feature 1: low 2 is above high 1"),
        ({"bounds": [[0, math.nan], [0, 1]]}, "feature 0: high must be a number.*got nan"),
        ({"bounds": [[0, 1], ["0", 1]]}, "feature 1: low must be a number"),
        ({"bounds": {"c": [0, 1]}, "feature_names": ["a", "b"]}, "no feature is named 'c'"),
        ({"bounds": {"a": [0, 1]}, "feature_names": ["a", "a"]}, "several features are named 'a'"),
        ({"bounds": np.broadcast_to(0.0, (10**9, 2))}, "options must hold at most"),
        ({"bounds": np.empty((10**9, 0))}, "options must hold at most"),
        ({"n_features": 2**32 + 2}, "n_features must be an integer from 1 to 100000"),
        ({"checks": ["domain"] * 11, "n_features": 10**5}, "checks times features"),
        ({"effort": 10**8}, "effort must be an integer from 1 to 10000000"),
        ({"z3": "yes"}, "z3 must be True, False or None"),
        ({"checks": []}, "at least one check"),
        ({"checks": ["domain"] * 1001}, "at most 1000"),
        ({"checks": [{"feature": 0}]}, "a check must be a name"),
        ({"checks": ["monotonicity"]}, "feature must be an integer from 0 to 1; got no value"),
        ({"checks": [{"kind": "monotonicity", "feature": 2}], "n_features": 2}, "0 to 1; got 2"),
        ({"checks": [{"kind": "monotonicity", "direction": "up"}]}, "direction must be one of"),
        ({"checks": [{"kind": "range", "max": 1}]}, "range has no option 'max'"),
        ({"checks": [{"kind": "range", "low": 2, "high": 1}]}, "low 2 is above high 1"),
        ({"checks": [{"kind": "range", "low": math.nan}]}, "low must be a number"),
        ({"checks": [{"kind": "range", "tolerance": -1}]}, "tolerance must be"),
        ({"checks": [{"kind": "range", "points": [[0]]}]}, "lists of 2 finite numbers"),
        ({"checks": ["equivalence"]}, "other must be an object"),
    ],
)
def test_malformed_options(options, message):
    with pytest.raises(ValidationError, match=message):
        FormulaVerifier.verify(tree("x + y"), **options)


def test_a_long_check_can_be_cancelled():
    calls = []

    @ffi.callback("int(void *, const char *, double)")
    def monitor(_context, _stage, fraction):
        calls.append(fraction)
        return len(calls) > 1

    check = {"kind": "equivalence", "other": tree("1 - cos(x)*cos(x)"), "effort": 10**7}
    stated = document(tree("sin(x)*sin(x)")), document([check | {"bounds": [[0, 1]]}])
    with pytest.raises(CancelledError):
        read_json(lib.basis_verify, *stated, 0, ffi.new("basis_run *", (1, monitor, ffi.NULL)))
    assert calls[1] < 1
