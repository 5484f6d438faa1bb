"""Constraints hold for every input, and cost little where they are true."""

import numpy as np
import pandas as pd
import pytest
import wlearn
from samples import assert_close, output, table
from table_samples import sales

from wlearn_basis import BasisClassifier, BasisRegressor, sklearn
from wlearn_basis.errors import ValidationError

RULES = {"up": 1, "down": -1}
SWEEP = np.r_[-1e9, -100, np.linspace(-1.5, 1.5, 201), 100, 1e9]


def contrary(rows, seed):
    """The target follows the rules in the large, but breaks them by waves and by interactions."""
    X, y = sales(rows, seed)
    up, down, noise = np.random.default_rng(seed).uniform(-1, 1, (3, rows))
    waves = np.sin(9 * up) + np.cos(7 * down) + 2 * up * down - 4 * up * X.member
    drift = (X.day - X.day.min()).dt.days / 100
    y = y + 4 * up - 3 * down + waves + drift + noise
    return X.assign(up=np.where(noise > 0.9, np.nan, up), down=down), y.to_numpy()


def strange_rows(X):
    near = X[:6]
    later = near.assign(day=X.day.max() + pd.to_timedelta([1, 2, 5, 10, 100, 9000], "D"))
    gaps = near.assign(size=np.nan, region="Mars", day=X.day.shift(6)[:6])
    return pd.concat([near, later, gaps, near.assign(size=1e4, up=-7, down=-5)], ignore_index=True)


def worst_turn(model, rows, column, direction, sweep=SWEEP):
    """The largest step against the direction, relative to the scores on its two sides."""
    swept = rows.loc[rows.index.repeat(len(sweep))].assign(**{column: np.tile(sweep, len(rows))})
    scores = output(model, swept).reshape(len(rows), len(sweep), -1)
    return np.max(-direction * np.diff(scores, axis=1) / (1 + np.abs(scores[:, 1:])))


TASKS = {
    "number": (BasisRegressor, {}, 400, lambda y: y),
    "best": (BasisRegressor, {"effort": "best"}, 120, lambda y: y),
    "few rows": (BasisRegressor, {}, 6, lambda y: -y),
    "count": (BasisRegressor, {"loss": "poisson"}, 300, lambda y: np.round(np.exp(y / 4))),
    "outputs": (BasisRegressor, {}, 150, lambda y: np.c_[y, -y, y**2, np.sin(y), y > 3]),
    "two classes": (BasisClassifier, {}, 500, lambda y: y > 3),
    "the other class": (BasisClassifier, {"effort": "fast"}, 300, lambda y: y < 3),
}


@pytest.mark.parametrize("task", TASKS)
def test_constraints_hold_everywhere_against_the_data(task):
    cls, params, rows, target = TASKS[task]
    X, y = contrary(rows, seed=len(task))
    model = wlearn.load(cls(monotonic=RULES, **params).fit(X, target(y)).save())
    assert model.get_params()["monotonic"] == model.resolved_params_["monotonic"] == RULES
    for column, direction in RULES.items():
        assert worst_turn(model, strange_rows(X), column, direction) < 1e-14


def test_the_same_data_breaks_them_without_the_parameter():
    X, y = contrary(400, seed=6)
    assert worst_turn(BasisRegressor(effort="fast").fit(X, y), strange_rows(X), "up", 1) > 1e-3


def test_a_date_loses_its_cycles_and_its_horizon():
    X, y = contrary(300, seed=0)
    days = pd.date_range("2023-12-01", "2025-03-01", freq="29h").to_numpy()
    model = BasisRegressor(monotonic={"day": 1}).fit(X, y)
    assert worst_turn(model, X[:5], "day", 1, days) < 1e-14
    assert np.ptp(model.effect("day").values) > 2


def test_near_copies_of_rows_are_not_remembered_against_the_rule():
    random = np.random.default_rng(0)
    X = pd.DataFrame(np.repeat(random.uniform(-1, 1, (60, 4)), 8, axis=0), columns=list("abcd"))
    y = X.a + np.repeat(random.normal(size=60), 8)
    X += random.normal(0, 1e-3, X.shape)
    assert worst_turn(BasisRegressor(monotonic={"a": 1}).fit(X, y), X[::40], "a", 1) < 1e-14


LAWS = {
    "steps": lambda X: (X[:, 0] > 0) * (X[:, 1] > 0) * 3 - X[:, 2] + np.sin(3 * X[:, 3]),
    "smooth": lambda X: 3 * np.tanh(X[:, 0] + X[:, 1] - X[:, 2]) + X[:, 3],
}


def draw(law, rows, seed):
    X = table(rows=rows, columns=4, seed=seed)[0]
    return X, LAWS[law](X) + np.random.default_rng(seed + 9).normal(0, 0.5, rows)


@pytest.mark.parametrize("law", LAWS)
def test_a_true_constraint_keeps_its_interactions_and_the_accuracy(law):
    training, (X, y) = draw(law, 800, 0), draw(law, 2000, 1)
    models = (BasisRegressor(monotonic=rules).fit(*training) for rules in (None, {0: 1, 2: -1}))
    free, constrained = (np.sqrt(np.mean((model.predict(X) - y) ** 2)) for model in models)
    # The trees stand aside under constraints, and they are best at steps.
    assert constrained < (1.04 if law == "steps" else 1.02) * free


def test_the_network_is_monotone_and_has_slopes_features_and_a_file():
    X, y = draw("smooth", 300, 0)
    fitted = BasisRegressor(monotonic={0: 1, 2: -1}).fit(X, y + np.sin(6 * X[:, 0]) / 2)
    assert b"MLPS" in fitted.save()
    model = wlearn.load(fitted.save())
    assert np.array_equal(model.predict(X), fitted.predict(X))
    assert worst_turn(model, pd.DataFrame(2 * X[:20]).add_prefix("x"), "x0", 1) < 1e-14
    X, steps = draw("smooth", 20, 1)[0], 1e-7 * np.eye(4)
    slopes = [(model.predict(X + step) - model.predict(X - step)) / 2e-7 for step in steps]
    assert_close(model.input_gradient(X), np.transpose(slopes), 1e-5)
    features = np.c_[model.feature_map(X), np.ones(20)]
    assert_close(features @ model.coefficients()[:, 0], model.predict(X), 1e-7)
    explanation = model.explain(X)
    assert_close(explanation.values.sum(axis=1) + explanation.base_values, model.predict(X), 1e-12)


def test_every_spelling_of_the_columns_gives_one_model():
    X, y = table()
    named = pd.DataFrame(X, columns=["a", "0", "c"])

    def predictions(rules, X):
        return BasisRegressor(monotonic=rules, effort="fast").fit(X, y).predict(X).tolist()

    assert predictions({}, X) == predictions(None, X) != predictions({2: -1}, X)
    for rules in ({"c": -1}, {"2": -1.0}, {np.int64(2): np.int8(-1)}):
        assert predictions(rules, named) == predictions({2: -1}, X)
    assert predictions({"0": 1}, named) == predictions({1: 1}, X)


def test_positions_survive_a_pipeline_and_a_clone():
    X, y = table()
    model = BasisRegressor(monotonic={2: -1}, effort="fast")
    loaded = wlearn.load(wlearn.Pipeline([("model", model)]).fit(X, y).save())
    strict = sklearn.BasisRegressor(monotonic={2: -1}, effort="fast")
    assert not hasattr(strict, "partial_fit")
    assert np.array_equal(loaded.predict(X), strict.fit(X, y).predict(X))
    assert BasisRegressor.load(strict.save()).get_params()["monotonic"] == {2: -1}


@pytest.mark.parametrize(
    ("params", "says"),
    [
        ({"monotonic": [1, 0, 0, 0]}, "monotonic must be a mapping from columns to 1 or -1"),
        ({"monotonic": {"size": 0}}, r"must be 1 \(rising\) or -1 \(falling\); got 0"),
        ({"monotonic": {-1: 1}}, "each key of monotonic must be a column's name"),
        ({"monotonic": {"Size": 1}}, "monotonic names 'Size', which is not a column"),
        ({"monotonic": {4: 1}}, "monotonic has the position 4, but X has 4 columns"),
        ({"monotonic": {"size": 1, 1: -1}}, "column 'size' twice"),
        ({"monotonic": {"region": 1}}, "column 'region', which is a category"),
        ({"monotonic": {"size": 1}, "categorical": ["size"]}, "which is a category"),
        ({"monotonic": {"size": 1}, "method": "rff"}, "monotonic needs the default model"),
        ({"monotonic": {"size": 1}, "alpha": 1.0, "gamma": 1.0}, "needs the default model"),
        ({"monotonic": {"size": 1}, "alpha": 1.0}, "monotonic needs the default model"),
    ],
)
@pytest.mark.parametrize("call", ["fit", "partial_fit"])
def test_what_cannot_be_constrained_is_refused(params, says, call):
    with pytest.raises(ValidationError, match=says):
        getattr(BasisRegressor(**params), call)(*sales(40))


def test_more_classes_are_refused():
    with pytest.raises(ValidationError, match="two classes, but y has 3"):
        BasisClassifier(monotonic={0: 1}).fit(*table("classifier"))


def test_a_stream_obeys_it_though_its_first_batch_lacks_the_column():
    X = np.random.default_rng(0).uniform(-2, 2, (200, 2))
    y = X[:, 0] + np.sin(4 * X[:, 0]) + X[:, 1]
    X[:2, 0] = np.nan
    params = {"monotonic": {0: 1}, "effort": "fast"}
    model = BasisRegressor(**params).partial_fit(X[:2], y[:2]).partial_fit(X[2:], y[2:])
    assert np.array_equal(model.predict(X), BasisRegressor(**params).fit(X, y).predict(X))
    resumed = wlearn.load(model.save()).partial_fit(X, y)
    curve = resumed.predict(np.c_[np.linspace(-3, 3, 200), np.zeros(200)])
    assert np.diff(curve).min() >= 0
    assert curve[-1] - curve[0] > 2
