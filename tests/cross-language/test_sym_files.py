"""The files that the published wlearn-sym 0.2.2 wrote, as they are and edited."""

import numpy as np
import pytest

from conformance.cases import EDITED_SYM_FILES, SYM_GOLDEN, read
from conformance.compare import assert_close
from conformance.edits import apply_edits

OUTPUTS = {"predict", "predict_proba", "decision_function", "transform"}


@pytest.mark.parametrize("name", sorted(path.stem for path in SYM_GOLDEN.glob("*.wlrn")))
def test_golden_symbolic_file(name, runtime, reference):
    case, bundle = read(SYM_GOLDEN / f"{name}.json"), (SYM_GOLDEN / f"{name}.wlrn").read_bytes()
    reply = runtime.load(bundle, {"X_test": case["X_test"]}).accepted()
    assert reply.bundle == bundle
    for key in OUTPUTS & case.keys():
        actual = np.array(reply.seen[key], float)
        np.testing.assert_allclose(actual, np.ravel(case[key]), 1e-9, 1e-12, err_msg=key)
    assert reply.seen["classes"] == case.get("classes", [])
    # The published package spells its text otherwise.
    ours = reference.load(bundle, {"X_test": case["X_test"]}).accepted()
    assert reply.seen["formula_text"] == ours.seen["formula_text"]
    assert_close(
        reply.seen["formula_json"][0] | {"text": ""}, case["formula_json"] | {"text": ""}, 0
    )
    assert len(reply.seen["frontier"]) == case["frontier_length"]


@pytest.mark.parametrize("name", EDITED_SYM_FILES)
def test_edited_symbolic_file(name, runtime, reference):
    case = EDITED_SYM_FILES[name]
    edited = apply_edits((SYM_GOLDEN / f"{case['from']}.wlrn").read_bytes(), case)
    observe = {"X_test": [[0.5, -1, 2]]}
    reply, expected = runtime.load(edited, observe), reference.load(edited, observe)
    assert reply.code == case["code"], reply
    assert reply.bundle == expected.bundle
    assert_close(reply.seen, expected.seen, 1e-12)
