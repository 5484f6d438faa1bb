"""partial_fit: batches equal one fit, checkpoints carry on, and refusals change nothing."""

import copy
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import oracle
import pandas as pd
import pytest
import wlearn
from samples import MAPS, assert_close, each_map, make, manifest_of, output, table

from wlearn_basis import BasisRegressor
from wlearn_basis._basis import handle
from wlearn_basis.errors import ValidationError

each_estimator = pytest.mark.parametrize("kind", ["regressor", "classifier"])
FIRST = 40


def classes_for(kind):
    return [0, 1, 2] if kind == "classifier" else None


def started(kind, map_name="rff", **changes):
    """A model that has had the first rows of a table, and that table."""
    X, y = table(kind)
    model = make(kind, map_name, **changes)
    return model.partial_fit(X[:FIRST], y[:FIRST], classes=classes_for(kind)), X, y


def ridge_scores(model, X, targets, weights=None):
    Z = model.feature_map(X)
    scores = oracle.with_ones(Z) @ oracle.ridge(
        Z, targets, model.resolved_params_["alpha"], weights
    )
    return scores.reshape(targets.shape)


@pytest.mark.parametrize("seed", range(40))
def test_any_batching_solves_the_ridge_problem(seed):
    random = np.random.default_rng(seed)
    kind, map_name = random.choice(["regressor", "classifier"]), random.choice(list(MAPS))
    X, y = table(kind, random.integers(60, 400), random.integers(1, 8), seed)
    if kind == "regressor" and seed % 2:
        y = np.column_stack([y, X[:, 0]])
    weights = np.append(np.ones(FIRST), random.integers(0, 4, len(y) - FIRST))
    # Cuts may repeat, which makes an empty batch.
    cuts = [FIRST, *np.sort(random.integers(FIRST, len(y), random.integers(0, 30)))]
    model = make(kind, map_name, alpha=10 ** random.uniform(-4, 2), seed=seed)
    for batch in zip(*(np.split(array, cuts) for array in (X, y, weights)), strict=True):
        assert model.partial_fit(*batch, classes_for(kind)) is model
    targets = np.eye(3)[y] if kind == "classifier" else y
    assert_close(output(model, X), ridge_scores(model, X, targets, weights), 1e-9)


@pytest.mark.parametrize("map_name", ["rff", "elm", "rvfl-relu"])
@pytest.mark.parametrize(("offset", "alpha"), [(0, 0.01), (1e6, 0.01), (0, 1e-12), (1e9, 0)])
def test_single_rows_equal_one_fit(map_name, offset, alpha):
    X, y = table(rows=200)
    model = make("regressor", map_name, alpha=alpha)
    for row in range(len(y)):
        model.partial_fit(X[[row]], y[[row]] + offset)
    whole = make("regressor", map_name, alpha=alpha).fit(X, y + offset).predict(X)
    # No prediction can be finer than the spacing of numbers near the offset.
    assert np.abs(model.predict(X) - whole).max() <= 1e-9 + 4 * np.spacing(float(offset))


@each_estimator
def test_every_method_sees_the_latest_batch(kind):
    X, y = table(kind)
    whole = make(kind).fit(X, y)
    for call in (
        lambda model: model.predict(X),
        lambda model: model.score(X, y),
        lambda model: model.coefficients(),
        lambda model: model.input_gradient(X),
        lambda model: (why := model.explain(X)).values.sum(1) + why.base_values,
    ):
        model, _, _ = started(kind)
        call(model)
        assert_close(call(model.partial_fit(X[FIRST:], y[FIRST:])), call(whole), 1e-9)


def test_intervals_surround_the_latest_predictions():
    model, X, y = started("regressor")
    lower, upper = model.partial_fit(X[FIRST:], y[FIRST:] + 5).predict_interval(X)
    assert np.all((lower < model.predict(X)) & (model.predict(X) < upper))
    for with_state in (True, False):
        reopened = wlearn.load(model.save(with_state=with_state))
        assert np.array_equal(reopened.predict_interval(X), (lower, upper))


def test_solving_waits_for_a_use_and_happens_once(monkeypatch):
    calls, new_model = [], handle._new_model
    monkeypatch.setattr(
        handle, "_new_model", lambda call, *rest: calls.append(call) or new_model(call, *rest)
    )
    model, X, y = started("classifier")
    model.partial_fit(X, y, classes=model.classes_).save()
    assert (model.n_features_in_, model.resolved_params_["alpha"]) == (3, 0.01)
    assert calls.count(handle.lib.basis_stream_solve) == 0
    assert model.score(X, y) == np.mean(model.predict(X) == y)
    assert calls.count(handle.lib.basis_stream_solve) == 1


@pytest.mark.parametrize(
    ("map_name", "changes", "rows"),
    [("elm-swim", {}, 29), ("nystrom", {"n_components": 50}, 49)],
)
def test_a_first_batch_too_small_to_choose_from(map_name, changes, rows):
    X, y = table()
    model = make("regressor", map_name, **changes)
    with pytest.raises(ValidationError, match=str(rows + 1)):
        model.partial_fit(X[:rows], y[:rows])
    assert not model.is_fitted
    assert model.partial_fit(X[: rows + 1], y[: rows + 1]).partial_fit(X[:1], y[:1]).is_fitted


@pytest.mark.parametrize(
    "labels",
    [
        np.array([-5, 0, 70], np.int8),
        np.array([1.0, 2.0, 3.0]),
        np.array([1, 2**40, 2**60]),
        np.array(["ant", "bee", "cat"]),
        pd.Categorical([0.5, 1.5, 2.5]),
        np.array([False, True]),
    ],
    ids=lambda labels: str(labels.dtype),
)
def test_labels_that_arrive_one_class_at_a_time(labels):
    X, codes = table("classifier")
    codes %= len(labels)
    model = make("classifier")
    for code in reversed(range(len(labels))):
        model.partial_fit(X[codes == code], labels[codes[codes == code]], classes=labels[::-1])
    whole = make("classifier").fit(X, labels[codes])
    assert model.classes_.tolist() == list(labels)
    assert model.classes_.dtype == whole.classes_.dtype
    assert model.predict(X).tolist() == whole.predict(X).tolist()
    scores = ridge_scores(model, X, np.eye(len(labels))[codes])
    assert_close(output(model, X), scores @ [-1, 1] if len(labels) == 2 else scores, 1e-9)


def test_class_weights_and_column_names_last_through_a_checkpoint():
    X, codes = table("classifier")
    frame, y = pd.DataFrame(X, columns=["u", "v", "w"]), pd.Series(np.array(list("abc"))[codes])
    model = make("classifier", class_weight={"b": 3})
    model = wlearn.load(model.partial_fit(frame[:FIRST], y[:FIRST], classes=set("abc")).save())
    model.partial_fit(frame[FIRST:][["w", "u", "v"]], y[FIRST:])
    assert model.feature_names_in_.tolist() == ["u", "v", "w"]
    expected = ridge_scores(model, X, np.eye(3)[codes], np.where(y == "b", 3.0, 1.0))
    assert_close(output(model, frame), expected, 1e-9)
    with pytest.raises(ValidationError, match="lacks columns.*'v'"):
        model.partial_fit(frame.drop(columns="v"), y)


@each_estimator
@each_map
@pytest.mark.parametrize(
    "reopen",
    [lambda model: wlearn.load(model.save()), lambda m: pickle.loads(pickle.dumps(m)), copy.copy],
    ids=["file", "pickle", "copy"],
)
def test_a_checkpoint_carries_on_exactly(kind, map_name, reopen):
    model, X, y = started(kind, map_name)
    before = model.save()
    twin = reopen(model)
    assert np.array_equal(output(twin, X), output(model, X))
    twin.partial_fit(X[FIRST:], y[FIRST:])
    assert model.save() == before
    assert twin.save() == model.partial_fit(X[FIRST:], y[FIRST:]).save()
    assert np.array_equal(output(twin, X), output(model, X))


@each_estimator
def test_saving_without_state_writes_the_oldest_format(kind, tmp_path):
    model, X, y = started(kind)
    assert manifest_of(model)["typeId"].endswith("@4")
    data = model.save(tmp_path / "model.wlrn", with_state=False)
    assert data == wlearn.load(model.save()).save(with_state=False)
    assert len(data) < len(model.save()) / 2
    reopened = wlearn.load(tmp_path / "model.wlrn")
    assert manifest_of(reopened)["typeId"].endswith("@1")
    assert reopened.save(with_state=False) == data
    assert_close(output(reopened, X), output(model, X), 1e-12)
    assert model.partial_fit(X, y).is_fitted


@each_estimator
def test_a_model_without_state_is_never_restarted(kind):
    stream, X, y = started(kind)
    for model in (wlearn.load(stream.save(with_state=False)), stream.fit(X, y)):
        before = model.save()
        with pytest.raises(ValidationError, match="no streaming state"):
            model.partial_fit(X, y, classes=classes_for(kind))
        assert model.save() == before


@pytest.mark.parametrize(
    ("kind", "changes", "classes", "message"),
    [
        ("classifier", {"readout": "logistic"}, [0, 1, 2], "only a ridge readout"),
        ("classifier", {"class_weight": "balanced"}, [0, 1, 2], "balanced.*mapping"),
        ("classifier", {}, None, "classes must list every label"),
        ("classifier", {}, [], "classes is empty"),
        ("classifier", {}, [0, 1], "label 2 at row .*not among the classes"),
        ("classifier", {}, ["a", "b"], "label . at row 0.*not among the classes"),
        ("classifier", {}, [0, "b"], "classes mixes types"),
        ("classifier", {}, [0, 1, 2.5], "classes has the continuous value 2.5"),
        ("classifier", {}, [0, 1, None], "classes has NaN at row 2"),
        ("classifier", {}, 3, "classes must have .*a single int"),
        ("regressor", {}, [0, 1], "classes is for classifiers"),
    ],
)
def test_refused_first_batches(kind, changes, classes, message):
    model = make(kind, **changes)
    with pytest.raises(ValidationError, match=message):
        model.partial_fit(*table(kind), classes=classes)
    assert not model.is_fitted


ROWS = np.zeros((2, 3))


@pytest.mark.parametrize(
    ("kind", "batch", "message"),
    [
        ("regressor", ([[0, 0, 0], [0, np.inf, 0]], [0, 1]), "row 1, column 1"),
        ("regressor", (ROWS[:, :2], [0, 1]), "2 features"),
        ("regressor", (ROWS, [0, np.inf]), "y has .* row 1"),
        ("regressor", (ROWS, [0]), "y has 1 rows"),
        ("regressor", (ROWS, ROWS), "y has 3 columns"),
        ("regressor", (ROWS, None), "y must have"),
        ("regressor", (ROWS, [0, 1], [1, -1]), "weight at row 1"),
        ("regressor", (ROWS, [1e308, -1e308], [1e300, 1e300]), "overflow"),
        ("classifier", (ROWS, [0, 7]), "label 7 at row 1"),
        ("classifier", (ROWS, [0, 0.5]), "0.5 at row 1"),
        ("classifier", (ROWS, ["a", "b"]), "label 'a' at row 0"),
        ("classifier", (ROWS, [0, 1], None, [0, 1]), r"classes must stay \[0, 1, 2\]"),
    ],
)
def test_a_bad_batch_changes_nothing(kind, batch, message):
    model, _, _ = started(kind)
    before = model.save()
    with pytest.raises(ValidationError, match=message):
        model.partial_fit(*batch)
    assert model.save() == before


def test_the_life_cycle():
    model, X, y = started("regressor")
    assert model.set_params(n_jobs=1).partial_fit(X, y).is_fitted
    assert not model.set_params(alpha=1.0).is_fitted
    model.dispose()
    with pytest.raises(wlearn.DisposedError):
        model.partial_fit(X, y)


def test_concurrent_batches_all_count_while_others_predict():
    X, y = table(rows=4000)
    model, ready = make("regressor"), threading.Barrier(4)

    def feed(rows):
        ready.wait(60)
        for batch in np.array_split(rows, 25):
            assert np.isfinite(model.partial_fit(X[batch], y[batch]).predict(X[:2])).all()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(feed, np.array_split(np.arange(len(y)), 4)))
    assert_close(model.predict(X), ridge_scores(model, X, y), 1e-9)


@pytest.mark.parametrize("levels", [3, 10, 200])
def test_an_exact_stream_refuses_rows_that_are_sorted_by_a_category(levels):
    random = np.random.default_rng(levels)
    codes, x = np.sort(random.integers(0, levels, 2000)), random.normal(size=2000)
    y = random.normal(size=levels)[codes] + x / 10

    def batch(rows):
        ids = [f"row {row}" for row in rows]
        return {"shop": [f"shop {code}" for code in codes[rows]], "x": x[rows], "id": ids}, y[rows]

    settings = {"method": "rvfl", "n_components": 8, "scale": 1.0, "alpha": 0.01}
    model = BasisRegressor(**settings).partial_fit(*batch(range(1000)))
    before = model.save()
    with pytest.raises(ValidationError, match=r"'shop' of X has new levels.*shuffling.*'auto'"):
        model.partial_fit(*batch(range(1000, 2000)))
    assert model.save() == before

    shuffled, adapting = BasisRegressor(**settings), BasisRegressor(**settings | {"alpha": "auto"})
    for rows in np.split(np.arange(2000), 2):
        adapting.partial_fit(*batch(rows))
    for rows in np.split(random.permutation(2000), 2):
        shuffled.partial_fit(*batch(rows))
    assert min(each.score(*batch(range(2000))) for each in (shuffled, adapting)) > 0.9
