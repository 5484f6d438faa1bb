"""partial_fit with automatic settings: the model follows the rows, and checkpoints hold none."""

import copy
import pickle

import numpy as np
import pandas as pd
import pytest
import wlearn
from samples import CLASSES, output, table
from table_samples import sales

from wlearn_basis import BasisClassifier, BasisRegressor
from wlearn_basis._basis import handle
from wlearn_basis.errors import ValidationError

each_route = pytest.mark.parametrize("checkpoints", [(), (0, 5)], ids=["unbroken", "resumed"])


def streamed(model, X, y, checkpoints=(), size=500, **keywords):
    for batch, start in enumerate(range(0, len(y), size)):
        model.partial_fit(X[start : start + size], y[start : start + size], **keywords)
        if batch in checkpoints:
            model = wlearn.load(model.save())
    return model


def coverage(model, X, y):
    lower, upper = model.predict_interval(X, 0.9)
    return np.mean((lower <= y) & (y <= upper))


@pytest.mark.parametrize("kind", ["regressor", "classifier"])
@pytest.mark.parametrize("settings", [{}, {"method": "rff", "n_components": 32}])
def test_batches_of_any_size_equal_one_fit(kind, settings):
    X, y = sales()
    y = np.where(y > 2, "high", "low") if kind == "classifier" else y
    weights, classes = np.arange(len(y)) % 4, set(y) if kind == "classifier" else None
    model = CLASSES[kind](**settings)
    for rows in np.split(np.arange(len(y)), [2, 2, 3, 70, 71, 200]):
        model.partial_fit(X.iloc[rows], y[rows], weights[rows], classes)
    whole = CLASSES[kind](**settings).fit(X, y, weights)
    assert np.array_equal(output(model, X), output(whole, X))
    assert model.resolved_params_ == whole.resolved_params_
    assert np.array_equal(model.feature_map(X), whole.feature_map(X))
    assert np.array_equal(model.coefficients(), whole.coefficients())


@each_route
def test_a_flag_that_is_constant_in_the_first_batch(checkpoints):
    random = np.random.default_rng(0)
    X = np.column_stack([random.normal(size=5000), random.integers(0, 2, 5000)])
    X[:500, 1] = 0
    y = X[:, 0] + 5 * X[:, 1] + random.normal(0, 0.1, 5000)
    model = streamed(BasisRegressor(effort="fast"), X[:4000], y[:4000], checkpoints)
    assert model.score(X[4000:], y[4000:]) > 0.998
    assert coverage(model, X[4000:], y[4000:]) == pytest.approx(0.9, abs=0.04)


@each_route
def test_rows_sorted_by_time(checkpoints):
    random = np.random.default_rng(0)
    X = np.column_stack([random.uniform(0, 10, 5000), random.normal(size=5000)])
    X[:4000] = X[np.argsort(X[:4000, 0])]
    y = X[:, 1] + np.maximum(X[:, 0] - 2, 0) * np.sin(X[:, 0]) / 2 + random.normal(0, 0.1, 5000)
    model = streamed(BasisRegressor(effort="fast"), X[:4000], y[:4000], checkpoints)
    assert model.score(X[4000:], y[4000:]) > 0.995


@each_route
def test_rows_sorted_by_class(checkpoints):
    random = np.random.default_rng(0)
    y = np.append(np.sort(random.integers(0, 3, 4000)), random.integers(0, 3, 4000))
    X = random.normal(size=(8000, 3)) + 2.5 * np.eye(3)[y]
    model = BasisClassifier(effort="fast")
    model = streamed(model, X[:4000], y[:4000], checkpoints, classes=[0, 1, 2])
    X, y = X[4000:], y[4000:]
    truth = np.exp(2.5 * X) / np.exp(2.5 * X).sum(1, keepdims=True)
    loss, least = (-np.log(p[np.arange(4000), y]).mean() for p in (model.predict_proba(X), truth))
    assert loss < least + 0.02


@each_route
def test_columns_levels_and_gaps_that_appear_later(checkpoints):
    random = np.random.default_rng(0)
    late = np.arange(4000) >= 500
    X = pd.DataFrame(
        {
            "level": np.where(late & (random.random(4000) < 0.1), "new", "old"),
            "number": np.where(late, random.normal(size=4000), np.nan),
            "word": np.where(late, random.choice(["a", "b"], 4000), None),
            "gappy": np.where(late & (random.random(4000) < 0.1), np.nan, random.normal(size=4000)),
        }
    )
    y = 3.0 * (X.level == "new") + X.number.fillna(0) + 2 * (X.word == "b") + 4 * X.gappy.isna()
    noisy = y.to_numpy() + random.normal(0, 0.1, 4000)
    model = streamed(BasisRegressor(effort="fast"), X, noisy, checkpoints)
    assert np.sqrt(np.mean((model.predict(X) - y) ** 2)) < 0.06


def test_a_long_stream_is_bounded_and_keeps_what_is_rare():
    random = np.random.default_rng(0)
    model, sizes = BasisRegressor(method="rvfl", scale=0.1, n_components=1), []
    # So many columns that about 4000 rows are kept.
    for batch in range(12):
        X = np.zeros((2000, 510))
        X[:, 0], X[:4, 1] = random.normal(size=2000), batch == 1
        model.partial_fit(X, X[:, 0] + 50 * X[:, 1] + random.normal(0, 0.1, 2000))
        if batch in (5, 11):
            sizes.append(len(model.save()))
    assert sizes[1] <= 1.01 * sizes[0] < 4200 * 8 * 520
    assert model.predict(np.eye(510)[[1]]) == pytest.approx(50, abs=1)


def test_single_rows_seldom_cost_a_fit(monkeypatch):
    calls, new_model = [], handle._new_model
    monkeypatch.setattr(
        handle, "_new_model", lambda call, *rest: calls.append(call) or new_model(call, *rest)
    )
    X, y = table(rows=2570)
    model = BasisRegressor(method="rff", gamma=1.0, n_components=16).partial_fit(X[:2500], y[:2500])
    seen = set()
    for row in range(2500, 2570):
        seen.add(model.predict(X[:1])[0])
        model = wlearn.load(model.save()) if row % 20 == 0 else model
        model.partial_fit(X[[row]], y[[row]])
    assert calls.count(handle.lib.basis_stream_solve) == len(seen) == 3
    # One heavy row is worth a fit.
    assert model.partial_fit(X[:1], [100.0], [1e4]).predict(X[:1]) > 50


def kept_rows(data, width):
    start = data.rindex(b"ROWS") + 8
    size = int.from_bytes(data[start - 4 : start], "little")
    rows = int.from_bytes(data[start + 4 : start + 8], "little")
    values = data[start + size - 8 * rows * (width + 3) : start + size]
    return np.frombuffer(values, "<f8").reshape(rows, width + 3)[:, :width]


@pytest.mark.parametrize("kind", ["regressor", "classifier"])
@pytest.mark.parametrize(("distinct", "copies"), [(300, 1), (20, 10), (2, 1), (1, 1)])
@pytest.mark.parametrize("whole", [False, True], ids=["reals", "integers"])
def test_a_checkpoint_holds_no_row(kind, distinct, copies, whole):
    X = np.random.default_rng(0).normal(0, 1000, (distinct, 3))
    X = np.tile(X.round() if whole else X, (copies, 1))
    classes = [0, 1] if kind == "classifier" else None
    model = CLASSES[kind](effort="fast").partial_fit(X, X[:, 0] > 0, classes=classes)
    data = model.save()
    kept = kept_rows(data, 3)
    assert len(kept) == (len(X) if distinct > 1 else 0)
    assert np.all(np.linalg.norm(kept[:, None] - X, axis=2) > 1)
    reopened = wlearn.load(data)
    assert reopened.save() == data
    assert np.array_equal(output(reopened, X), output(model, X))
    assert reopened.partial_fit(X, X[:, 0] > 0).predict(X).shape == (len(X),)


def test_a_checkpoint_holds_no_id_and_copies_carry_on():
    X, y = sales()
    X = X.assign(id=[f"customer-{row}" for row in range(len(X))])
    model = BasisRegressor(effort="fast").partial_fit(X[:150], y[:150])
    assert b"customer" not in model.save()
    twin, resumed = copy.deepcopy(model), pickle.loads(pickle.dumps(model))
    for each in (model, twin, resumed):
        each.partial_fit(X[150:], y[150:])
    assert twin.save() == model.save()
    assert b"customer" not in resumed.save()
    assert resumed.score(X, y) == pytest.approx(model.score(X, y), abs=0.02)


@pytest.mark.parametrize(
    ("batch", "message"),
    [
        (([[0, 0, 0], [0, np.inf, 0]], [0, 1]), "row 1, column 1"),
        (([[0, "many", 0]], [1]), "held numbers"),
        (([[0, 0]], [1]), "2 features"),
        (([[0, 0, 0]], [[1, 2]]), "y has 2 columns"),
        (([[0, 0, 0]], [-1]), "loss 'poisson' needs"),
    ],
)
def test_a_bad_batch_changes_nothing(batch, message):
    X, y = table(rows=40)
    model = BasisRegressor(loss="poisson", effort="fast").partial_fit(X, np.exp(y))
    before = model.save()
    with pytest.raises(ValidationError, match=message):
        model.partial_fit(*batch)
    assert model.save() == before


def test_counts_may_start_with_zeros():
    X, y = table(rows=40)
    counts = np.sort(np.exp(y).round()) * (np.arange(40) >= 5)
    model = streamed(BasisRegressor(loss="poisson", effort="fast"), X, counts, size=5)
    whole = BasisRegressor(loss="poisson", effort="fast").fit(X, counts)
    assert np.array_equal(model.predict(X), whole.predict(X))


NUMBERS = np.arange(64) + 0.5


DAYS = list(map(str, np.arange(63).astype("M8[D]")))


@pytest.mark.parametrize(
    "cells", [list(map(str, NUMBERS)), ["N/A", *NUMBERS[1:]], ["unknown", "?", *DAYS[1:]]]
)
def test_single_rows_of_text_and_gaps_are_read_as_a_fit_reads_them(cells):
    X = [{"size": cell} for cell in cells]
    stream = streamed(BasisRegressor(method="rvfl"), X, NUMBERS, size=1)
    assert np.array_equal(
        stream.predict(X), BasisRegressor(method="rvfl").fit(X, NUMBERS).predict(X)
    )


@pytest.mark.parametrize("cells", [["pending", *NUMBERS[1:]], ["pending", *DAYS]])
def test_single_rows_cannot_turn_numbers_or_dates_into_levels(cells):
    X = [{"size": cell} for cell in cells]
    with pytest.raises(ValidationError, match="column 'size' of X is ambiguous"):
        streamed(BasisRegressor(), X, NUMBERS, size=1)
    streamed(BasisRegressor(categorical=["size"]), X, NUMBERS, size=1)


def test_levels_that_a_dtype_declared_may_go_on_as_text():
    codes, y = list(map(str, range(30))) * 2, NUMBERS[:60] % 30
    model = BasisRegressor(method="rvfl").partial_fit({"zip": pd.Categorical(codes)}, y)
    model.partial_fit({"zip": codes}, y + 0.1)
    assert model.predict({"zip": ["3", "20"]}) == pytest.approx([3.5, 20.5], abs=0.2)


def test_a_frame_of_only_numbers_keeps_its_names():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3)), columns=["a", "b", "c"])
    y, turned = 3 * X.a - X.c, X[["c", "b", "a"]]
    model = BasisRegressor(effort="fast", monotonic={"a": 1}).partial_fit(X[:100], y[:100])
    loaded = wlearn.load(model.partial_fit(turned[100:], y[100:]).save())
    assert list(loaded.feature_names_in_) == ["a", "b", "c"]
    assert loaded.score(turned, y) > 0.99
