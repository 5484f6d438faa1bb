"""The published wlearn-basis 0.1.0 opens our files and predicts alike. Run by `tox -e compat`."""

import json
import os
import subprocess

import numpy as np
import open_files
import pytest
import wlearn

from published import with_flat_margins
from wlearn_basis import BasisClassifier, BasisRegressor, BasisTransformer

rng = np.random.default_rng(0)
X, X_TEST = rng.normal(size=(150, 5)), rng.normal(size=(40, 5))
WEIGHTS = rng.uniform(0.1, 3, len(X))
VALUES = np.sin(X[:, 0]) + X[:, 1] * X[:, 2]
TWO_LABELS = (VALUES > 0).astype(int)
THREE_LABELS = np.array([-7, 2, 40])[np.digitize(VALUES, [-0.5, 0.5])]

MAPS = {
    "rff": {"method": "rff", "gamma": 0.2},
    "nystrom": {"method": "nystrom", "gamma": 0.2},
    **{
        f"{method}-{sampling}-{activation}": {
            "method": method,
            "sampling": sampling,
            "activation": activation,
            "scale": 0.7,
        }
        for method in ["elm", "rvfl"]
        for sampling in ["gaussian", "swim"]
        for activation in ["tanh", "relu"]
    },
}
ROLES = {
    "regressor": (BasisRegressor, {"alpha": 0.1}, VALUES),
    "ridge-2": (BasisClassifier, {"alpha": 0.1, "readout": "ridge"}, TWO_LABELS),
    "ridge-3": (BasisClassifier, {"alpha": 0.1, "readout": "ridge"}, THREE_LABELS),
    "logistic-2": (BasisClassifier, {"alpha": 1, "readout": "logistic"}, TWO_LABELS),
    "logistic-3": (BasisClassifier, {"alpha": 1, "readout": "logistic"}, THREE_LABELS),
    "map-regression": (BasisTransformer, {"task": "regression"}, VALUES),
    "map-classification": (BasisTransformer, {"task": "classification"}, THREE_LABELS),
}
CASES = {f"{role}_{name}": (role, MAPS[name]) for role in ROLES for name in MAPS}
CASES |= {
    "more-landmarks-than-rows": ("regressor", MAPS["nystrom"] | {"n_components": 200}),
    "one-component": ("regressor", MAPS["rff"] | {"n_components": 1}),
    "largest-seed": ("ridge-3", MAPS["rff"] | {"seed": 2**32 - 1}),
    "class-weight": ("logistic-3", MAPS["rff"] | {"class_weight": "balanced"}),
    "one-thread": ("regressor", MAPS["rff"] | {"n_jobs": 1}),
}


# With the rest automatic, the learnt metric and the calibration fold into the stored numbers.
AUTOMATIC = {
    f"automatic-{role}-{method}-{sampling}": (model_class, y, method, sampling)
    for role, model_class, y in [
        ("regressor", BasisRegressor, VALUES),
        ("classifier", BasisClassifier, THREE_LABELS),
        ("map", BasisTransformer, VALUES),
    ]
    for method, sampling in [("rff", "gaussian"), ("elm", "swim"), ("rvfl", "gaussian")]
}


def create(role, settings):
    model_class, role_settings, _ = ROLES[role]
    return model_class(**{"n_components": 21} | role_settings | settings)


@pytest.fixture(scope="module")
def models():
    fitted = {
        name: create(role, settings).fit(X, ROLES[role][2], sample_weight=WEIGHTS)
        for name, (role, settings) in CASES.items()
    }
    for name, (model_class, y, method, sampling) in AUTOMATIC.items():
        fitted[name] = model_class(method=method, sampling=sampling).fit(X, y)
    steps = [
        ("map", create("map-regression", MAPS["nystrom"])),
        ("model", create("regressor", MAPS["elm-swim-tanh"])),
    ]
    fitted["pipeline"] = wlearn.Pipeline(steps).fit(X, VALUES)
    return fitted


@pytest.fixture(scope="module")
def published(models, tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    np.save(folder / "X.npy", X_TEST)
    for name, model in models.items():
        (folder / f"{name}.wlrn").write_bytes(model.save())
    sigmoid = create("regressor", MAPS["elm-gaussian-tanh"] | {"activation": "sigmoid"})
    sigmoid.fit(X, VALUES).save(folder / "sigmoid.wlrn")

    # Isolated mode keeps PYTHONPATH, and so our own package, out of that interpreter.
    command = [os.environ["BASIS_PUBLISHED_PYTHON"], "-I", open_files.__file__, folder]
    report = json.loads(subprocess.check_output(command))
    assert report["version"] == "0.1.0"
    return {name: with_flat_margins(results) for name, results in report["files"].items()}


@pytest.mark.parametrize("name", [*CASES, "pipeline"])
def test_same_results(models, published, name):
    ours = open_files.evaluate(models[name], X_TEST)
    assert published[name].keys() == ours.keys(), published[name]
    for method, values in ours.items():
        np.testing.assert_allclose(published[name][method], values, 1e-12, 1e-12, err_msg=method)


@pytest.mark.parametrize("name", AUTOMATIC)
def test_same_results_with_automatic_settings(models, published, name):
    # A tuned alpha can be tiny, and the coefficients then magnify the last bits of each feature.
    for method, values in open_files.evaluate(models[name], X_TEST).items():
        np.testing.assert_allclose(published[name][method], values, 1e-9, 1e-9, err_msg=method)


def test_a_newer_format_is_refused_rather_than_misread(published):
    assert published["sigmoid"]["error"].startswith("RegistryError")
