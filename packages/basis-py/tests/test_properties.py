"""Laws that hold for any data and settings, on seeded random cases."""

import numpy as np
import oracle
import pytest
import wlearn
from samples import CLASSES, MAPS, assert_close, fitted, output, rewritten, settings

each_seed = pytest.mark.parametrize("seed", range(25))
SAMPLED_FROM_ROWS = [name for name in MAPS if "swim" in name or "nystrom" in name]


def random_case(seed, kinds=("regressor", "classifier"), maps=tuple(MAPS)):
    """An unfitted model, X, y and whole-number weights, some of them 0."""
    random = np.random.default_rng(seed)
    rows, columns, width = (int(2 ** random.uniform(*span)) for span in [(2, 9), (0, 5), (0, 7)])
    kind = random.choice(kinds)
    params = settings(kind, random.choice(maps), n_components=width, seed=seed)
    params["gamma"], params["scale"] = 10 ** random.uniform(-2, 0.5, 2)
    if kind != "transformer":
        params["alpha"] = 10 ** random.uniform(-3, 2)
    X = random.normal(size=(rows, columns))
    y = (
        np.arange(rows) % random.integers(2, 5)
        if kind == "classifier"
        else random.normal(size=rows)
    )
    weights = np.append(np.ones(4), random.integers(0, 4, rows - 4))
    return CLASSES[kind](**params), X, y, weights


@each_seed
def test_scores_solve_the_ridge_problem(seed):
    model, X, y, weights = random_case(seed)
    Z = model.fit(X, y, weights).feature_map(X)
    targets = np.eye(y.max() + 1)[y] if model.capabilities["classifier"] else y
    expected = oracle.with_ones(Z) @ oracle.ridge(Z, targets, model.alpha, weights)
    if model.capabilities["classifier"] and y.max() == 1:
        expected = expected @ [-1, 1]
    assert_close(output(model, X).reshape(expected.shape), expected, 1e-8)


@each_seed
def test_weightless_rows_act_as_deleted(seed):
    model, X, y, weights = random_case(seed)
    kept = weights > 0
    whole = output(model.fit(np.where(kept[:, None], X, 1e6), y, weights), X)
    assert_close(whole, output(model.fit(X[kept], y[kept], weights[kept]), X), 1e-8)


@each_seed
def test_weights_act_as_repeats_in_any_order(seed):
    model, X, y, weights = random_case(seed, maps=sorted(MAPS.keys() - SAMPLED_FROM_ROWS))
    rows = np.random.default_rng(seed).permutation(np.repeat(range(len(y)), weights.astype(int)))
    assert_close(output(model.fit(X, y, weights), X), output(model.fit(X[rows], y[rows]), X), 1e-8)


@each_seed
def test_a_row_is_evaluated_alike_in_any_batch(seed):
    model, X, y, _ = random_case(seed, kinds=tuple(CLASSES))
    together = output(model.fit(X, y), X)
    for rows in (slice(1), slice(-1, None), slice(None, None, -3)):
        assert_close(output(model, X[rows]), together[rows], 1e-9)


@each_seed
def test_files_round_trip(seed):
    model, X, y, weights = random_case(seed, kinds=tuple(CLASSES))
    loaded = wlearn.load(model.fit(X, y, weights).save())
    assert np.array_equal(output(loaded, X), output(model, X))
    assert loaded.save() == model.save() == loaded.fit(X, y, weights).save()


@pytest.mark.parametrize("kind", CLASSES)
@pytest.mark.parametrize("map_name", ["rff", "elm-swim", "nystrom-matern32"])
def test_a_changed_payload_is_refused_or_loads_as_written(kind, map_name):
    data = fitted(kind, map_name, n_components=2)[0].save()
    size, random, refused = len(wlearn.decode_bundle(data)[2]), np.random.default_rng(0), 0

    def flip_a_bit(artifacts):
        artifacts[0]["data"][random.integers(size)] ^= 1 << int(random.integers(8))

    for _ in range(200):
        changed = rewritten(data, edit_artifacts=flip_a_bit)
        try:
            assert wlearn.load(changed).save() == changed
        except wlearn.ValidationError:
            refused += 1
    assert 0 < refused < 200
