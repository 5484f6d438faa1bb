"""Python allocates nothing per row, beyond the result, on the way to the engine."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from samples import make, settings

from wlearn_basis import sklearn as strict

ROWS = 130_000
# NumPy's reductions buffer up to 64 KiB. One byte per row would be more than this.
SLACK = 100_000


def extra_bytes(call, *arguments, **keywords):
    tracemalloc.start()
    try:
        result = call(*arguments, **keywords)
        return tracemalloc.get_traced_memory()[1] - getattr(result, "nbytes", 0)
    finally:
        tracemalloc.stop()


def mapped(array, path):
    np.save(path, array)
    return np.load(path, mmap_mode="r")


@pytest.fixture(scope="module")
def data():
    X = np.random.default_rng(0).uniform(-1, 1, (ROWS, 2))
    return X, (X[:, 0] > 0).astype(np.int64)


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("holder", ["array", "memmap", "frame"])
def test_inputs(data, holder, dtype, order, tmp_path):
    X, y = (np.asarray(array, dtype, order) for array in data)
    weights = y + 1
    expected = make("regressor", n_components=4).fit(X.astype(float, "C"), y, weights).predict(X)
    if holder == "memmap":
        X, y, weights = (mapped(a, tmp_path / f"{i}.npy") for i, a in enumerate((X, y, weights)))
    elif holder == "frame":
        X, y = pd.DataFrame(X, columns=["u", "v"]), pd.Series(y)
    model, mapper = make("regressor", n_components=4), make("transformer", n_components=4)
    assert extra_bytes(model.partial_fit, X, y, weights) < SLACK
    assert extra_bytes(model.fit, X, y, weights) < SLACK
    assert extra_bytes(model.predict, X) < SLACK
    assert extra_bytes(model.score, X, y, weights) < SLACK
    assert extra_bytes(mapper.fit_transform, X) < SLACK
    assert np.array_equal(model.predict(X), expected)


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int32", "uint32", "int64", "uint64", "bool"])
def test_labels(data, dtype, tmp_path):
    X, y = data[0], mapped(data[1].astype(dtype), tmp_path / "y.npy")
    model = make("classifier", n_components=4)
    assert extra_bytes(model.partial_fit, X, y, classes=np.array([0, 1], dtype)) < SLACK
    assert extra_bytes(model.partial_fit, X, y) < SLACK
    assert extra_bytes(model.fit, X, y) < SLACK
    assert extra_bytes(model.score, X, y) < SLACK
    assert extra_bytes(model.predict_proba, X) < SLACK
    assert model.score(X, y) == np.mean(model.predict(X) == y) > 0.8


def test_the_strict_classes(data, tmp_path):
    X, y = mapped(np.asarray(data[0], "float32", "F"), tmp_path / "X.npy"), data[1]
    model = strict.BasisClassifier(**settings("classifier", n_components=4))
    model.fit(X[:100], y[:100])  # scikit-learn imports some modules on first use
    assert extra_bytes(model.fit, X, y) < SLACK
    assert extra_bytes(model.predict_proba, X) < SLACK
