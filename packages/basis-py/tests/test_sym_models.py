"""Fitting symbolic models: data as users hold it, weights, threads and interruptions."""

import sys

import numpy as np
import pandas as pd
import pytest
import wlearn
from numpy.testing import assert_allclose, assert_array_equal
from samples import run_python
from sym_samples import each_kind, each_model, each_strategy, fitted, make, table

from wlearn_basis.errors import DisposedError, NotFittedError, ValidationError

WORDS = np.array(["low", "middle", "high"])


@each_strategy
def test_a_law_is_found_and_holds_far_from_the_data(strategy):
    model, X, y = fitted("regressor", strategy)
    assert_allclose(model.predict(10 * X), 100 * (y - 0.5) + 0.5, atol=1e-3)
    noisy, weights = y + X[:, 2], np.arange(len(y)) % 4
    spread = np.average((noisy - np.average(noisy, weights=weights)) ** 2, weights=weights)
    error = np.average((noisy - model.predict(X)) ** 2, weights=weights)
    assert model.score(X, noisy, weights) == pytest.approx(1 - error / spread)


@each_strategy
@pytest.mark.parametrize(
    "relabel",
    [
        WORDS.__getitem__,
        lambda y: y > 0,
        lambda y: pd.Series(WORDS[y], dtype="category"),
        lambda y: (y * 2**40)[:, np.newaxis],
        lambda y: 7.0 - 10 * y,
    ],
    ids=["text", "bool", "category", "huge column", "float"],
)
def test_labels_come_back_as_given(strategy, relabel):
    X, y = table("classifier")
    labels = relabel(y)
    distinct, codes = np.unique(np.ravel(labels), return_inverse=True)
    model = wlearn.load(make("classifier", strategy).fit(X, labels).save())
    coded = make("classifier", strategy).fit(X, codes)
    assert model.classes_.tolist() == distinct.tolist()
    assert_array_equal(model.predict(X), distinct[coded.predict(X)])
    assert_array_equal(model.predict_proba(X), coded.predict_proba(X))
    assert model.score(X, labels) == pytest.approx(np.mean(coded.predict(X) == codes))
    assert model.score(X, labels) > 0.55


@each_strategy
@pytest.mark.parametrize("order", [["middle", "low", "high"], [30, 10, 20], [2.5, 0.5, 1.5]])
def test_classes_gives_the_order_of_the_columns(strategy, order):
    X, y = table("classifier")
    labels = np.array(order)[y]
    model = wlearn.load(make("classifier", strategy, classes=order).fit(X, labels).save())
    assert model.classes_.tolist() == model.get_params()["classes"] == order
    assert_array_equal(model.predict_proba(X), fitted("classifier", strategy)[0].predict_proba(X))
    with pytest.raises(ValidationError, match=f"at row {np.argmax(y == 2)}"):
        model.set_params(classes=order[:2]).fit(X, labels)


@pytest.mark.parametrize("classes", [[], "ab", [0, 0, 1], [0, "a"], [0, None], [0, 1, 2**60]])
def test_bad_classes(classes):
    with pytest.raises(ValidationError, match="classes"):
        make("classifier", classes=classes).fit(*table("classifier"))


def test_no_rows_have_no_features():
    model, X, _ = fitted("transformer")
    assert model.transform(X[:0]).shape == (0, model.n_outputs)


def test_an_unseen_label_is_a_miss():
    model, X, _ = fitted("classifier")
    labels = model.predict(X)
    labels[:15] = 99
    assert model.score(X, labels) == pytest.approx(0.75)


@each_strategy
@pytest.mark.parametrize("labels", [WORDS, np.array([5, 7, 9])], ids=["text", "numbers"])
def test_class_weight_equals_weighted_rows(strategy, labels):
    X, y = table("classifier")
    model = make("classifier", strategy, class_weight={labels[1]: 4}).fit(X, labels[y])
    by_row = make("classifier", strategy).fit(X, labels[y], np.where(y == 1, 4, 1))
    assert model.frontier() == by_row.frontier()
    assert wlearn.load(model.save()).fit(X, labels[y]).save() == model.save()


@each_model
def test_rows_of_weight_zero_are_deleted_and_threads_change_nothing(kind, strategy):
    model, X, y = fitted(kind, strategy)
    weights = np.repeat([0, 1], len(y))
    padded = np.vstack([100 * X, X]), np.hstack([y[::-1], y])
    assert make(kind, strategy, n_jobs=3).fit(*padded, weights).save() == model.save()


@each_strategy
def test_weights_decide_between_two_laws(strategy):
    X, _ = table()
    y = X[:, 0] * X[:, 1]
    both = np.vstack([X, X]), np.hstack([y, -y])
    model = make(strategy=strategy).fit(*both, np.repeat([3, 1], len(y)))
    assert model.score(X, y / 2) > 0.99


@pytest.mark.parametrize("heavy", [1e4, 1e8])
def test_one_heavy_row_does_not_hide_a_law(heavy):
    X, y = table()
    model = make().fit(X, y, np.r_[heavy, np.ones(len(y) - 1)])
    assert_allclose(model.predict(X), y, atol=1e-6)


@pytest.mark.parametrize("rows", [200, 20_000])
def test_a_balanced_class_of_one_row_is_found(rows):
    X, _ = table(rows=rows)
    X[-1, 0] = 3
    y = X[:, 0] > 2
    model = make("classifier", class_weight="balanced").fit(X, y)
    assert_array_equal(model.predict(X), y)


def test_a_flag_of_one_row_in_a_long_table_is_found():
    X, y = table(rows=20_000)
    X[:, 2] = np.arange(len(y)) == 12_345
    y += 1000 * X[:, 2]
    assert make(population=64).fit(X, y).score(X, y) > 0.999


@pytest.mark.parametrize("value", [0, 1e-20, -7])
def test_a_constant_target_is_predicted_exactly(value):
    X, _ = table()
    assert_array_equal(make().fit(X, np.full(len(X), value)).predict(X), value)


def test_frames_and_odd_arrays_equal_the_clean_array():
    X, y = table()
    X[:, 2] = X[:, 2] > 0
    frame = pd.DataFrame({"u": X[:, 0], "v": pd.array(X[:, 1], "Float64"), "w": X[:, 2] > 0})
    expected = make().fit(X, y).predict(X)
    for held in (frame, np.asfortranarray(X), np.repeat(X, 2, axis=1)[:, ::2], X.tolist()):
        assert_array_equal(make().fit(held, pd.Series(y)).predict(held), expected)
    model = make().fit(frame, y)
    assert model.feature_names_in_.tolist() == ["u", "v", "w"]
    with pytest.raises(ValidationError, match="lacks columns.*'v'"):
        model.predict(frame[["u", "w"]])


@each_model
def test_bad_data_is_named_and_leaves_the_fit(kind, strategy):
    model, X, y = fitted(kind, strategy)
    before, holed = model.save(), X.copy()
    holed[7, 2] = np.nan
    for arguments, says in [
        ((holed, y), "row 7, column 2"),
        ((X, y[:-1]), "59"),
        ((X, None), "y must have"),
        ((X, np.column_stack([y, y])), "y "),
        ((X, y, -np.ones(len(y))), "weight"),
        ((X[:, 0], y), "2-D"),
    ]:
        with pytest.raises(ValidationError, match=says):
            model.fit(*arguments)
    for bad, says in [(holed[:, ::-1], "row 7, column 0"), (X[:, :2], "2 features")]:
        with pytest.raises(ValidationError, match=says):
            model.predict(bad)
    assert model.save() == before


@each_kind
def test_use_before_a_fit_and_after_disposal(kind):
    model, X, y = fitted(kind)
    model.dispose()
    model.dispose()
    for each, error in [(make(kind), NotFittedError), (model, DisposedError)]:
        assert not hasattr(each, "n_features_in_")
        for call in (each.formula, each.frontier, each.save, lambda each=each: each.predict(X)):
            with pytest.raises(error):
                call()
    with pytest.raises(DisposedError):
        model.fit(X, y)


@each_model
def test_progress_is_reported_and_can_stop_the_search(kind, strategy):
    model, X, y = fitted(kind, strategy)
    before, reports = model.save(), []
    assert model.fit(X, y, progress=lambda *report: reports.append(report)).save() == before
    assert (reports[0][1], reports[-1][1]) == (0, 1)
    with pytest.raises(ZeroDivisionError):
        model.fit(-X, y, progress=lambda _, fraction: 1 / (1 - fraction))
    assert model.save() == before


@pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals")
def test_ctrl_c_stops_within_half_a_second():
    program = """
        import os, signal, threading, time
        import numpy as np
        from wlearn_basis.sym import SymbolicRegressor

        def interrupt():
            global sent
            sent = time.monotonic()
            os.kill(os.getpid(), signal.SIGINT)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        X = np.random.default_rng(0).normal(size=(100_000, 6))
        for strategy in ("tree", "family"):
            model = SymbolicRegressor(strategy=strategy, generations=1).fit(X[:20], X[:20, 0])
            before = model.save()
            model.set_params(generations=100_000, early_stop_rounds=0)
            threading.Timer(0.3, interrupt).start()
            try:
                model.fit(X[:, 1:], X[:, 0])
            except KeyboardInterrupt:
                print(time.monotonic() - sent)
            assert model.save() == before
    """
    tree, family = map(float, run_python(program).split())
    assert max(tree, family) < 0.5
