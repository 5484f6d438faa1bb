"""Two classes have one decision value per row, as scikit-learn's and wlearn's tools expect."""

import numpy as np
import pytest
from samples import assert_close, make, settings, table
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from wlearn.cv import cross_val_score as wlearn_cross_val_score

from wlearn_basis import BasisClassifier, sym
from wlearn_basis import sklearn as strict

X, THREE = table("classifier", rows=150)
TWO = (THREE > 0).astype(int)
TREE = {"population": 32, "generations": 3}
FAMILY = {"strategy": "family", **TREE}
each_classifier = pytest.mark.parametrize(
    ("cls", "params"),
    [
        pytest.param(BasisClassifier, settings("classifier"), id="basis"),
        pytest.param(strict.BasisClassifier, settings("classifier"), id="strict-basis"),
        pytest.param(sym.SymbolicClassifier, TREE, id="tree"),
        pytest.param(strict.SymbolicClassifier, TREE, id="strict-tree"),
        pytest.param(sym.SymbolicClassifier, FAMILY, id="family"),
    ],
)


@each_classifier
def test_positive_for_the_second_class(cls, params):
    model = cls(**params).fit(X, np.array(["yes", "no"])[TWO])
    margins = model.decision_function(X)
    assert margins.shape == (len(X),)
    assert np.array_equal(margins > 0, model.predict(X) == "yes")
    assert model.decision_function(X[:1]).tolist() == [margins[0]]


def test_the_value_is_the_log_odds():
    model = make("classifier", readout="logistic").fit(X, TWO)
    first, second = model.predict_proba(X).T
    assert_close(model.decision_function(X), np.log(second / first), 1e-12)


@each_classifier
def test_roc_auc(cls, params):
    assert cross_val_score(cls(**params), X, TWO, cv=2, scoring="roc_auc").min() > 0.8
    assert wlearn_cross_val_score(cls, X, TWO, cv=2, scoring="roc_auc", params=params).min() > 0.8


@each_classifier
def test_wrappers_that_read_the_decision(cls, params):
    assert CalibratedClassifierCV(cls(**params), cv=2).fit(X, TWO).score(X, TWO) > 0.75
    for wrapper in (OneVsRestClassifier, OneVsOneClassifier):
        assert wrapper(cls(**params)).fit(X, THREE).score(X, THREE) > 0.6


def test_a_search_by_roc_auc_passes_over_a_bad_first_candidate():
    search = GridSearchCV(make("classifier"), {"gamma": [1e4, 0.2]}, cv=3, scoring="roc_auc")
    assert search.fit(X, TWO).best_params_ == {"gamma": 0.2}
