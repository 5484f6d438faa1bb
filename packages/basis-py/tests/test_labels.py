"""Labels come back as they were given, and class weights follow them."""

import pickle

import numpy as np
import pandas as pd
import pytest
import wlearn
from samples import assert_close, make, manifest_of, table

from wlearn_basis import BasisClassifier
from wlearn_basis.errors import ValidationError

X, CODES = table("classifier")
WORDS = np.array(["cat", "dog", "émeu"])[CODES]


@pytest.mark.parametrize(
    ("labels", "container", "dtype"),
    [
        ([-(2**31), 0, 2**31 - 1], list, np.int32),
        ([1, 2, 5], lambda y: np.array(y, "f4"), np.int32),
        ([1, 2, 5], lambda y: np.array(y, "i1"), np.int32),
        ([1, 2, 5], lambda y: np.array(y, object), np.int32),
        ([1, 2, 5], lambda y: pd.Series(y, dtype="Int64"), np.int32),
        ([1, 2, 5], lambda y: pd.Categorical(y, [5, 9, 2, 1]), np.int32),
        ([1, 2, 5], lambda y: np.array(y)[:, None], np.int32),
        (["", "1", "émeu"], list, object),
        (["a", "b", "c"], np.array, object),
        (["a", "b", "c"], pd.Series, object),
        (["a", "b", "c"], lambda y: pd.Series(y, dtype="category"), object),
        (["a", "b", "c"], lambda y: pd.DataFrame({"kind": y}), object),
        ([False, True], list, bool),
        ([False, True], lambda y: pd.array(y, "boolean"), bool),
        ([0.5, 1.0, 1.5], pd.Categorical, float),
        ([0, 1, 2**31], np.array, np.int64),
        ([0, 1, 2**31], lambda y: np.array(y, float), np.int64),
        ([-(2**63), 2**53, 2**53 + 1], np.array, np.int64),
        ([0, 2**64 - 2, 2**64 - 1], lambda y: np.array(y, "u8"), np.uint64),
        ([0, 2**64 - 2, 2**64 - 1], list, np.uint64),
        ([-1, 10**30, 10**30 + 1], list, object),
    ],
)
def test_labels_come_back(labels, container, dtype):
    codes = CODES % len(labels)
    y = container([labels[code] for code in codes])
    plain = make("classifier").fit(X, codes)
    model = make("classifier").fit(X, y)
    for copy in (model, wlearn.load(model.save()), pickle.loads(pickle.dumps(model))):
        assert copy.classes_.tolist() == labels
        assert copy.classes_.dtype == copy.predict(X).dtype == dtype
        assert copy.predict(X).tolist() == [labels[code] for code in plain.predict(X)]
        assert np.array_equal(copy.predict_proba(X), plain.predict_proba(X))
        assert copy.score(X, y) == plain.score(X, codes)
        assert copy.classes.dtype == np.int32
        assert copy.classes.tolist() == (labels if dtype is np.int32 else list(range(len(labels))))


def test_large_integers_are_spelt_without_loss():
    model = make("classifier").fit(X, np.array([2**53 - 1, 2**53, 2**53 + 1])[CODES])
    expected = [2**53 - 1, {"integer": "9007199254740992"}, {"integer": "9007199254740993"}]
    assert manifest_of(model)["basis"]["labels"] == expected


def with_label(labels, value):
    y = labels.astype(object)
    y[17] = value
    return y


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (with_label(CODES, 0.5).astype(float), r"0\.5.*row 17|row 17.*0\.5"),
        (with_label(CODES, 0.5), r"0\.5 at row 17.*continuous"),
        (with_label(CODES, np.nan).astype(float), "NaN at row 17; every row needs a label"),
        (with_label(CODES, np.inf).astype(float), "infinity at row 17"),
        (with_label(WORDS, None), "missing value at row 17"),
        (with_label(WORDS, np.nan).tolist(), "missing value at row 17"),
        (pd.Series(with_label(WORDS, None), dtype="string"), "missing value at row 17"),
        (pd.Categorical(with_label(WORDS, None)), "missing value at row 17"),
        (with_label(WORDS, 3).tolist(), "mixes types.* and 3 at row 17"),
        (
            np.ma.masked_equal(with_label(CODES, 9).astype(int), 9),
            "NaN at row 17; every row needs a label",
        ),
        (CODES.astype("M8[D]"), "date or time .* must be text, booleans or whole numbers"),
        (CODES.astype("S"), "b'2' at row 0.* must be text"),
        (pd.cut(X[:, 0], 2), "Interval.* must be text"),
        (np.eye(3)[CODES], r"one label per row; got shape \(90, 3\)"),
        (WORDS[:80], "80.*90|90.*80"),
        (None, "one label per row; got None"),
    ],
)
def test_bad_labels(y, message):
    with pytest.raises(ValidationError, match=message):
        make("classifier").fit(X, y)


@pytest.mark.parametrize("label", [3, "cat"])
def test_one_class_is_refused(label):
    with pytest.raises(ValidationError, match="class"):
        make("classifier").fit(X, [label] * len(X))


@pytest.mark.parametrize("y", [CODES, WORDS], ids=["integers", "text"])
def test_a_class_without_weight_is_absent(y):
    kept = CODES != 1
    model = wlearn.load(make("classifier").fit(X, y, kept).save())
    deleted = make("classifier").fit(X[kept], y[kept])
    assert model.classes_.tolist() == deleted.classes_.tolist()
    assert model.predict(X).tolist() == deleted.predict(X).tolist()
    assert_close(model.predict_proba(X), deleted.predict_proba(X), 1e-10)
    assert model.score(X, y) == deleted.score(X, y)


@pytest.mark.parametrize(("y", "stranger"), [(CODES, 2**40), (CODES, -1), (WORDS, "ant")])
def test_an_unknown_label_is_a_miss(y, stranger):
    model, weights = make("classifier").fit(X, y), np.arange(90.0)
    truth = np.where(np.arange(90) % 2, y, stranger)
    hits = model.predict(X) == truth
    assert model.score(X, truth) == pytest.approx(hits.mean())
    assert model.score(X, truth, weights) == pytest.approx(np.average(hits, weights=weights))


def test_scoring_against_the_wrong_type_of_label():
    with pytest.raises(ValidationError, match="labels such as 2, but the model.*'cat'"):
        make("classifier").fit(X, WORDS).score(X, CODES)
    with pytest.raises(ValidationError, match="continuous"):
        make("classifier").fit(X, CODES).score(X, X[:, 0])


def test_swim_transformer_takes_any_labels():
    model = make("transformer", "elm-swim", task="classification")
    assert model.fit(X, WORDS).save() == model.fit(X, CODES).save()


@pytest.mark.parametrize("readout", ["ridge", "logistic"])
@pytest.mark.parametrize(
    ("y", "class_weight", "per_class"),
    [
        (CODES, {0: 5, 2: 0.5}, [5, 1, 0.5]),
        (CODES - 7, {np.int64(-6): np.float32(3)}, [1, 3, 1]),
        (CODES, [[0, 5], [2, 0.5]], [5, 1, 0.5]),
        (CODES, {}, [1, 1, 1]),
        (WORDS, {"émeu": 4}, [1, 1, 4]),
        (WORDS, {"cat": 1, "dog": 2, "émeu": 3, "in another fold": 4}, [1, 2, 3]),
        (CODES, {0: 1, 1: 2, 2: 3, 3: 4}, [1, 2, 3]),
        (CODES > 0, {True: 3}, [1, 3, 3]),
        (CODES > 0, {0: 3}, [3, 1, 1]),
        (CODES * 2**60, {2**60: 3}, [1, 3, 1]),
        (WORDS, "balanced", 30 / np.bincount(CODES)),
    ],
)
def test_class_weight_multiplies_the_rows(y, class_weight, per_class, readout):
    model = make("classifier", readout=readout, class_weight=class_weight).fit(X, y)
    weighted = make("classifier", readout=readout).fit(X, y, np.array(per_class)[CODES])
    assert_close(model.predict_proba(X), weighted.predict_proba(X), 1e-5)
    assert model.get_params()["class_weight"] == class_weight
    loaded = BasisClassifier.load(model.save())
    assert loaded.get_params() == model.get_params()
    assert loaded.set_params(class_weight=class_weight).is_fitted
    assert loaded.fit(X, y).save() == model.save()


def test_balanced_counts_sample_weights():
    weights = np.random.default_rng(0).uniform(0, 2, 90)
    per_class = weights.sum() / (3 * np.bincount(CODES, weights))
    model = make("classifier", class_weight="balanced").fit(X, CODES, weights)
    expected = make("classifier").fit(X, CODES, weights * per_class[CODES])
    assert_close(model.decision_function(X), expected.decision_function(X), 1e-10)


@pytest.mark.parametrize(("y", "label"), [(WORDS, "Cat"), (WORDS, 0), (CODES, "0"), (CODES, 7)])
def test_class_weight_for_a_misspelt_label(y, label):
    with pytest.raises(ValidationError, match=f"class[_ ]weight.*{label!r}"):
        make("classifier", class_weight={label: 2}).fit(X, y)
