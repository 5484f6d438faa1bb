"""The files that the published wlearn-basis 0.1.0 wrote, with what it predicted from them."""

import numpy as np
import pytest
import wlearn

from conformance.cases import GOLDEN, GOLDEN_FRESH_TOLERANCES, read
from conformance.compare import LOADED_TOLERANCE, assert_close, inner_products
from published import with_flat_margins

RECORDED_AS = {
    "predict": "predict",
    "predict_proba": "predict_proba",
    "decision_function": "decision_function",
    "features": "transform",
}


def expected_of(case):
    case = with_flat_margins(case)
    return {name: np.ravel(case[key]).tolist() for name, key in RECORDED_AS.items() if key in case}


def basis_steps(bundle):
    """A bundle itself or, for a pipeline, the basis models within it in the order of running."""
    manifest, toc, blobs = wlearn.validate_bundle(bundle)
    if "steps" not in manifest:
        return [bundle]
    nested = {entry["id"]: bytes(blobs[entry["offset"] :][: entry["length"]]) for entry in toc}
    return [step for each in manifest["steps"] for step in basis_steps(nested[each["name"]])]


def test_every_golden_file_is_listed():
    assert sorted(GOLDEN_FRESH_TOLERANCES) == sorted(path.stem for path in GOLDEN.glob("*.wlrn"))


@pytest.mark.parametrize("name", GOLDEN_FRESH_TOLERANCES)
def test_golden_file(name, runtime):
    case = read(GOLDEN / f"{name}.json")
    X = case["X_test"]
    for step in basis_steps((GOLDEN / f"{name}.wlrn").read_bytes()):
        reply = runtime.load(step, {"X_test": X}).accepted()
        assert reply.bundle == step
        X = np.reshape(reply.seen["features"], (len(X), -1)).tolist()
    expected = expected_of(case)
    assert_close({key: reply.seen[key] for key in expected}, expected, LOADED_TOLERANCE)


@pytest.mark.parametrize("name", [name for name, bound in GOLDEN_FRESH_TOLERANCES.items() if bound])
def test_golden_refit(name, runtime):
    case = read(GOLDEN / f"{name}.json")
    training = {key: case[key] for key in ("kind", "params", "X", "y", "sample_weight")}
    seen = runtime.fit(training, {"X_test": case["X_test"]}).accepted().seen
    expected = expected_of(case)
    actual = {key: seen[key] for key in expected}
    if case["kind"] == "transformer" and case["params"]["method"] == "nystrom":
        rows = len(case["X_test"])
        actual, expected = (inner_products(each["features"], rows) for each in (actual, expected))
    assert_close(actual, expected, GOLDEN_FRESH_TOLERANCES[name])
