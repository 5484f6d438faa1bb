"""Random formulas: dense sampling through predict never contradicts the verifier."""

import itertools
from collections import Counter

import numpy as np
import pytest
from verify_samples import FEATURES, model_of, random_bounds, random_family, random_tree

from wlearn_basis.errors import ValidationError
from wlearn_basis.sym import FormulaVerifier

CASES = 150
each_form = pytest.mark.parametrize("make", [random_tree, random_family])


def cases(make, seed):
    """Formulas that do not overflow, each with its model, a box, points in it and their values."""
    rng = np.random.default_rng(seed)
    for _ in range(CASES):
        formula, bounds = make(rng), random_bounds(rng)
        marks = [[low, high, np.clip(0, low, high)] for low, high in bounds]
        X = np.r_[list(itertools.product(*marks)), rng.uniform(*bounds.T, (1500, FEATURES))]
        model = model_of(formula)
        try:
            values = model.predict(X)
        except ValidationError:
            continue
        yield rng, formula, model, bounds, X, values


def ask(formula, bounds, kind, **claim):
    report = FormulaVerifier.verify(
        formula, [{"kind": kind, **claim}], bounds=bounds, effort=2000, z3=False
    )
    (result,) = report["results"]
    for key in {"point", "low", "high"} & result.keys():
        assert np.all((bounds[:, 0] <= result[key]) & (result[key] <= bounds[:, 1]))
    return result


def assert_decided(statuses, proved=0.25, refuted=0.1):
    counts = Counter(statuses)
    assert len(statuses) > 0.9 * CASES
    assert counts["proved"] > proved * len(statuses), counts
    assert counts["counterexample"] > refuted * len(statuses), counts
    assert counts["unknown"] < 0.1 * len(statuses), counts


def allowance(result):
    return result["tolerance"] + (np.inf if result["rounding"] is None else result["rounding"])


def protected_in_tree(formula, X):
    """Per row, whether NumPy's unprotected arithmetic leaves the region where the two agree."""
    plain = {"sub": np.subtract, "mul": np.multiply, "div": np.divide, "neg": np.negative}
    plain |= {"min": np.minimum, "max": np.maximum, "log": lambda a: np.log(a + 1e-12)}
    values, reached = [], np.zeros(len(X), bool)
    for node in formula["nodes"]:
        op, operands = node["op"], [values[node[key]] for key in ("left", "right") if key in node]
        if operands:
            value = (plain.get(op) or getattr(np, op))(*operands)
            reached |= (op == "div") & (np.abs(operands[-1]) < 1e-12)
            reached |= (op == "log") & (operands[0] < 1e-12)
            reached |= (op == "exp") & (np.abs(operands[0]) > 40)
        else:
            value = X[:, node["feature"]] if op == "var" else np.full(len(X), node["value"])
        reached |= ~(np.abs(value) <= 1e12)
        values.append(value)
    return reached


def protected_in_family(formula, X):
    plain = {"sub": np.subtract, "mul": np.multiply, "div": np.divide, "expclamp": np.exp}
    plain |= {"logabs": lambda z: np.log(abs(z) + 1e-6), "sqrtabs": lambda z: np.sqrt(abs(z))}
    values, reached = list(X.astype(np.float32).astype(float).T), np.zeros(len(X), bool)
    for each in formula["terms"]:
        op, a, b = each["op"], values[each["featureA"]], values[each["featureB"]]
        z = a * each["p0"] + each["p1"]
        operands = (a, b) if op in ("add", "sub", "mul", "div") else (z,)
        values.append((plain.get(op) or getattr(np, op))(*operands))
        reached |= (op in ("div", "logabs")) & (np.abs(operands[-1]) < 1e-6)
        reached |= (op == "expclamp") & (np.abs(z) > 6)
    return reached


@each_form
def test_range(make):
    statuses, tight = [], []
    for rng, formula, model, bounds, _, values in cases(make, 1):
        spread = np.ptp(values) + 1e-13 * np.abs(values).max()  # past the doubt about libm
        low, high = (
            values.min() - spread,
            values.max() + spread * rng.choice([-0.01, 0.001, 0.2, 1]),
        )
        result = ask(formula, bounds, "range", low=low, high=high)
        statuses.append(result["status"])
        least, most = result["enclosure"]
        assert least <= values.min()
        assert values.max() <= most
        tight.append(most - least <= 1.2 * spread + 1e-6 * np.abs(values).max())
        if result["status"] == "proved":
            assert low <= least <= most <= high
        if result["status"] == "counterexample":
            assert model.predict([result["point"]])[0] == result["value"]
            assert not low <= result["value"] <= high
    assert_decided(statuses)
    assert np.mean(tight) > 0.8


@each_form
@np.errstate(all="ignore")
def test_domain(make):
    statuses = []
    protected = protected_in_tree if make is random_tree else protected_in_family
    for _, formula, _, bounds, X, _ in cases(make, 2):
        result = ask(formula, bounds, "domain")
        statuses.append(result["status"])
        if result["status"] == "proved":
            assert not protected(formula, X).any()
        if result["status"] == "counterexample":
            assert protected(formula, np.array([result["point"]])).all()
    assert_decided(statuses)


@each_form
def test_monotonicity(make):
    statuses, close = [], []
    for rng, formula, model, bounds, X, values in cases(make, 3):
        for direction in (1, -1):
            feature = int(rng.choice([0, 0, 1]))
            result = ask(formula, bounds, "monotonicity", feature=feature, direction=direction)
            statuses.append(result["status"])
            if result["status"] == "proved":
                raised = X.copy()
                raised[:, feature] += rng.random(len(X)) ** 3 * (bounds[feature, 1] - X[:, feature])
                assert np.max(direction * (values - model.predict(raised))) <= allowance(result)
                close.append(allowance(result) <= 1e-5 * max(1, np.abs(values).max()))
            if result["status"] == "counterexample":
                step = np.subtract(result["high"], result["low"])
                assert step[feature] > 0
                assert np.count_nonzero(step) == 1
                before, after = model.predict([result["low"], result["high"]])
                assert (before, after) == (result["lowValue"], result["highValue"])
                assert direction * (before - after) > result["tolerance"]
    assert_decided(statuses)
    assert np.mean(close) > 0.85


def altered(formula, rng):
    """With one node's or term's operands swapped, or else another operator in its place."""
    key, sides = (
        ("nodes", ("left", "right")) if "nodes" in formula else ("terms", ("featureA", "featureB"))
    )
    parts = list(formula[key])
    at = rng.integers(5 if key == "nodes" else 0, len(parts))
    part = parts[at]
    if part["op"] in ("add", "sub", "mul", "div", "min", "max"):
        parts[at] = part | {sides[0]: part[sides[1]], sides[1]: part[sides[0]]}
    else:
        parts[at] = part | {
            "op": str(rng.choice(["abs", "neg"] if key == "nodes" else ["sin", "tanh"]))
        }
    return formula | {key: parts}


@each_form
def test_equivalence(make):
    statuses = []
    for rng, formula, model, bounds, X, values in cases(make, 4):
        other = altered(formula, rng)
        tolerance = rng.choice([1e-9, 0.3])
        result = ask(formula, bounds, "equivalence", other=other, tolerance=tolerance)
        statuses.append(result["status"])
        if result["status"] == "proved":
            assert np.abs(values - model_of(other).predict(X)).max() <= allowance(result)
        if result["status"] == "counterexample":
            pair = [each.predict([result["point"]])[0] for each in (model, model_of(other))]
            assert pair == [result["value"], result["otherValue"]]
            assert abs(pair[0] - pair[1]) > tolerance
    assert_decided(statuses)
