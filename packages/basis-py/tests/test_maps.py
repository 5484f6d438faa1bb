"""Feature maps against the formulas and random streams of the file format."""

import math

import numpy as np
import oracle
import pytest
from samples import assert_close, each_map, make, table

from wlearn_basis import BasisTransformer
from wlearn_basis.errors import ValidationError

each_kernel = pytest.mark.parametrize("kernel", ["rbf", "matern32", "laplace"])
# Sizes on either side of the vector widths and tile edges.
each_shape = pytest.mark.parametrize(
    ("rows", "d", "m"), [(1, 1, 1), (7, 3, 5), (65, 17, 33), (300, 2, 130), (9, 300, 49)]
)


def ladder(n):
    rows = np.arange(n)
    return np.column_stack([rows, rows**2 % 7]).astype(float), rows % 5


def test_oracle_meets_the_published_check_values():
    stream = oracle.Stream(42)
    assert [stream.raw(), stream.raw()] == [0xBDD732262FEB6E95, 0x28EFE333B266F103]
    assert oracle.Stream(42).uniform() == 0.7415648787718234
    assert oracle.Stream(42).normal() == pytest.approx(0.41471975043153037, abs=1e-15)
    assert oracle.landmark_rows(42, 4, 70) == [65, 66, 14, 59]
    for n, pairs in {
        10: [(6, 8), (1, 8), (3, 1), (3, 6)],
        70: [(30, 48), (55, 36), (13, 17), (39, 56)],
    }.items():
        assert oracle.swim_pairs(42, 4, *ladder(n), np.ones(n), False) == pairs


@each_shape
@pytest.mark.parametrize("activation", oracle.ACTIVATIONS)
@pytest.mark.parametrize("method", ["elm", "rvfl"])
def test_gaussian_units(method, activation, rows, d, m):
    X, _ = table(rows=rows, columns=d)
    model = BasisTransformer(method=method, activation=activation, n_components=m, scale=2, seed=7)
    units = oracle.random_units(7, m, d, 2 / math.sqrt(d), lambda u: 2 * (2 * u - 1))
    assert_close(model.fit_transform(X), oracle.features(units, X, method, activation), 1e-13)
    assert (model.n_components_, model.output_cols) == (m, m + d * (method == "rvfl"))


@each_shape
def test_fourier_features(rows, d, m):
    X, _ = table(rows=rows, columns=d)
    model = BasisTransformer(method="rff", n_components=m, gamma=0.3, seed=2**32 - 1)
    units = oracle.random_units(2**32 - 1, m, d, math.sqrt(0.6), lambda u: 2 * math.pi * u)
    assert_close(model.fit_transform(X), oracle.features(units, X, "rff"), 1e-13)


@pytest.mark.parametrize(
    ("method", "activation"), [("rff", "tanh"), ("elm", "tanh"), ("elm", "relu")]
)
def test_huge_and_tiny_arguments(method, activation):
    X = np.outer(10.0 ** np.arange(-300, 301, 3), [1, -1]).reshape(-1, 1)
    model = make("transformer", method=method, activation=activation).fit(X)
    # Powers of two make the products exact, so both sides round the argument alike.
    X = np.copysign(2.0 ** np.round(np.log2(np.abs(X))), X)
    expected = oracle.features(oracle.stored_map(model), X, method, activation)
    assert_close(model.transform(X), expected, 1e-15)


@pytest.mark.parametrize("map_name", ["rff", "elm", "rvfl-relu"])
def test_overflow_is_refused(map_name):
    model = make("transformer", map_name, gamma=1e6, scale=1e6).fit([[0.0], [1.0]])
    with pytest.raises(ValidationError, match="overflows"):
        model.transform([[0.0], [1e308]])


def test_fourier_features_approach_the_kernel():
    X, _ = table(rows=20)
    Z = BasisTransformer(method="rff", n_components=20_000, gamma=0.5).fit_transform(X)
    assert_close(Z @ Z.T, oracle.kernel("rbf", 0.5, X, X), 0.03)


@pytest.mark.parametrize(("rows", "d", "m"), [(1, 1, 4), (70, 2, 4), (30, 5, 64), (400, 9, 130)])
@each_kernel
def test_nystrom_landmarks_and_kernel(kernel, rows, d, m):
    X, _ = table(rows=rows, columns=d)
    model = BasisTransformer(method="nystrom", kernel=kernel, n_components=m, gamma=1.5).fit(X)
    landmarks = X[oracle.landmark_rows(42, m, rows)]
    if kernel == "rbf":
        assert np.array_equal(oracle.stored_map(model), landmarks)
    assert model.n_components_ == min(m, rows)

    new, _ = table(rows=11, columns=d, seed=1)
    cross, own = (oracle.kernel(kernel, 1.5, rows, landmarks) for rows in (new, landmarks))
    Z = model.transform(new)
    assert_close(Z @ Z.T, cross @ np.linalg.solve(own, cross.T), 1e-10)


@each_kernel
@pytest.mark.parametrize("offset", [0, 1e9])
def test_nystrom_reproduces_each_kernel_on_repeated_landmarks(kernel, offset):
    X = np.tile(table(rows=15)[0], (2, 1)) + offset
    Z = BasisTransformer(method="nystrom", kernel=kernel, n_components=30, gamma=2).fit_transform(X)
    assert_close(Z @ Z.T, oracle.kernel(kernel, 2, X, X), 1e-10)
    assert np.count_nonzero(np.abs(Z).sum(axis=0)) == 15


@pytest.mark.parametrize("rows", [2, 10, 64, 65, 200])
@pytest.mark.parametrize("activation", ["tanh", "relu"])
@pytest.mark.parametrize("task", ["regression", "classification"])
@pytest.mark.parametrize("weighted", [False, True])
def test_swim_units(rows, activation, task, weighted):
    X, y = ladder(rows)
    weights = np.resize([1.0, 3.0, 0.0, 0.5], rows) if weighted else np.ones(rows)
    model = make("transformer", "elm-swim", activation=activation, scale=1.5, task=task)
    model.fit(X, y, weights if weighted else None)
    pairs = oracle.swim_pairs(42, 24, X, y, weights, task == "classification")
    assert_close(oracle.stored_map(model), oracle.swim_units(pairs, 24, X, activation, 1.5), 1e-12)


@pytest.mark.parametrize(
    ("X", "y", "weights"),
    [
        pytest.param([[1, 2]], [3], [1], id="one row"),
        pytest.param([[1, 2], [3, 4]], [0, 1], [0, 1], id="one row of positive weight"),
        pytest.param([[1, 2]] * 5, range(5), [1] * 5, id="identical rows"),
        pytest.param([[1, 2]] * 99, range(99), [1] * 99, id="identical rows in a drawn pool"),
        pytest.param([[0, 0], [1e-13, 0]], [0, 1], [1, 1], id="rows too close"),
        pytest.param([[0, 1], [2, 3], [5, 1]], [7] * 3, [1, 2, 3], id="constant target"),
        pytest.param([[0, 1], [0, 1], [5, 1]], [1, 2, 3], [1, 1, 1], id="repeated row"),
    ],
)
def test_swim_degenerate_cases(X, y, weights):
    X, y, weights = (np.array(values, float) for values in (X, y, weights))
    model = make("transformer", "elm-swim").fit(X, y, weights)
    pairs = oracle.swim_pairs(42, 24, X, y, weights, False)
    assert_close(oracle.stored_map(model), oracle.swim_units(pairs, 24, X, "tanh", 1), 1e-12)


def test_swim_sigmoid_is_the_rescaled_tanh():
    X, y = ladder(10)
    tanh, sigmoid = (make("transformer", "elm-swim", activation=a) for a in ("tanh", "sigmoid"))
    assert_close(sigmoid.fit_transform(X, y), (1 + tanh.fit_transform(X, y)) / 2, 1e-14)


def test_swim_survives_extreme_masses():
    X, y = ladder(10)
    plain = make("transformer", "elm-swim").fit(X, y)
    extreme = make("transformer", "elm-swim").fit(X, y * 1e300, np.full(10, 1e300))
    assert_close(extreme.transform(X), plain.transform(X), 1e-12)


def test_only_swim_needs_or_reads_y():
    X, _ = table()
    ignored = make("transformer").fit_transform(X, ["anything"])
    assert np.array_equal(ignored, make("transformer").fit_transform(X))
    with pytest.raises(ValidationError, match=r"\by\b"):
        make("transformer", "elm-swim").fit(X)


@each_map
def test_estimator_and_transformer_share_the_map(map_name):
    X, y = table()
    transformer = make("transformer", map_name).fit(X, y)
    # An estimator may derive its Nyström whitening, with a jitter of 1e-7, rather than store it.
    tolerance = 1e-5 if map_name in ("nystrom-matern32", "nystrom-laplace") else 0
    features = make("regressor", map_name).fit(X, y).feature_map(X)
    assert_close(features, transformer.transform(X), tolerance)
    assert transformer.transform(X[:0]).shape == (0, transformer.output_cols)
