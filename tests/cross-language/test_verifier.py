"""Every runtime gives the same verdicts on the published formulas, and the same refusals."""

import numpy as np
import pytest

from conformance.cases import SYM_GOLDEN, read

FORMULAS = ["tree_regressor", "tree_multiclass", "family_regressor", "hierarchical_regressor"]
IDENTITY = {"nodes": [{"op": "var", "feature": 0}]}


def verdicts(runtime, formula):
    checks = [
        "domain",
        {"kind": "range", "low": -5, "high": 5},
        *({"kind": "monotonicity", "feature": 0, "direction": way} for way in (1, -1)),
        *({"kind": "equivalence", "other": other} for other in (formula, IDENTITY)),
        "convexity",
    ]
    boxes = [[-2, 2]] * 3, [[0.5, 0.6], [1, 1.1], [1.5, 1.6]]
    replies = (
        runtime.verify(formula, {"checks": checks, "bounds": box, "effort": 2000}) for box in boxes
    )
    return [result for reply in replies for result in reply.accepted().seen["results"]]


@pytest.mark.parametrize("name", FORMULAS)
def test_verifier_verdicts(name, runtime, reference):
    formula = read(SYM_GOLDEN / f"{name}.json")["formula_json"]
    results, expected = verdicts(runtime, formula), verdicts(reference, formula)
    statuses = [result["status"] for result in results]
    assert statuses == [result["status"] for result in expected]
    assert {"proved", "counterexample", "unsupported"} <= set(statuses)
    np.testing.assert_allclose(results[-6]["enclosure"], expected[-6]["enclosure"], 1e-4)


@pytest.mark.parametrize(
    "low, statuses", [(1, ["proved"] * 2), (-1, ["counterexample", "unknown"])]
)
def test_verifier_on_a_power(low, statuses, runtime):
    nodes = [
        *IDENTITY["nodes"],
        {"op": "const", "value": 0.75},
        {"op": "pow", "left": 0, "right": 1},
    ]
    options = {"checks": ["domain", "monotonicity"], "bounds": [[low, 1e60]], "effort": 2000}
    reply = runtime.verify({"kind": "sym.tree.formula@2", "nodes": nodes}, options).accepted()
    assert [result["status"] for result in reply.seen["results"]] == statuses


def test_verifier_refusal(runtime):
    reply = runtime.verify(IDENTITY, {"bounds": [[2, 1]]})
    assert reply.code == "ERR_VALIDATION"
    assert reply.message == "bounds of feature 0: low 2 is above high 1"
