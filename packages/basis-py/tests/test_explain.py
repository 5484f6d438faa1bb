"""Contributions and importances, against Shapley's formula on the model's own scores."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest
import wlearn
from samples import assert_close, each_map, make, output, table
from table_samples import records, sales

from wlearn_basis import BasisClassifier, BasisRegressor
from wlearn_basis.errors import ValidationError


def brute_force(score, row, typical):
    """Every subset of the columns keeps the row's cells, and the others get the typical ones."""
    d = len(row)
    sets = np.array(list(itertools.product([False, True], repeat=d)))
    worth = score(np.where(sets, row, typical))
    weights = np.array([1 / (d * math.comb(d - 1, size)) for size in range(d)])
    gains = (worth[sets[:, j]] - worth[~sets[:, j]] for j in range(d))
    return np.array([weights[sets[~sets[:, j]].sum(1)] @ gain for j, gain in enumerate(gains)])


def with_median_zero(rows, columns):
    """A third of the cells are 0, so that is each column's typical value."""
    random = np.random.default_rng(columns)
    return random.uniform(-1, 1, (rows, columns)) * (random.random((rows, columns)) < 0.65)


def tangled(X):
    return X[:, 0] * X[:, 1] + np.sin(2 * X[:, 2] + X[:, 3]) + (X[:, 0] > 0.3) * (X[:, 2] < 0.2)


def compared(model, columns):
    """Contributions, less those of the typical row, and what they should be."""
    rows, typical = table(rows=4, columns=columns, seed=5)[0], np.zeros((1, columns))
    values = model.explain(rows).values - model.explain(typical).values
    return values, np.array([brute_force(lambda X: output(model, X), row, typical) for row in rows])


def total(explanation):
    return explanation.values.sum(axis=1) + explanation.base_values


@each_map
@pytest.mark.parametrize("kind", ["regressor", "classifier"])
def test_few_columns_get_exact_shapley_values(kind, map_name):
    X = with_median_zero(200, 6)
    y = np.digitize(tangled(X), [0, 0.7]) if kind == "classifier" else tangled(X)
    assert_close(*compared(make(kind, map_name, alpha="auto").fit(X, y), 6), 1e-9)


@pytest.mark.parametrize("params", [{}, {"method": "nystrom"}])
def test_learnt_metrics_and_grids_get_exact_shapley_values(params):
    X = with_median_zero(600, 5)
    assert_close(*compared(BasisRegressor(**params).fit(X, tangled(X)), 5), 1e-7)


@pytest.mark.parametrize("params", [{}, {"method": "nystrom"}, {"method": "rvfl"}])
def test_more_columns_get_close_values(params):
    X = with_median_zero(600, 11)
    model = BasisRegressor(**params).fit(X, tangled(X) + X[:, 4:].sum(axis=1) ** 2 / 4)
    values, exact = compared(model, 11)
    assert np.linalg.norm(values - exact) < 0.1 * np.linalg.norm(exact)
    assert_close(values.sum(axis=1), exact.sum(axis=1), 1e-9)


@each_map
@pytest.mark.parametrize("kind", ["regressor", "classifier"])
def test_a_file_alone_explains_every_method(kind, map_name):
    X, y = table(kind, columns=9)
    model = make(kind, map_name).fit(X, y)
    explanation = wlearn.load(model.save()).explain(X)
    assert_close(total(explanation), output(model, X), 1e-12)
    assert np.array_equal(explanation.values, model.explain(X).values)
    assert explanation.feature_names == [f"x{j}" for j in range(9)]
    assert np.array_equal(explanation.data, X)


TASKS = {
    "number": (BasisRegressor, {}, lambda y: y),
    "count": (BasisRegressor, {"loss": "poisson"}, lambda y: np.round(np.exp(y / 3))),
    "outputs": (BasisRegressor, {}, lambda y: np.column_stack([y, -(y**2)])),
    "two classes": (BasisClassifier, {}, lambda y: y > 2),
    "three classes": (BasisClassifier, {}, lambda y: np.digitize(y, [1, 4])),
    "one map": (BasisClassifier, {"method": "rff"}, lambda y: y > 2),
}


@pytest.mark.parametrize("task", TASKS)
def test_a_raw_table_adds_up_within_and_beyond_its_data(task):
    cls, params, target = TASKS[task]
    X, y = sales()
    X["constant"] = 1.0
    drift = (X.day - X.day.min()).dt.days.to_numpy() / 100
    model = cls(**params).fit(X, target(y + drift))
    later = X.day + pd.to_timedelta(np.arange(len(X)), "D")
    new = pd.concat([X, X.assign(day=later, region="Mars", size=X["size"] * 3)])
    explanation = wlearn.load(model.save()).explain(new)
    scores = np.log(model.predict(new)) if task == "count" else output(model, new)
    assert_close(total(explanation), scores, 1e-12)
    assert explanation.values.shape == (len(new), 5, *scores.shape[1:])
    assert explanation.feature_names == list(X)
    assert not explanation.values[:, 4].any()
    assert np.array_equal(model.explain(new[7:8]).values[0], explanation.values[7])


@pytest.fixture(scope="module")
def shop():
    X, y = sales(600)
    return BasisRegressor().fit(X, y), X


def test_contributions_are_the_true_terms_about_their_means(shop):
    model, X = shop
    terms = [
        X.region.map({"North": 3.0, "South": 0.0, "East": -2.0, "West": 1.0}),
        X["size"].fillna(-3),
        2 * (X.day.dt.day_of_week > 4),
        X.member,
    ]
    truth = np.column_stack(terms).astype(float)
    truth -= truth.mean(axis=0)
    assert np.abs(model.explain(X).values - truth).mean(axis=0).max() < 0.25
    sizes = np.abs(model.explain(X).values).mean(axis=0)
    assert_close(model.feature_importances(X), sizes / sizes.sum(), 1e-12)


def test_data_holds_the_cells_in_the_order_of_the_model(shop):
    model, X = shop
    row = pd.DataFrame({"id": 7, "member": True, "day": X.day[:1], "size": 2.5, "region": "Mars"})
    day = X.day[0]
    assert model.explain(row).display_data.tolist() == [["Mars", 2.5, f"{day:%Y-%m-%d}", True]]
    assert model.explain(row).data.tolist() == [[0, 2.5, day.timestamp(), 1]]
    regions = model.explain(X[:4].assign(region=["West", None, "East", "West"])).data[:, 0]
    assert np.array_equal(regions, [1, np.nan, 0, 1], equal_nan=True)
    assert np.array_equal(model.explain(records(X)).values, model.explain(X).values)


def test_a_large_smooth_term_outranks_a_small_wiggle():
    X = table(rows=1500)[0]
    y = X[:, 0] + 0.2 * np.sin(25 * X[:, 1])
    shares = BasisRegressor().fit(X, y).feature_importances(X)
    assert_close(shares, [0.8, 0.2, 0], 0.04)


def test_effects_recover_levels_gaps_and_weekdays(shop):
    model, X = shop
    model = wlearn.load(model.save())
    region = model.effect("region")
    assert region.points.tolist() == ["East", "North", "South", "West"]
    assert_close(region.values - region.values[2], [-2, 3, 0, 1], 0.1)
    assert abs(region.shares @ region.values) < 1e-12
    size = model.effect(1)
    assert (size.name, size.kind, np.isnan(size.points[-1])) == ("size", "number", True)
    assert np.ptp(size.values - np.nan_to_num(size.points, nan=-3)) < 0.3
    assert size.shares[-1] == pytest.approx(X["size"].isna().mean())
    assert model.effect("member").points.tolist() == [0, 1]
    # A year's points cannot follow the week, and a week's can.
    assert np.ptp(model.effect("day").values) < 0.3
    week = model.effect("day", X[X.day.between("2024-03-04", "2024-03-10")])
    assert week.points[0] >= np.datetime64("2024-03-04")
    assert np.ptp(week.values) == pytest.approx(2, abs=0.2)


@pytest.mark.parametrize("params", [{}, {"method": "rff"}])
def test_an_effect_on_given_rows_is_the_partial_dependence(params):
    X, y = table("classifier")
    model = BasisClassifier(**params).fit(X, y)
    effect = model.effect(2, X)
    means = np.array(
        [output(model, np.c_[X[:, :2], np.full(90, at)]).mean(axis=0) for at in effect.points]
    )
    assert_close(effect.values, means - effect.shares @ means, 1e-9)
    assert (effect.lower is None) == bool(params)


def test_bands_cover_the_truth_and_narrow_with_more_rows():
    covered, widths = [], {}
    for seed, rows in enumerate([200, 200, 200, 1800]):
        X = table(rows=rows, seed=seed)[0]
        noise = np.random.default_rng(seed + 10).normal(0, 50, rows)
        model = BasisRegressor(effort="fast").fit(
            X, 100 * np.sin(3 * X[:, 0]) + 30 * X[:, 1] + noise
        )
        for column, law in enumerate(
            [lambda x: 100 * np.sin(3 * x), lambda x: 30 * x, np.zeros_like]
        ):
            effect = model.effect(column)
            truth = law(effect.points) - effect.shares @ law(effect.points)
            covered.append(effect.shares @ ((effect.lower <= truth) & (truth <= effect.upper)))
            widths[rows, column] = np.mean(effect.upper - effect.lower)
    assert np.mean(covered) > 0.85
    assert widths[1800, 0] < 0.6 * widths[200, 0] < 40


@pytest.mark.parametrize(
    ("column", "says"),
    [
        ("Size", "effect names 'Size', which is not a column"),
        (4, "effect has the position 4, but X has 4 columns"),
        (-1, "name, or its position from 0; got -1"),
        (["size"], "name, or its position from 0"),
    ],
)
def test_an_effect_needs_one_known_column(shop, column, says):
    with pytest.raises(ValidationError, match=says):
        shop[0].effect(column)


def test_one_map_needs_rows_for_an_effect():
    with pytest.raises(ValidationError, match="give this one some rows as X"):
        make("regressor").fit(*table()).effect(0)


@pytest.mark.parametrize("seed", range(3))
def test_the_base_is_the_mean_score_and_contributions_average_zero(seed):
    random = np.random.default_rng(seed)
    X = random.uniform(-1, 1, (3000, 4))
    y = 3 * X[:, 0] + 0.4 * np.sin(14 * X[:, 1]) + X[:, 0] * X[:, 2] + random.normal(0, 0.05, 3000)
    weights = np.exp(X[:, 0]) if seed == 1 else None
    model = BasisRegressor(effort="fast", loss="squared_error").fit(X, y, weights)
    why = model.explain(X)
    assert why.base_values == pytest.approx(np.average(model.predict(X), weights=weights))
    assert np.abs(np.average(why.values, axis=0, weights=weights)).max() < 0.03


def test_the_base_of_each_class_is_its_mean_score():
    random = np.random.default_rng(0)
    x, town = random.lognormal(size=800), random.integers(0, 30, 800)
    X = {"x": np.where(town % 7, x, np.nan), "town": [f"town {t}" for t in town]}
    model = BasisClassifier(effort="fast").fit(X, (town + (x > 2)) % 3)
    why, scores = model.explain(X), model.decision_function(X)
    assert why.base_values.mean(axis=0) == pytest.approx(scores.mean(axis=0), abs=0.01)
    assert np.abs(why.values.mean(axis=0)).max() < 0.1 * scores.std()
