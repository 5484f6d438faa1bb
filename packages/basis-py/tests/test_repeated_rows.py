"""Equal rows are copies of one observation, or else equal by chance. Both must be recognised."""

import numpy as np
import pytest

from wlearn_basis import BasisClassifier, BasisRegressor

seeds = pytest.mark.parametrize("seed", range(3))
ONE_MAP = {"method": "rff", "n_components": 16, "gamma": 0.1, "alpha": 1.0}

COPIES = {
    "twice": lambda random, n: np.tile(np.arange(n), 2),
    "ten times": lambda random, n: np.repeat(np.arange(n), 10),
    "some twice": lambda random, n: np.r_[:n, : n // 3],
    "drawn again": lambda random, n: random.integers(0, n, 2 * n),
}


def people(seed, copies, row_id=None, n=60):
    random = np.random.default_rng(seed)
    x, town = random.normal(size=n), random.integers(0, 3, n)
    rows = COPIES[copies](random, n)
    X = {"name": [f"person {i}" for i in rows], "x": x[rows]}
    X["town"] = [f"town {t}" for t in town[rows]]
    if row_id:
        X["id"] = [row_id(i) for i in random.permutation(len(rows))]
    return X, (x + town + random.normal(size=n))[rows]


@pytest.mark.parametrize("row_id", [None, int, "row {}".format], ids=["", "id", "text"])
@pytest.mark.parametrize("copies", COPIES)
def test_copies_of_a_row_do_not_put_its_name_in_a_file(copies, row_id):
    X, y = people(len(copies), copies, row_id)
    for model in (
        BasisRegressor(effort="fast").fit(X, y),
        BasisClassifier(effort="fast").partial_fit(X, y > 1, classes=[False, True]),
        BasisRegressor(**ONE_MAP).partial_fit(X, y),
    ):
        assert b"person" not in model.save()
        assert b"town 2" in model.save()


@pytest.mark.parametrize("copies", ["twice", "some twice"])
def test_names_beside_nothing_else_stay_out_too(copies):
    X, y = people(0, copies)
    assert b"person" not in BasisRegressor(effort="fast").fit({"name": X["name"]}, y).save()


def test_a_name_with_several_observations_is_a_level():
    X, y = people(0, "twice")
    assert b"person 7" in BasisRegressor(**ONE_MAP).fit(X, y + np.arange(len(y))).save()


KEYS = {
    "whole": lambda keys: keys,
    "tenths": lambda keys: keys / 10,
    "sparse": lambda keys: keys**2 + 10_000,
    "text": lambda keys: [f"key {key}" for key in keys],
}


@seeds
@pytest.mark.parametrize("spelling", KEYS)
def test_a_lookup_table_is_learnt(spelling, seed):
    random = np.random.default_rng(seed)
    keys = random.integers(0, 100, 2000) if seed or spelling == "sparse" else np.arange(2000) % 100
    X, y = {"x": KEYS[spelling](keys)}, random.integers(0, 2, 100)[keys]
    assert BasisClassifier().fit(X, y).score(X, y) == 1


@pytest.mark.parametrize("spelling", ["whole", "text"])
def test_a_key_beside_its_name_is_a_lookup_table_too(spelling):
    random = np.random.default_rng(0)
    keys = random.integers(0, 100, 1000)
    X = {"key": KEYS[spelling](keys), "name": [f"name {99 - key}" for key in keys]}
    y = random.integers(0, 2, 100)[keys]
    assert BasisClassifier(effort="fast").fit(X, y).score(X, y) == 1


def coverage_with_a_row_id(seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=(2300, 6))
    y = np.sin(2 * x[:, 0]) + x[:, 1] * x[:, 2] + random.normal(0, 0.8, len(x))
    rows = np.r_[random.integers(0, 300, 600), 300:2300]
    X, y = np.c_[x[rows], 10_000 + np.arange(len(rows))], y[rows]
    lower, upper = BasisRegressor().fit(X[:600], y[:600]).predict_interval(X[600:])
    return np.mean((lower <= y[600:]) & (y[600:] <= upper))


def test_copies_that_differ_in_a_row_id_are_held_out_together():
    """Where each copy gives its twin away, 90% intervals cover under half."""
    assert 0.82 < np.mean([coverage_with_a_row_id(seed) for seed in range(4)]) < 0.95
