"""A file of each format version, with its outputs. They must open for good: never remake one."""

import gc
import json
import re
import struct
from pathlib import Path

import numpy as np
import pytest
import wlearn
from wlearn.registry import get_registry

from wlearn_basis.errors import ValidationError

ROOT = Path(__file__).parents[3]
FOLDER = ROOT / "tests/fixtures/formats"
NAMES = sorted(path.stem for path in FOLDER.glob("*.wlrn"))


def frozen(name):
    return (FOLDER / f"{name}.wlrn").read_bytes(), json.loads((FOLDER / f"{name}.json").read_text())


def test_every_type_id_and_payload_has_a_file():
    bundles = [wlearn.decode_bundle(frozen(name)[0]) for name in NAMES]
    ours = {each for each in get_registry() if each.startswith(("wlearn.basis.", "wlearn.sym."))}
    assert {manifest["typeId"] for manifest, _, _ in bundles} == ours
    magics = {bytes(payload[:4]).decode() for _, _, payload in bundles}
    assert magics == {"BAS1", "BAS2", "BAS3", "BAS4", "BAM1", "SYM1", "SYM2", "SYM3"}


def tags_of(payload):
    at = 4
    while at < len(payload):
        tag, length = struct.unpack_from("<4sI", payload, at)
        yield tag.decode()
        at += 8 + length


def test_every_section_of_bas4_has_a_file():
    page = (ROOT / "docs/formats.md").read_text(encoding="utf-8")
    documented = set(re.findall(r"^\| `([A-Z]{4})` \|", page, re.MULTILINE)) | {"PROF"}
    payloads = [wlearn.decode_bundle(frozen(name)[0])[2] for name in NAMES]
    assert {tag for each in payloads if each[:4] == b"BAS4" for tag in tags_of(each)} == documented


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


@pytest.mark.parametrize("name", ["regressor-1", "sym-regressor-1"])
def test_a_refusal_that_is_kept_in_a_cycle_can_be_collected(name):
    manifest, (entry,), payload = wlearn.decode_bundle(frozen(name)[0])
    cut = wlearn.encode_bundle(manifest, [entry | {"data": bytes(payload[:-1])}])
    with pytest.raises(ValidationError) as refusal:
        wlearn.load(cut)
    refusal.value.cycle = refusal
    del refusal
    assert gc.collect() > 0


def assert_outputs(model, case):
    # Large coefficients magnify the last bit, in which machines differ.
    tolerance = case.get("loaded_tolerance", 1e-12)
    for method, expected in case["outputs"].items():
        found = np.asarray(getattr(model, method)(case["X"]))
        if found.dtype.kind == "f":
            np.testing.assert_allclose(found, expected, rtol=tolerance, atol=tolerance)
        else:
            assert found.tolist() == expected


@pytest.mark.parametrize(
    ("name", "method"),
    [
        ("classifier-3-checkpoint", "predict_proba"),
        ("classifier-4-checkpoint", "predict_proba"),
        ("regressor-4-checkpoint", "predict"),
    ],
)
def test_an_exact_checkpoint_carries_on(name, method):
    data, case = frozen(name)
    model = wlearn.load(data).partial_fit(case["X"], case["batch"])
    np.testing.assert_allclose(
        getattr(model, method)(case["X"]), case[f"{method}_after_batch"], atol=1e-9
    )


def test_an_adapting_checkpoint_carries_on():
    """Its refit may improve with each release, so only what it has learnt is checked."""
    data, case = frozen("classifier-4-adapting")
    model = wlearn.load(data)
    for _ in range(10):
        model.partial_fit(case["X"], case["batch"])
    assert case["outputs"]["predict"] != case["batch"]
    assert model.predict(case["X"]).tolist() == case["batch"]
