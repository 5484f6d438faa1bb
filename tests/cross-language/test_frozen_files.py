"""Our own file of each type id, with what it predicted when it was written."""

import numpy as np
import pytest

from conformance.cases import FROZEN, read
from conformance.compare import LOADED_TOLERANCE, assert_close
from conformance.edits import Parts


@pytest.mark.parametrize("name", sorted(path.stem for path in FROZEN.glob("*.wlrn")))
def test_frozen_file(name, runtime):
    case, bundle = read(FROZEN / f"{name}.json"), (FROZEN / f"{name}.wlrn").read_bytes()
    outputs = case["outputs"]
    observe = {"X_test": case["X"], "coverage": 0.9 if "predict_interval" in outputs else None}
    observe["set_coverage"] = 0.9 if "predict_set" in outputs else None
    reply = runtime.load(bundle, observe).accepted()
    if Parts.of(bundle).payload.startswith(b"BAS3"):  # which is converted on reading
        assert Parts.of(reply.bundle).payload.startswith(b"BAS4")
        assert runtime.load(reply.bundle, observe) == reply
    else:
        assert reply.bundle == bundle
    seen = {"transform": reply.seen.get("features"), **reply.seen}
    if "interval" in seen:
        seen["predict_interval"] = seen["interval"]["lower"] + seen["interval"]["upper"]
    tolerance = case.get("loaded_tolerance", LOADED_TOLERANCE)
    for method, expected in outputs.items():
        assert_close(seen[method], np.ravel(expected).tolist(), tolerance, method)
