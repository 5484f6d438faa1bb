"""Beyond the row limit a sample chooses the structure, and passes let every row count.

The limit falls with the columns, so constant ones bring it down to 16,384 rows at little cost.
"""

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import wlearn_basis.dask
from wlearn_basis import BasisClassifier, BasisRegressor

ROWS, LEVELS, COLUMNS, NOISE = 50_000, 5000, 510, 0.3
LEVEL, NUMBER, EXPOSURE = 0, 1, 2
EFFECTS = np.random.default_rng(9).normal(size=LEVELS)
SETTINGS = {"effort": "fast", "n_jobs": 1, "categorical": [LEVEL]}


@pytest.fixture(autouse=True)
def effects_alone(monkeypatch):
    monkeypatch.setenv("BASIS_WITHOUT", "kernel,wide_kernel,networks,grids,trees,wide_trees")


def draw(rows, rng):
    """A table and its true scores."""
    X = np.zeros((rows, COLUMNS), np.float32)
    X[:, LEVEL], X[:, NUMBER] = rng.integers(LEVELS, size=rows), rng.uniform(-1, 1, rows)
    return X, X[:, NUMBER] + EFFECTS[levels(X)]


def levels(X):
    return X[:, LEVEL].astype(int)


def level_sums(X, values):
    return np.bincount(levels(X), values, LEVELS)


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def test_a_fit_and_dask_match_plain_level_means_and_know_their_errors():
    rng = np.random.default_rng(0)
    (X, truth), (new, new_truth) = draw(ROWS, rng), draw(4000, rng)
    y, new_y = rng.normal(truth, NOISE), rng.normal(new_truth, NOISE)
    # So many copies that any sample has some.
    X[100:400], y[100:400] = X[-400:-100], y[-400:-100]
    weights = rng.uniform(0.5, 2, ROWS)
    means = level_sums(X, weights * (y - X[:, NUMBER])) / (level_sums(X, weights) + NOISE**2)
    plain_error = rms(new[:, NUMBER] + means[levels(new)] - new_truth)
    y[20_000] = 1e12
    # One person's row, in two partitions, and a level of two different rows.
    X[[5, -5]], y[[5, -5]] = X[5], y[5]
    X[[5, -5], LEVEL], X[[6, -6], LEVEL] = 987_654, 876_543

    settings = {**SETTINGS, "monotonic": {NUMBER: 1}}
    local = BasisRegressor(**settings).fit(X, y, sample_weight=weights)
    with dask.config.set(scheduler="synchronous"):
        lazy = (da.from_array(each, chunks=ROWS // 9, name=False) for each in (X, y, weights))
        spread = wlearn_basis.dask.fit(BasisRegressor(**settings), *lazy)

    rising = np.repeat(new[:1], 50, axis=0)
    rising[:, NUMBER] = np.linspace(-2, 2)
    for model in local, spread:
        predicted = model.predict(new)
        assert rms(predicted - new_truth) < 1.05 * plain_error
        assert model.report()["score"] == pytest.approx(rms(predicted - new_y), rel=0.08)
        low, high = model.predict_interval(new, 0.9)
        assert np.mean((low <= new_y) & (new_y <= high)) == pytest.approx(0.9, abs=0.03)
        assert np.all(np.diff(model.predict(rising)) >= 0)
        assert b"876543" in model.save()
        assert b"987654" not in model.save()
    errors = [rms(model.predict(new) - new_y) for model in (local, spread)]
    assert errors[1] == pytest.approx(errors[0], rel=0.01)


def test_counts_with_an_exposure_match_the_posterior_rates():
    rng = np.random.default_rng(1)
    X, truth = draw(ROWS, rng)
    X[:, EXPOSURE] = rng.uniform(1, 10, ROWS) * (rng.random(ROWS) > 0.05)
    y = rng.poisson(X[:, EXPOSURE] * np.exp(truth))
    model = BasisRegressor(exposure=EXPOSURE, **SETTINGS).fit(X, y)

    expected = level_sums(X, X[:, EXPOSURE] * np.exp(X[:, NUMBER]))
    plain = np.log((level_sums(X, y) + 1) / (expected + 1))
    new, new_truth = draw(4000, rng)
    new[:, EXPOSURE] = 1
    plain_error = rms(new[:, NUMBER] + plain[levels(new)] - new_truth)
    assert rms(np.log(model.predict(new)) - new_truth) < 1.05 * plain_error


def test_a_classifier_gains_knows_its_loss_and_is_the_same_on_two_threads():
    rng = np.random.default_rng(2)

    def labelled(rows):
        X, score = draw(rows, rng)
        return X, np.argmax(np.outer(score, [0, 2, -1]) + rng.gumbel(size=(rows, 3)), axis=1)

    (X, y), (new, new_y) = labelled(ROWS), labelled(4000)
    model = BasisClassifier(**SETTINGS).fit(X, y)
    loss = -np.mean(np.log(model.predict_proba(new)[np.arange(len(new)), new_y]))
    report = model.report()
    assert loss < 0.93 * report["members"][0]["error"]
    assert report["score"] == pytest.approx(loss, rel=0.06)
    covered = model.predict_set(new, 0.9)[np.arange(len(new)), new_y]
    assert covered.mean() == pytest.approx(0.9, abs=0.03)
    threaded = BasisClassifier(**{**SETTINGS, "n_jobs": 2}).fit(X, y)
    assert np.array_equal(threaded.predict_proba(new), model.predict_proba(new))


def test_a_sample_that_favours_the_rare_class_does_not_hold_the_levels_back():
    rng = np.random.default_rng(3)
    (X, score), (new, new_score) = draw(ROWS, rng), draw(8000, rng)

    def chance(score):
        return 1 / (1 + np.exp(3 - 2 * score))

    def loss(predicted):
        true = chance(new_score)
        return -np.mean(true * np.log(predicted) + (1 - true) * np.log1p(-predicted))

    y = rng.random(ROWS) < chance(score)
    # Each level's exact posterior, on a grid of effects.
    grid = np.linspace(-4, 4, 33)[:, None]
    likelihoods = np.where(y, chance(grid + X[:, NUMBER]), 1 - chance(grid + X[:, NUMBER]))
    posterior = np.exp([level_sums(X, np.log(row)) for row in likelihoods] - grid**2 / 2)
    best = np.average(chance(grid + new[:, NUMBER]), axis=0, weights=posterior[:, levels(new)])
    model = BasisClassifier(**SETTINGS).fit(X, y)
    assert loss(model.predict_proba(new)[:, 1]) < 1.025 * loss(best)


@pytest.mark.slow
def test_dask_lists_every_level_of_a_column_whose_gaps_are_marked():
    rng = np.random.default_rng(4)
    X, y = draw(20_000, rng)
    shops = np.where(rng.random(len(X)) < 0.1, "N/A", X[:, LEVEL].astype(str))
    table = pd.DataFrame(X).add_prefix("x").assign(x0=shops, y=y)
    with dask.config.set(scheduler="synchronous"):
        lazy = dd.from_pandas(table, npartitions=2)
        model = wlearn_basis.dask.fit(BasisRegressor(**SETTINGS), lazy.drop(columns="y"), lazy.y)
    column = model.report()["columns"][LEVEL]
    assert (column["levels"], column["gaps"]) == ((table.x0.value_counts() > 1).sum(), True)
    assert b"N/A" not in model.save()
