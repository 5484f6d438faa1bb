"""Small data sets and settings that the tests share."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
import wlearn

from wlearn_basis import BasisClassifier, BasisRegressor, BasisTransformer

CLASSES = {
    "regressor": BasisRegressor,
    "classifier": BasisClassifier,
    "transformer": BasisTransformer,
}
# Nothing here is "auto", so these mean the same whatever the automatic settings choose.
MAPS = {
    name: {"n_components": 24, "gamma": 0.5, "scale": 1.0, "kernel": "rbf", **settings}
    for name, settings in {
        "rff": {"method": "rff"},
        "elm": {"method": "elm"},
        "elm-sigmoid": {"method": "elm", "activation": "sigmoid"},
        "elm-swim": {"method": "elm", "sampling": "swim"},
        "rvfl-relu": {"method": "rvfl", "activation": "relu"},
        "nystrom": {"method": "nystrom"},
        "nystrom-matern32": {"method": "nystrom", "kernel": "matern32"},
        "nystrom-laplace": {"method": "nystrom", "kernel": "laplace"},
    }.items()
}
READOUTS = {
    "regressor": {"alpha": 0.01},
    "classifier": {"alpha": 0.01, "readout": "ridge"},
    "transformer": {},
}

each_kind = pytest.mark.parametrize("kind", CLASSES)
each_map = pytest.mark.parametrize("map_name", MAPS)


def settings(kind, map_name="rff", **changes):
    return MAPS[map_name] | READOUTS[kind] | changes


def make(kind, map_name="rff", **changes):
    return CLASSES[kind](**settings(kind, map_name, **changes))


def table(kind="regressor", rows=90, columns=3, seed=0):
    """Inputs and a smooth target, which a classifier gets as the labels 0, 1 and 2."""
    X = np.random.default_rng(seed).uniform(-1, 1, (rows, columns))
    y = np.sin(2 * X[:, 0]) + X[:, -1] ** 2
    return X, np.digitize(y, [0, 0.7]) if kind == "classifier" else y


def fitted(kind, map_name="rff", **changes):
    X, y = table(kind)
    return make(kind, map_name, **changes).fit(X, y), X, y


def output(model, X):
    """The most telling numbers that a model gives."""
    name = next(n for n in ("decision_function", "predict", "transform") if hasattr(model, n))
    return getattr(model, name)(X)


def assert_close(actual, expected, tolerance):
    """Within the tolerance, relative to max(1, |expected|)."""
    expected = np.asarray(expected)
    assert np.shape(actual) == expected.shape
    assert np.max(np.abs(actual - expected) / np.maximum(1, np.abs(expected))) <= tolerance


def manifest_of(model):
    return wlearn.decode_bundle(model.save())[0]


def rewritten(data, edit=lambda manifest: None, edit_artifacts=lambda artifacts: None):
    """A bundle with valid hashes, after edits to its manifest or its artifacts."""
    manifest, toc, blobs = wlearn.decode_bundle(data)
    artifacts = [{**toc[0], "data": bytearray(blobs)}]
    edit(manifest)
    edit_artifacts(artifacts)
    return wlearn.encode_bundle(manifest, artifacts)


def run_python(program, **environment):
    """Run a program in a fresh interpreter that can import these modules; return what it prints."""
    path = os.pathsep.join([str(Path(__file__).parent), *sys.path])
    result = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(program)],
        env=os.environ | {"PYTHONPATH": path} | environment,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout.strip()
