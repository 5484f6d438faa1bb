"""The ridge readout against a singular value decomposition."""

import numpy as np
import oracle
import pytest
from samples import assert_close, each_map, make, manifest_of, table

from wlearn_basis import BasisRegressor

x = np.linspace(0, 1, 40)[:, None]
s = np.sin(3 * x[:, 0])


def reference(model, X, y, new, weights=None):
    solution = oracle.ridge(model.feature_map(X), y, model.alpha, weights)
    return oracle.with_ones(model.feature_map(new)) @ solution


@each_map
def test_coefficients_and_predictions(map_name):
    X, y = table(rows=700)
    weights = np.random.default_rng(1).uniform(0, 3, len(y))
    model = make("regressor", map_name).fit(X, y, weights)
    assert_close(model.coefficients(), oracle.ridge(model.feature_map(X), y, 0.01, weights), 1e-9)
    assert_close(model.predict(X), reference(model, X, y, X, weights)[:, 0], 1e-10)
    assert model.fit_info == {"iterations": 1, "converged": True}


@pytest.mark.parametrize("alpha", [1e3, 1, 1e-3, 1e-6, 1e-9, 1e-12])
@pytest.mark.parametrize("trouble", ["none", "duplicates", "offset", "weights", "few rows"])
def test_as_accurate_as_svd(alpha, trouble):
    X, y = table(rows=30 if trouble == "few rows" else 400, columns=2)
    # On this grid, adding the offset is exact.
    y, weights, offset = np.round(y * 1024) / 1024, np.ones(len(y)), 0
    if trouble == "duplicates":
        X, y = np.tile(X[:25], (16, 1)), np.tile(y[:25], 16)
    elif trouble == "offset":
        offset = 1e12
    elif trouble == "weights":
        weights = np.where(np.arange(len(y)) % 50, 1, 1e8)
    model = make("regressor", n_components=80, alpha=alpha).fit(X, y + offset, weights)

    Z = model.feature_map(X)
    expected = oracle.ridge(Z, y, alpha, weights)[:-1]
    error = np.linalg.norm(model.coefficients()[:-1] - expected) / np.linalg.norm(expected)
    # SVD and QR err in proportion to this number; the normal equations, to its square.
    condition = np.linalg.norm(Z * np.sqrt(weights)[:, None], 2) / np.sqrt(alpha)
    assert error < max(1e-9, 100 * np.finfo(float).eps * condition)
    fitted = reference(model, X, y, X, weights)[:, 0]
    assert_close(model.predict(X) - offset, fitted, 1e-7 + 4 * np.spacing(float(offset)))


def test_tiny_alpha_on_repeated_rows():
    model = BasisRegressor(method="rff", n_components=128, gamma=0.1, alpha=1e-20)
    model.fit([[0], [0], [1], [1]], [0, 1, 2, 3])
    assert model.predict([[0.5]])[0] == pytest.approx(1.5, abs=0.05)


@pytest.mark.parametrize(("rows", "width"), [(200, 12), (12, 60)], ids=["tall", "wide"])
def test_alpha_zero_is_the_pseudo_inverse(rows, width):
    X, y = table(rows=rows, columns=6)
    X, y = np.vstack([X, X[:3]]), np.append(y, y[:3] + 1)
    model = make("regressor", "elm-sigmoid", n_components=width, scale=3, alpha=0).fit(X, y)
    Z = model.feature_map(X)
    expected = np.linalg.pinv(Z - Z.mean(axis=0), 1e-12) @ (y - y.mean())
    assert_close(model.coefficients()[:-1, 0], expected, 1e-9)
    assert manifest_of(model)["typeId"] == "wlearn.basis.regressor@4"


def test_weightless_rows_are_never_landmarks():
    params = {"method": "nystrom", "kernel": "rbf", "n_components": 8, "gamma": 5, "alpha": 1e-6}
    padded = BasisRegressor(**params).fit(
        np.vstack([x, np.full((960, 1), 100)]),
        np.append(s, np.zeros(960)),
        np.append(np.ones(40), np.zeros(960)),
    )
    assert_close(padded.predict(x), BasisRegressor(**params).fit(x, s).predict(x), 1e-9)
    assert padded.score(x, s) > 0.999


def test_several_outputs_equal_separate_fits():
    X, y = table()
    Y = np.column_stack([y, 1e6 + X[:, 1], np.full(len(y), 3.0)])
    model = make("regressor").fit(X, Y)
    singles = [make("regressor").fit(X, column) for column in Y.T]
    assert_close(model.predict(X), np.column_stack([one.predict(X) for one in singles]), 1e-10)
    assert model.coefficients().shape == (25, 3)
    scores = [one.score(X, column) for one, column in zip(singles, Y.T, strict=True)]
    assert model.score(X, Y) == pytest.approx(np.mean(scores))


def test_a_column_of_targets_is_one_output():
    X, y = table()
    model = make("regressor").fit(X, y[:, None])
    assert model.save() == make("regressor").fit(X, y).save()
    assert model.predict(X).shape == y.shape
    assert model.score(X, y[:, None]) == model.score(X, y)


def test_score_is_weighted_r2():
    X, y = table()
    model, weights = make("regressor", alpha=5).fit(X, y), np.arange(len(y)) % 4
    spread = weights @ (y - np.average(y, weights=weights)) ** 2
    expected = 1 - weights @ (y - model.predict(X)) ** 2 / spread
    assert model.score(X, y, weights) == pytest.approx(expected, abs=1e-12)


def test_score_of_a_constant_target():
    model = make("regressor").fit(x, np.full(40, 2.0))
    assert model.score(x, np.full(40, 2.0)) == 1
    assert model.score(x, np.full(40, 3.0)) == 0


def test_ridge_classifier_regresses_on_indicators():
    X, y = table("classifier")
    labels = np.array([-5, 3, 2**31 - 1])
    model = make("classifier").fit(X, labels[y])
    scores = reference(model, X, np.eye(3)[y], X)
    assert_close(model.decision_function(X), scores, 1e-10)
    assert_close(model.predict_proba(X), oracle.softmax(scores), 1e-10)
    assert np.array_equal(model.predict(X), labels[scores.argmax(axis=1)])


@each_map
def test_float32_arithmetic_stays_close(map_name):
    X, y = table(rows=500)
    single = make("regressor", map_name, alpha=1, precision="float32").fit(X, y)
    assert_close(single.predict(X), make("regressor", map_name, alpha=1).fit(X, y).predict(X), 1e-3)
