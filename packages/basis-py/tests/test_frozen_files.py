"""A file of each format version, with its outputs. They must open for good: never remake one."""

import json
from pathlib import Path

import numpy as np
import pytest
import wlearn
from wlearn.registry import get_registry

import wlearn_basis  # noqa: F401  (registers the loaders)

FOLDER = Path(__file__).parents[3] / "tests/fixtures/formats"
NAMES = sorted(path.stem for path in FOLDER.glob("*.wlrn"))
# BAS4 may still change. It gets its files when it is released.
UNRELEASED = {f"wlearn.basis.{each}" for each in ("regressor@4", "classifier@4", "transformer@3")}


def frozen(name):
    return (FOLDER / f"{name}.wlrn").read_bytes(), json.loads((FOLDER / f"{name}.json").read_text())


def test_every_type_id_and_payload_has_a_file():
    bundles = [wlearn.decode_bundle(frozen(name)[0]) for name in NAMES]
    ours = {each for each in get_registry() if each.startswith(("wlearn.basis.", "wlearn.sym."))}
    assert {manifest["typeId"] for manifest, _, _ in bundles} == ours - UNRELEASED
    magics = {bytes(payload[:4]).decode() for _, _, payload in bundles}
    assert magics == {"BAS1", "BAS2", "BAS3", "BAM1", "SYM1", "SYM2", "SYM3"}


@pytest.mark.parametrize("name", NAMES)
def test_opens_whole(name):
    data, case = frozen(name)
    model = wlearn.load(data)
    if wlearn.decode_bundle(data)[2][:4] == b"BAS3":  # which is read, and saved as BAS4
        converted = wlearn.load(model.save())
        assert converted.get_params() == model.get_params()
        assert converted.save() == model.save()
        assert_outputs(converted, case)
    else:
        assert model.save() == data
    assert_outputs(model, case)


def assert_outputs(model, case):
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
