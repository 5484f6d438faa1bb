"""Each learner alone, against plain formulas: its contributions, its derivatives and its file."""

import numpy as np
import pytest
import wlearn
from samples import assert_close, output
from test_explain import brute_force

from wlearn_basis import BasisClassifier, BasisRegressor

LEARNERS = {"effects", "class_effects", "kernel", "networks", "grids", "grids_on_effects", "trees"}


def draw(rows, seed=0):
    """Three numbers, whose medians are 0, and a category."""
    random = np.random.default_rng(seed)
    X = random.uniform(-1, 1, (rows, 4)) * (random.random((rows, 4)) < 0.8)
    X[:, 3] = level = random.integers(0, 7, rows)
    truth = X[:, 0] * X[:, 1] + np.sin(3 * level) * X[:, 2] + (level % 2) * (X[:, 0] > 0.3)
    return X, truth + 0.1 * random.normal(size=rows), truth


def alone(monkeypatch, name, model, X, y):
    monkeypatch.setenv("BASIS_WITHOUT", ",".join(LEARNERS - {name}))
    model.fit(X, y)
    assert {each["name"] for each in model.report()["members"]} == {name}
    return model


@pytest.fixture(params=["effects", "networks", "trees"])
def fitted(request, monkeypatch):
    X, y, _ = draw(1500)
    return alone(monkeypatch, request.param, BasisRegressor(categorical=[3]), X, y)


def test_it_learns_interactions_and_knows_its_error(fitted):
    X, y, truth = draw(3000, 1)
    assert np.std(fitted.predict(X) - truth) < 0.3 * np.std(truth)
    assert fitted.report()["score"] == pytest.approx(np.std(fitted.predict(X) - y), rel=0.2)


def test_contributions_are_shapley_values(fitted):
    rows, typical = draw(5, 2)[0], np.array([[0, 0, 0, np.nan]])
    values = fitted.explain(rows).values - fitted.explain(typical).values
    assert_close(
        values, np.array([brute_force(fitted.predict, row, typical) for row in rows]), 1e-9
    )


def test_derivatives_are_differences(fitted):
    rows = draw(20, 3)[0] + [0.01, 0.01, 0.01, 0]
    for j, step in enumerate(1e-7 * np.eye(4)[:3]):
        slopes = (fitted.predict(rows + step) - fitted.predict(rows - step)) / 2e-7
        assert_close(fitted.input_gradient(rows)[:, j], slopes, 1e-5)


def test_a_file_holds_it_whole(fitted):
    X = draw(200, 4)[0] * [2, 2, 2, 1]
    X[::7, 1] = X[::5, 3] = np.nan
    loaded = wlearn.load(fitted.save())
    assert loaded.save() == fitted.save()
    assert np.array_equal(loaded.predict(X), fitted.predict(X))
    assert np.array_equal(loaded.predict(X[9:10]), fitted.predict(X)[9:10])


@pytest.mark.parametrize("name", ["class_effects", "networks", "trees"])
def test_several_classes_get_the_same_model_on_any_number_of_threads(monkeypatch, name):
    X, y, _ = draw(1500)
    labels = np.digitize(y, [-0.2, 0.4])
    one, three = (
        alone(monkeypatch, name, BasisClassifier(categorical=[3], n_jobs=n), X, labels)
        for n in (1, 3)
    )
    assert one.save() == three.save()
    assert one.score(X, labels) > 0.8
    why = one.explain(X[:20])
    assert_close(why.values.sum(axis=1) + why.base_values, output(one, X[:20]), 1e-12)


def test_a_ratio_of_two_columns_is_found():
    random = np.random.default_rng(0)
    size = random.lognormal(0, 2, (4000, 1))
    X = np.column_stack([size * random.uniform(1, 2, (4000, 2)), random.normal(size=(4000, 4))])
    y = np.sin(6 * X[:, 0] / X[:, 1]) > 0
    assert BasisClassifier(effort="fast").fit(X[:2000], y[:2000]).score(X[2000:], y[2000:]) > 0.95


def test_a_kernel_is_fitted_in_full_where_its_trial_is_promising():
    X = np.random.default_rng(0).normal(size=(2000, 16))
    y = np.sin(X[:, :5].sum(1)) + X[:, 5]
    errors = {
        effort: {each["name"]: each["error"] for each in model.report()["members"]}["kernel"]
        for effort in ("fast", "balanced")
        for model in [BasisRegressor(effort=effort).fit(X, y)]
    }
    assert errors["balanced"] < errors["fast"] / 4


@pytest.mark.parametrize("seed", range(2))
def test_a_kernel_is_fitted_in_full_where_its_trial_is_too_small(seed):
    """Each class is a hundred blobs, and there are more blobs than the trial has landmarks."""
    random = np.random.default_rng(seed)
    centres, blob = random.normal(size=(400, 10)), random.integers(400, size=4000)
    X = (centres[blob] + 0.25 * random.normal(size=(4000, 10))) @ random.normal(size=(10, 16))
    y = blob % 4
    probabilities = BasisClassifier().fit(X[:3000], y[:3000]).predict_proba(X[3000:])
    assert -np.log(probabilities[np.arange(1000), y[3000:]]).mean() < 0.08


def test_a_wide_kernel_learns_what_many_weak_columns_say_together():
    X = np.random.default_rng(0).normal(size=(2000, 160))
    y = np.linalg.norm(X, axis=1)
    model = BasisRegressor().fit(X[:1500], y[:1500])
    assert model.score(X[1500:], y[1500:]) > 0.8
    assert max(model.report()["members"], key=lambda each: each["weight"])["name"] == "wide_kernel"


def test_no_member_is_dropped_from_a_file_that_the_levels_have_made_large():
    random = np.random.default_rng(0)
    rows, levels = 100_000, 25_000
    codes, x = random.integers(levels, size=(rows, 6)), random.normal(size=(rows, 6))
    y = np.sign(x[:, 0] * x[:, 1]) + 2 * np.sin(0.7 * x[:, 2:].sum(axis=1))
    y += random.normal(0, 0.12, levels)[codes].sum(axis=1) + random.normal(0, 0.1, rows)
    model = BasisRegressor(effort="fast", categorical=list(range(6))).fit(np.c_[codes, x], y)
    weights = {each["name"]: each["weight"] for each in model.report()["members"]}
    assert min(weights["kernel"], weights["trees"]) > 0.15
