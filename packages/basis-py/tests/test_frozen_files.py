"""A file of each format version, with its outputs. They must open for good: never remake one."""

import json
from pathlib import Path

import numpy as np
import pytest
import wlearn

import wlearn_basis  # noqa: F401  (registers the loaders)

FOLDER = Path(__file__).parents[3] / "tests/fixtures/formats"
NAMES = [
    "regressor-1",
    "classifier-2",
    "transformer-1",
    "regressor-3",
    "classifier-3",
    "transformer-2",
    "classifier-3-checkpoint",
]


def frozen(name):
    return (FOLDER / f"{name}.wlrn").read_bytes(), json.loads((FOLDER / f"{name}.json").read_text())


@pytest.mark.parametrize("name", NAMES)
def test_opens_whole(name):
    data, case = frozen(name)
    model = wlearn.load(data)
    assert model.save() == data
    for method, expected in case["outputs"].items():
        found = np.asarray(getattr(model, method)(case["X"]))
        if found.dtype.kind == "f":
            np.testing.assert_allclose(found, expected, rtol=1e-12, atol=1e-12)
        else:
            assert found.tolist() == expected


def test_the_checkpoint_carries_on():
    data, case = frozen("classifier-3-checkpoint")
    model = wlearn.load(data).partial_fit(case["X"], case["batch"])
    np.testing.assert_allclose(
        model.predict_proba(case["X"]), case["predict_proba_after_batch"], atol=1e-9
    )
