"""A model with an explicit method: its losses, groups, landmarks and resolved parameters."""

import numpy as np
import pytest
import wlearn
from samples import CLASSES, assert_close, make, table
from sklearn.linear_model import GammaRegressor, PoissonRegressor

from wlearn_basis import BasisRegressor
from wlearn_basis.errors import ValidationError

METHODS = ["elm", "rvfl", "rff", "nystrom"]


def positive_targets(loss, rows, seed=0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, 3))
    mean = np.exp(1 + np.sin(X[:, 0]) + X[:, 1] / 2)
    return X, random.poisson(mean) if loss == "poisson" else random.gamma(4, mean / 4), mean


@pytest.mark.parametrize("map_name", ["rff", "nystrom"])
@pytest.mark.parametrize(
    ("loss", "peer"), [("poisson", PoissonRegressor), ("gamma", GammaRegressor)]
)
def test_a_log_link_minimises_the_penalised_deviance(loss, peer, map_name):
    X, y, _ = positive_targets(loss, 300)
    weights, Y = np.arange(300) % 3, np.column_stack([y, 100 * y[::-1]])
    model = make("regressor", map_name, loss=loss, alpha=2.0).fit(X, Y, weights)
    Z = model.feature_map(X)
    for output in range(2):
        glm = peer(alpha=2.0 / weights.sum(), solver="newton-cholesky", tol=1e-10)
        expected = glm.fit(Z, Y[:, output], weights).predict(Z)
        assert model.predict(X)[:, output] == pytest.approx(expected, rel=1e-4)
    reopened = wlearn.load(model.save())
    assert np.array_equal(reopened.predict(X), model.predict(X))
    assert reopened.resolved_params_["loss"] == loss


@pytest.mark.parametrize("loss", ["poisson", "gamma"])
def test_a_log_link_is_tuned_and_has_intervals(loss):
    X, y, _ = positive_targets(loss, 600)
    model = BasisRegressor(method="nystrom", n_components=100, loss=loss).fit(X, y)
    X, y, mean = positive_targets(loss, 2000, seed=1)
    assert np.std(np.log(model.predict(X) / mean)) < 0.2
    lower, upper = model.predict_interval(X, 0.9)
    assert lower.min() >= 0
    assert np.mean((lower <= y) & (y <= upper)) == pytest.approx(0.9, abs=0.04)


def test_an_exact_stream_refuses_a_log_link():
    with pytest.raises(ValidationError, match="loss 'poisson' needs many passes"):
        make("regressor", loss="poisson").partial_fit(*positive_targets("poisson", 50)[:2])


def panel(groups, seed):
    random = np.random.default_rng(seed)
    group = np.repeat(np.arange(groups), 8)
    X = random.normal(size=(groups, 4))[group] + random.normal(0, 0.02, (len(group), 4))
    return X, X[:, 0] + random.normal(size=groups)[group] + random.normal(0, 0.1, len(group)), group


@pytest.mark.parametrize("settings", [{}, {"gamma": 1.0, "alpha": 0.1}])
def test_groups_are_held_out_together(settings):
    X, y, group = panel(80, 0)
    X_new, y_new, _ = panel(500, 1)
    model = BasisRegressor(method="nystrom", n_components=128, **settings)

    def coverage():
        lower, upper = model.predict_interval(X_new, 0.9)
        return np.mean((lower <= y_new) & (y_new <= upper))

    model.fit(X, y)
    assert coverage() < 0.6
    model.fit(X, y, groups=group)
    assert coverage() == pytest.approx(0.9, abs=0.08)
    assert settings or np.std(model.predict(X_new) - y_new) < 1.2
    with pytest.raises(ValidationError, match="only one group"):
        model.fit(X, y, groups=0 * group)


def section(data, tag):
    start = data.index(tag) + 8
    size = int.from_bytes(data[start - 4 : start], "little")
    return np.frombuffer(data[start : start + size], "<f8")


@pytest.mark.parametrize("kind", ["regressor", "classifier", "transformer"])
@pytest.mark.parametrize(("distinct", "copies"), [(60, 1), (12, 7), (3, 1), (2, 1), (2, 30)])
def test_no_landmark_of_an_automatic_metric_is_a_row(kind, distinct, copies):
    X = np.tile(np.random.default_rng(0).normal(size=(distinct, 3)), (copies, 1))
    y = np.tile(np.arange(distinct) % 2, copies)
    model = CLASSES[kind](method="nystrom", n_components=100).fit(X, y)
    assert model.n_components_ <= len(X)
    data = model.save()
    centre, knee, gain = section(data, b"WARP").reshape(3, 3).T
    seen = gain * np.where(knee > 0, np.arcsinh((X - centre) / np.where(knee, knee, 1)), X - centre)
    if b"MIXM" in data:
        seen = seen @ section(data, b"MIXM").reshape(3, -1)
    landmarks = section(data, b"UNIT").reshape(model.n_components_, -1)
    assert np.linalg.norm(landmarks[:, None] - seen, axis=2).min() > 1e-3 * seen.std()


@pytest.mark.parametrize("kind", ["regressor", "classifier"])
@pytest.mark.parametrize("method", METHODS)
def test_resolved_parameters_score_as_the_model_does(kind, method):
    X, y = table(kind, 300)
    X_new, y_new = table(kind, 1000, seed=1)
    units = [1, 1000, 0.01]
    model = CLASSES[kind](method=method).fit(X * units, y)
    twin = CLASSES[kind](**model.resolved_params_).fit(X * units, y)
    assert twin.score(X_new * units, y_new) == pytest.approx(
        model.score(X_new * units, y_new), abs=0.02
    )


def test_float32_applies_to_an_automatic_alpha():
    X, y = table(rows=600)
    y = y + np.random.default_rng(0).normal(size=600)
    double, single = (
        make("regressor", alpha="auto", precision=precision).fit(X, y).predict(X)
        for precision in ("float64", "float32")
    )
    assert not np.array_equal(single, double)
    assert_close(single, double, 1e-3)
