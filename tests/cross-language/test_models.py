"""Every case of fixtures/models.json, fitted in each runtime and opened in each."""

import pytest
import wlearn
from wlearn.bundle import encode_bundle

from conformance.cases import MODELS
from conformance.compare import DERIVED_TOLERANCE, assert_close, fixed_by_the_data, is_default_model
from conformance.edits import Parts
from conformance.runtime import COMMANDS, REFERENCE
from wlearn_basis import BasisRegressor

pytestmark = pytest.mark.parametrize("model", MODELS)


def fitted(runtime, model):
    return runtime.fit(MODELS[model].training, MODELS[model].observation).accepted()


def reopened(runtime, writer, model):
    return runtime.load(fitted(writer, model).bundle, MODELS[model].observation).accepted()


@pytest.mark.parametrize("runtime", [name for name in COMMANDS if name != REFERENCE], indirect=True)
def test_fresh_fit(model, runtime, reference):
    case = MODELS[model]
    rows = len(case.observation["X_test"])
    ours, theirs = (
        fixed_by_the_data(fitted(each, model).seen, rows) for each in (runtime, reference)
    )
    assert_close(ours, theirs, case.fresh_tolerance)


def test_same_bytes(model, writer, runtime):
    written, saved_again = fitted(writer, model).bundle, reopened(runtime, writer, model).bundle
    assert Parts.of(saved_again).payload == Parts.of(written).payload
    assert saved_again == written


def test_same_results(model, writer, runtime):
    written = fitted(writer, model)
    ours, theirs = dict(reopened(runtime, writer, model).seen), dict(written.seen)
    # Such a file leaves the whitening to be factored anew. Predictions do not pass through it.
    if b"JITR" in Parts.of(written.bundle).payload or is_default_model(theirs):
        for name in ("features", "coefficients"):
            assert_close(ours.pop(name), theirs.pop(name), DERIVED_TOLERANCE, name)
    assert_close(ours, theirs, MODELS[model].loaded_tolerance)


def test_wlearn_nests_it(model, runtime):
    case, reply = MODELS[model], fitted(runtime, model)
    manifest, toc, blobs = wlearn.validate_bundle(reply.bundle, allow_legacy_manifest=False)
    assert manifest["typeId"].startswith(f"wlearn.{case.package}.{case.kind}@{case.version or ''}")
    artifact = {"id": toc[0]["id"], "mediaType": toc[0]["mediaType"], "data": blobs}
    assert encode_bundle(manifest, [artifact]) == reply.bundle, "not as wlearn would spell it"

    X = [row[::-1] if case.columns else row for row in case.observation["X_test"]]
    steps = {"model": reply.bundle}
    if case.kind == "transformer":
        features = wlearn.load(reply.bundle).transform(X)
        head = BasisRegressor(method="elm", n_components=4, scale=1.0, alpha=1.0)
        steps["head"] = head.fit(features, range(len(X))).save()
        expected = head.predict(features)
    else:
        expected = wlearn.load(reply.bundle).predict(X)
    assert wlearn.load(pipeline_of(steps)).predict(X).tolist() == expected.tolist()


def pipeline_of(steps):
    """Pipeline.save would write each step anew in Python; this nests the bytes as they are."""
    return encode_bundle(
        {"typeId": "wlearn.pipeline@1", "steps": [{"name": name, "params": {}} for name in steps]},
        [
            {"id": name, "mediaType": "application/x-wlearn-bundle", "data": bundle}
            for name, bundle in steps.items()
        ],
    )
