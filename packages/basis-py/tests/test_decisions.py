"""From probabilities to decisions: thresholds and sets of labels."""

from pathlib import Path

import numpy as np
import pytest
import wlearn
from sklearn.metrics import balanced_accuracy_score, f1_score

from wlearn_basis import BasisClassifier
from wlearn_basis.errors import ValidationError

FIXTURES = Path(__file__).parents[3] / "tests/fixtures/formats"
ONE_MAP = {"method": "rff", "gamma": 0.2, "n_components": 16, "alpha": 1.0, "readout": "ridge"}


def drawn(rows, seed, biases):
    """Rows, their labels, and the true probabilities."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, len(biases)))
    odds = np.exp(X + biases)
    chances = odds / odds.sum(axis=1, keepdims=True)
    return X, (chances.cumsum(axis=1) < random.random((rows, 1))).sum(axis=1), chances


X, Y, _ = drawn(1000, 0, [0, -3])
NEW, NEW_Y, CHANCES = drawn(20_000, 1, [0, -3])


@pytest.mark.parametrize("params", [{"effort": "fast"}, ONE_MAP])
def test_a_threshold_moves_the_labels_and_not_the_probabilities(params):
    plain = BasisClassifier(**params).fit(X, Y)
    chances = plain.predict_proba(NEW)[:, 1]
    assert plain.threshold_ == 0.5
    edge = float(np.sort(chances)[15_000])
    saved = BasisClassifier(threshold=edge, **params).fit(X, Y).save()
    assert bytes(wlearn.decode_bundle(saved)[2][:4]) == b"BAS4"  # which 0.1.0 would not misread
    model = BasisClassifier.load(saved)
    assert model.threshold_ == model.threshold == model.resolved_params_["threshold"] == edge
    assert np.array_equal(model.predict_proba(NEW)[:, 1], chances)
    assert np.array_equal(model.predict(NEW), chances > edge)
    assert model.score(NEW, NEW_Y) == pytest.approx(np.mean((chances > edge) == NEW_Y))


@pytest.mark.parametrize("class_weight", [None, "balanced"])
@pytest.mark.parametrize(
    ("name", "measure"), [("f1", f1_score), ("balanced_accuracy", balanced_accuracy_score)]
)
def test_a_chosen_threshold_is_nearly_the_best(name, measure, class_weight):
    model = BasisClassifier(effort="fast", threshold=name, class_weight=class_weight).fit(X, Y)
    best = max(measure(NEW_Y, CHANCES[:, 1] > edge) for edge in (0.05, 0.1, 0.15, 0.2, 0.25))
    assert measure(NEW_Y, model.predict(NEW)) > best - 0.03
    loaded = BasisClassifier.load(model.save())
    assert (loaded.threshold, loaded.threshold_) == (name, model.threshold_)
    assert np.array_equal(loaded.predict(NEW), model.predict_proba(NEW)[:, 1] > model.threshold_)


@pytest.mark.parametrize(
    "params", [{"threshold": "f1", "effort": "fast"}, {"threshold": 0.3} | ONE_MAP]
)
def test_a_stream_keeps_its_threshold(params):
    model = BasisClassifier(**params).partial_fit(X[:200], Y[:200], classes=[0, 1])
    model = BasisClassifier.load(model.save()).partial_fit(X[200:400], Y[200:400])
    assert model.threshold_ < 0.5
    assert np.array_equal(model.predict(X), model.predict_proba(X)[:, 1] > model.threshold_)


@pytest.mark.parametrize(
    ("params", "rows", "classes", "message"),
    [
        *(({"threshold": each}, 60, 2, "threshold must be a prob") for each in (0, 1, 1.0, "auc")),
        ({"threshold": 0.3}, 60, 3, "two classes, but y has 3"),
        ({"threshold": "f1", "method": "rff"}, 60, 2, "only the default model"),
        ({"threshold": "f1"}, 6, 2, "at least 10"),
    ],
)
def test_a_threshold_that_cannot_be_had_is_refused(params, rows, classes, message):
    with pytest.raises(ValidationError, match=message):
        BasisClassifier(**params).fit(X[:rows], np.arange(rows) % classes)


@pytest.mark.parametrize(
    ("biases", "class_weight"), [([0, 0], None), ([0, 0, 0, -1], None), ([0, -1], "balanced")]
)
def test_sets_hold_the_true_label_as_often_as_asked(biases, class_weight):
    fitted = BasisClassifier(effort="fast", class_weight=class_weight).fit(
        *drawn(1000, 0, biases)[:2]
    )
    model = BasisClassifier.load(fitted.save())
    new, labels, _ = drawn(5000, 1, biases)
    rows, smaller = np.arange(5000), model.predict_set(new, 0.01)
    assert np.array_equal(smaller, model.predict(new)[:, None] == model.classes_)
    assert hasattr(model, "threshold_") == (len(biases) == 2)
    for coverage in (0.8, 0.9, 0.98):
        sets = model.predict_set(new, coverage)
        assert sets.dtype == bool
        assert sets[rows, labels].mean() == pytest.approx(coverage, abs=0.03)
        assert (sets >= smaller).all()
        smaller = sets


def test_sets_cover_where_all_rows_have_one_probability():
    model = BasisClassifier(effort="fast").fit(
        np.ones((1003, 1)), np.digitize(range(1003), [601, 902])
    )
    assert model.predict_set([[1]], 0.8).tolist() == [[True, True, False]]


def test_sets_are_refused_without_held_out_scores_or_a_coverage():
    old = BasisClassifier.load(FIXTURES / "classifier-4.wlrn")
    for model in (old, BasisClassifier(**ONE_MAP).fit(X, Y)):
        with pytest.raises(ValidationError, match="no held-out scores"):
            model.predict_set([])
    model = BasisClassifier(effort="fast").fit(X[:100], Y[:100])
    for coverage in (0, 1, np.nan, "0.9", [0.8, 0.9]):
        with pytest.raises(ValidationError, match="coverage"):
            model.predict_set(X, coverage)


def test_f1_is_that_of_a_rare_text_label_wherever_it_sorts():
    def flagged(rare, usual):
        model = BasisClassifier(effort="fast", threshold="f1").fit(X, np.where(Y, rare, usual))
        return model.predict(NEW) == rare

    assert f1_score(NEW_Y, flagged("bad", "good")) > f1_score(NEW_Y, flagged("late", "fine")) - 0.03
    assert flagged(0, 1).sum() < flagged("bad", "good").sum() / 2  # among numbers, 1 is sought
