"""Default settings on raw tables."""

import numpy as np
import pytest
import wlearn
from sklearn.datasets import load_digits

from wlearn_basis import BasisClassifier, BasisRegressor, BasisTransformer

X40 = np.linspace(0, 1, 40)[:, np.newaxis]
S40 = np.sin(3 * X40[:, 0])
BETWEEN = np.linspace(0.01, 0.99, 77)[:, np.newaxis]
MAPS = [{}, {"method": "rff"}, {"method": "elm"}, {"method": "rvfl"}, {"sampling": "swim"}]
each_map = pytest.mark.parametrize("given", MAPS, ids=str)


def noisy(rows, seed=0, inputs=4):
    """The best possible R² is about 0.73."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, inputs))
    return X, np.sin(X[:, 0]) + X[:, 1] * X[:, 2] / 2 + rng.normal(0, 0.5, rows)


def coverage(model, X, y):
    lower, upper = model.predict_interval(X)
    return np.mean((lower <= y) & (y <= upper))


@each_map
@pytest.mark.parametrize(
    "unit, offset, y_unit, y_offset",
    [
        (1e4, 0, 1, 0),
        (1e-9, 0, 1, 0),
        (1, 1e3, 1, 0),
        (1, 0, 1e-30, 0),
        (1, 0, 1e200, 0),
        (1, 0, 3, 1e4),
    ],
)
def test_units_do_not_matter(given, unit, offset, y_unit, y_offset):
    plain = BasisRegressor(**given).fit(X40, S40).predict(BETWEEN)
    model = BasisRegressor(**given).fit(unit * X40 + offset, y_unit * S40 + y_offset)
    moved = (model.predict(unit * BETWEEN + offset) - y_offset) / y_unit
    assert np.abs(plain - np.sin(3 * BETWEEN[:, 0])).max() < 5e-3
    assert np.abs(moved - plain).max() < 1e-6


@each_map
def test_each_column_may_have_its_own_unit(given):
    X, y = noisy(200)
    X[:, 3] = np.exp(X[:, 3])
    if not given:  # a product of two columns depends on where their zeros lie
        y = y - X[:, 1] * X[:, 2] / 2
    moved = X * [1e6, 1e-4, 3, 50] + [1.7e9, 0, -40, 5]
    plain = BasisRegressor(**given).fit(X, y).predict(X)
    assert np.abs(BasisRegressor(**given).fit(moved, y).predict(moved) - plain).max() < 1e-3


@each_map
@pytest.mark.parametrize("column", ["timestamp", "constant"])
def test_a_useless_column_does_no_harm(given, column):
    rng = np.random.default_rng(0)

    def extended(x):
        days = rng.uniform(0, 40, len(x))
        return np.c_[x, 1.7e9 + 86400 * days if column == "timestamp" else np.full(len(x), 2024)]

    model = BasisRegressor(**given).fit(extended(X40), S40)
    assert model.score(extended(BETWEEN), np.sin(3 * BETWEEN[:, 0])) > 0.995


@pytest.mark.slow
def test_unscaled_digits():
    X, y = load_digits(return_X_y=True)
    held_out = np.arange(len(y)) % 4 == 0
    assert BasisClassifier().fit(X[~held_out], y[~held_out]).score(X[held_out], y[held_out]) > 0.97


@pytest.mark.parametrize("given", [*MAPS, {"readout": "logistic"}], ids=str)
def test_identical_rows_give_the_class_frequency(given):
    model = BasisClassifier(**given).fit(np.ones((100, 3)), np.arange(100) == 37)
    assert model.predict_proba(np.ones((1, 3)))[0, 1] == pytest.approx(0.01, abs=0.002)


def test_probabilities_are_calibrated():
    rng = np.random.default_rng(1)
    X = rng.normal(size=(6000, 3))
    truth = 1 / (1 + np.exp(1.5 - 2 * X[:, 0] - X[:, 1] * X[:, 2]))
    y = rng.random(6000) < truth
    found = BasisClassifier().fit(X[:1000], y[:1000]).predict_proba(X[1000:])[:, 1]
    for fifth in np.array_split(np.argsort(found), 5):
        assert found[fifth].mean() == pytest.approx(truth[1000:][fifth].mean(), abs=0.05)


def test_swim_finds_a_rare_class():
    X = np.random.default_rng(0).normal(size=(20_000, 5))
    y = X[:, 0] >= np.sort(X[:, 0])[-20]
    model = BasisTransformer(sampling="swim", task="classification", n_components=128).fit(X, y)
    assert np.unique(model.transform(X[:5])[:, :128], axis=1).shape[1] > 100


def test_irrelevant_and_skewed_columns():
    X, y = noisy(3500, inputs=20)
    X[:, 0] = np.exp(3 * X[:, 0])
    model = BasisRegressor().fit(X[:500], y[:500])
    assert model.score(X[500:], y[500:]) > 0.62
    assert model.feature_importances(np.clip(X, -3, 3)[:500])[3:].max() < 0.06


ARRANGEMENTS = {
    "sorted by target": lambda X, y: (X[np.argsort(y)], np.sort(y), None),
    "each row five times": lambda X, y: (np.tile(X, (5, 1)), np.tile(y, 5), None),
    "tiny weights": lambda X, y: (X, y, np.full(len(y), 1e-9)),
    "huge weights": lambda X, y: (X, y, np.full(len(y), 1e9)),
    "weightless junk": lambda X, y: (
        np.r_[X, X + 0.1],
        np.r_[y, -10 * y],
        np.repeat([1, 1e-9], len(y)),
    ),
}


@pytest.mark.parametrize("arrangement", ARRANGEMENTS)
def test_tuning_is_not_fooled(arrangement):
    X, y = noisy(3300)
    plain = BasisRegressor().fit(X[:300], y[:300]).score(X[300:], y[300:])
    model = BasisRegressor().fit(*ARRANGEMENTS[arrangement](X[:300], y[:300]))
    assert plain > 0.66
    assert model.score(X[300:], y[300:]) > plain - 0.02
    assert 0.85 < coverage(model, X[300:], y[300:]) < 0.95


def test_a_lookup_table_is_learnt():
    rng = np.random.default_rng(0)
    levels = rng.integers(0, 40, 400)
    X, y = np.eye(40)[levels], rng.normal(size=40)[levels]
    assert BasisRegressor().fit(X, y).score(X, y) > 0.999


@pytest.mark.parametrize("given", [{}, {"sampling": "swim"}], ids=str)
def test_choices_made_on_noise_do_not_leak_into_intervals(given):
    # With 60 columns and 150 rows, a metric can seem to explain much of pure noise.
    found = []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        X, y = rng.normal(size=(2150, 60)), rng.normal(size=2150)
        found.append(coverage(BasisRegressor(**given).fit(X[:150], y[:150]), X[150:], y[150:]))
    assert 0.86 < np.mean(found) < 0.95


def test_intervals_cover_and_survive_a_save():
    X, y = noisy(6200)
    model = BasisRegressor().fit(X[:1200], y[:1200])
    assert 0.87 <= coverage(model, X[1200:], y[1200:]) <= 0.93
    assert np.array_equal(wlearn.load(model.save()).predict_interval(X), model.predict_interval(X))


@each_map
def test_degenerate_tables(given):
    assert BasisRegressor(**given).fit([[1.0]], [3]).predict([[2]]) == pytest.approx(3)
    assert BasisRegressor(**given).fit(X40, np.full(40, 5)).predict([[2]]) == pytest.approx(5)
    assert BasisClassifier(**given).fit(np.eye(3), [0, 1, 2]).predict(np.eye(3)).tolist() == [
        0,
        1,
        2,
    ]
    lone = BasisClassifier(**given).fit(X40, np.r_[np.zeros(20), np.ones(19), 2])
    assert lone.classes_.tolist() == [0, 1, 2]
    assert lone.predict([[0.1], [0.7]]).tolist() == [0, 1]


@pytest.mark.parametrize(
    "given, methods",
    [
        ({"gamma": 0.5}, {"rff", "nystrom"}),
        ({"kernel": "laplace"}, {"nystrom"}),
        ({"scale": 2.0}, {"elm", "rvfl"}),
        ({"activation": "relu"}, {"elm", "rvfl"}),
        ({"alpha": 0.25, "n_components": 12}, {"nystrom"}),
    ],
    ids=str,
)
def test_given_values_are_kept_and_used(given, methods):
    resolved = BasisRegressor(**given).fit(*noisy(60)).resolved_params_
    assert resolved.items() >= given.items()
    assert resolved["method"] in methods
    assert "gamma" not in given or resolved["kernel"] == "rbf"


def test_a_given_map_does_not_depend_on_tuning_alpha():
    X, y = noisy(100)
    X, y = np.r_[X, X[:30]], np.r_[y, y[:30]]
    tuned = BasisRegressor(method="nystrom", gamma=0.2, n_components=25).fit(X, y)
    fixed = BasisRegressor(**tuned.resolved_params_).fit(X, y)
    assert np.abs(tuned.predict(X) - fixed.predict(X)).max() < 1e-9


@pytest.mark.parametrize(
    "given, version", [*((m, 1) for m in MAPS[1:4]), (MAPS[4], 2), ({}, 4)], ids=str
)
def test_the_oldest_format_is_written(given, version):
    manifest = wlearn.validate_bundle(BasisRegressor(**given).fit(X40, S40).save())[0]
    assert manifest["typeId"] == f"wlearn.basis.regressor@{version}"


@pytest.mark.parametrize("method", ["auto", "elm", "nystrom"])
def test_a_transformer_scales_itself_without_y(method):
    X, y = noisy(400)
    moved = X * [1e6, 1e-4, 3, 50] + [1.7e9, 0, -40, 5]
    plain, Z = (BasisTransformer(method=method).fit_transform(x) for x in (X, moved))
    assert np.abs(Z @ Z.T - plain @ plain.T).max() < 1e-6
    ridge = np.linalg.solve(Z[:300].T @ Z[:300] + 0.1 * np.eye(Z.shape[1]), Z[:300].T @ y[:300])
    assert np.mean((Z[300:] @ ridge - y[300:]) ** 2) < 0.6 * y.var()


def test_rare_flags_in_many_rows_are_found():
    rng = np.random.default_rng(0)
    X = np.c_[rng.normal(size=40_000), np.zeros((40_000, 3))]
    for column in (1, 2, 3):
        X[rng.choice(40_000, 6, replace=False), column] = 1
    y = X[:, 0] + 5 * X[:, 1:].sum(axis=1) + rng.normal(0, 0.1, 40_000)
    model = BasisRegressor(n_components=128, kernel="rbf").fit(X, y)
    assert model.predict(np.eye(4)[1:]) == pytest.approx(5, abs=0.5)


CODED = {
    "mostly -999": lambda rng, x: np.where(rng.random(len(x)) < 0.6, -999, x),
    "codes on both sides": lambda rng, x: (
        x + rng.choice([-9999, 0, 9999], len(x), p=[0.08, 0.84, 0.08])
    ),
    "a flag with a code": lambda rng, x: np.where(rng.random(len(x)) < 0.05, -9999, x > 0),
    "one wild cell": lambda rng, x: np.r_[1e6, x[1:]],
}


@pytest.mark.parametrize("method", ["auto", "rff"])
@pytest.mark.parametrize("pattern", CODED)
def test_codes_for_missing_do_not_erase_a_column(method, pattern):
    rng = np.random.default_rng(0)
    column = CODED[pattern](rng, rng.normal(size=900))
    X = np.c_[column, rng.normal(size=900)]
    y = np.where(np.abs(column) < 100, np.sin(2 * column), 0) + rng.normal(0, 0.03, 900)
    assert BasisRegressor(method=method).fit(X[:300], y[:300]).score(X[300:], y[300:]) > 0.9


@pytest.mark.parametrize("as_counts", [False, True])
def test_rates_per_level_are_recovered(as_counts):
    rates = np.array([0.05, 0.3, 0.1, 0.6, 0.2, 0.4])
    X, y = np.repeat(np.eye(6), 2, axis=0), np.tile([0, 1], 6)
    counts = (np.c_[1 - rates, rates].ravel() * 200).round().astype(int)
    rows = (X, y, counts) if as_counts else (X.repeat(counts, axis=0), y.repeat(counts))
    assert BasisClassifier().fit(*rows).predict_proba(np.eye(6))[:, 1] == pytest.approx(
        rates, abs=0.05
    )


def test_a_stream_recovers_from_a_first_batch_of_one_class():
    X = np.random.default_rng(0).normal(size=(1000, 2))
    X = X[np.argsort(X[:, 0] > 0, kind="stable")]
    model = BasisClassifier()
    for batch in np.split(X, 5):
        model.partial_fit(batch, batch[:, 0] > 0, classes=[False, True])
    assert model.score(X, X[:, 0] > 0) > 0.95


def test_intervals_need_enough_rows():
    with pytest.raises(ValueError, match="at least 10 rows"):
        BasisRegressor().fit(X40[:9], S40[:9]).predict_interval(X40)
