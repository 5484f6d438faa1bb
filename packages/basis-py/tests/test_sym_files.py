"""Files of symbolic models: the published package's, our own, and damaged ones."""

import copy
import json
import pickle
import struct

import numpy as np
import pandas as pd
import pytest
import wlearn
from numpy.testing import assert_allclose, assert_array_equal
from samples import run_python
from sym_samples import (
    CLASSES,
    GOLDEN,
    GOLDEN_NAMES,
    each_model,
    fitted,
    golden,
    make,
    rewritten,
    table,
    value_of_text,
)

from published import with_flat_margins
from wlearn_basis import BasisRegressor, sym
from wlearn_basis.errors import ValidationError

INSIDE = np.random.default_rng(0).uniform(-2, 2, (20, 3))
# The published text leaves out what these do.
PUBLISHED_FUNCTIONS = {
    "sqrt": lambda a: np.sqrt(np.abs(a)),
    "log": lambda a: np.log(np.abs(a)),
    "protected_div": np.divide,
}


def test_all_golden_files_are_here():
    assert len(GOLDEN_NAMES) == 12


@pytest.mark.parametrize("name", GOLDEN_NAMES)
def test_golden_file(name):
    data, case = golden(name)
    model, case = wlearn.load(data), with_flat_margins(case)
    assert type(model) is CLASSES[case["kind"]]
    for method in case.keys() & {"predict", "predict_proba", "decision_function", "transform"}:
        result = getattr(model, method)(case["X_test"])
        assert result.shape == np.shape(case[method])
        assert_allclose(result, case[method], 1e-9, 1e-12, err_msg=method)
    assert model.classes.tolist() == case.get("classes", [])
    for index, published in enumerate(case["formula_text"]):
        ours = value_of_text(model.formula("text", index), INSIDE)
        assert_allclose(ours, value_of_text(published, INSIDE, PUBLISHED_FUNCTIONS), 1e-9, 1e-12)
    assert model.formula() | {"text": ""} == case["formula_json"] | {"text": ""}
    assert len(model.frontier()) == case["frontier_length"]
    assert model.save() == data


def test_importing_the_package_is_enough_for_wlearn_load():
    program = f"""
        import sys, wlearn, wlearn_basis
        model = wlearn.load({str(GOLDEN / "family_regressor.wlrn")!r})
        print(type(model).__name__, model.formula("text") != "", "sympy" in sys.modules)
    """
    assert run_python(program) == "SymbolicRegressor True False"


def test_registering_again_takes_the_type_ids_back():
    data, _ = golden("tree_regressor")
    wlearn.register("wlearn.sym.regressor@1", lambda *_: "another package's")
    try:
        assert wlearn.load(data) == "another package's"
    finally:
        sym.registerSymLoaders()
    assert type(wlearn.load(data)) is sym.SymbolicRegressor


def test_a_legacy_model_loads_as_a_polygrad_family_and_is_refitted_in_c():
    model = wlearn.load(golden("legacy_multiclass")[0])
    budget = {"frontierSize": 2, "generations": 4, "population": 16, "seed": 8, "terms": 4}
    assert model.get_params() == budget | {"strategy": "family", "backend": "polygrad"}
    before = model.save()
    with pytest.raises(ValidationError, match="legacy JSON model cannot be refined"):
        model.refine_polygrad(*table("classifier"))
    assert model.save() == before
    data = model.set_params(backend="c").fit(*table("classifier")).save()
    assert wlearn.validate_bundle(data)[0]["typeId"] == "wlearn.sym.classifier@2"


def test_parameters_that_we_refuse_still_load_and_are_saved_again():
    params = {"strategy": "tree", "backend": "c", "broodSize": 2, "nJobs": "x", "note": {"a": [1]}}
    data = rewritten(golden("tree_regressor")[0], params=params)
    model, (X, y) = wlearn.load(data), table()
    assert model.predict(X).shape == y.shape
    assert model.save() == data
    with pytest.raises(ValidationError, match="broodSize"):
        model.set_params(note=None).fit(X, y)
    assert model.set_params(brood_size=None, population=16, generations=3).fit(X, y).is_fitted


def test_other_artifacts_are_passed_over():
    data, _ = golden("family_regressor")
    note = {"id": "a-note", "mediaType": "text/plain", "data": b"hello"}
    assert wlearn.load(rewritten(data, artifacts=[note])).save() == data


@pytest.mark.parametrize("unstated", [{}, {"mediaType": None}])
def test_a_legacy_file_without_a_media_type_is_saved_with_one(unstated):
    manifest, (entry,), payload = wlearn.validate_bundle(golden("legacy_multiclass")[0])
    del manifest["artifacts"], entry["mediaType"]
    manifest["metadata"]["engine"] = "pg-family"
    parts = [json.dumps(part).encode() for part in (manifest, [entry | unstated])]
    header = struct.pack("<4s3I", b"WLRN", 1, *map(len, parts))
    model = wlearn.load(b"".join([header, *parts, payload]))
    assert wlearn.load(model.save()).formula() == model.formula()


def test_labels_that_are_not_whole_numbers():
    data, case = golden("family_binary")
    metadata = wlearn.validate_bundle(data)[0]["metadata"] | {"classes": [0.5, 3e9]}
    model = wlearn.load(rewritten(data, metadata=metadata))
    expected = np.where(np.array(case["predict"]) == 7, 3e9, 0.5)
    assert_array_equal(model.predict(case["X_test"]), expected)
    assert model.classes_.tolist() == [0.5, 3e9]
    assert model.score(case["X_test"], expected) == 1


@each_model
def test_saving_pickling_and_copying(kind, strategy, tmp_path):
    X, y = table(kind)
    frame = pd.DataFrame(X, columns=["u", "v", "w"])
    model = make(kind, strategy, frontierSize=9, n_jobs=1).fit(frame, y)
    data = model.save(tmp_path / "model.wlrn")
    loaded = CLASSES[kind].load(tmp_path / "model.wlrn")
    assert loaded.get_params() | {"n_jobs": 1} == model.get_params()
    assert "n_jobs" not in wlearn.validate_bundle(data, allow_legacy_manifest=False)[0]["params"]
    for twin in (loaded, pickle.loads(pickle.dumps(model)), copy.deepcopy(model)):
        assert twin.save() == data
        assert twin.frontier() == model.frontier()
        assert_array_equal(twin.predict(frame[["w", "u", "v"]]), model.predict(X))


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "model.wlrn"
    before = fitted()[0].save(path)
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        fitted("classifier")[0].save(path)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [before]


def test_a_class_loads_only_its_own_files():
    data, _ = golden("tree_regressor")
    for cls in (sym.SymbolicClassifier, BasisRegressor):
        with pytest.raises(ValidationError, match="cannot load a wlearn.sym.regressor@1"):
            cls.load(data)
    with pytest.raises(wlearn.BundleError, match="SHA-256"):
        sym.SymbolicRegressor.load(data[:-1] + bytes([data[-1] ^ 1]))


@pytest.mark.parametrize("payload", [b"{", b"\xff", b"NaN", b"[" * 100_000], ids=lambda b: b[:3])
def test_legacy_payloads_that_are_not_json(payload):
    with pytest.raises(ValidationError, match="legacy payload is not valid JSON"):
        wlearn.load(rewritten(golden("legacy_multiclass")[0], lambda _: payload))
