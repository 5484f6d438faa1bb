"""The plain classes under scikit-learn's metadata routing."""

import numpy as np
import pytest
import sklearn
from samples import make, settings, table
from sklearn.base import clone
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from wlearn_basis import sklearn as strict
from wlearn_basis import sym

SEARCH = {"population": 16, "generations": 2}
MODELS = {
    "regressor": ("regressor", make("regressor")),
    "classifier": ("classifier", make("classifier")),
    "symbolic-regressor": ("regressor", sym.SymbolicRegressor(SEARCH)),
    "symbolic-classifier": ("classifier", sym.SymbolicClassifier(SEARCH)),
}
each_model = pytest.mark.parametrize(("kind", "model"), MODELS.values(), ids=MODELS)


@pytest.fixture(autouse=True)
def routing():
    with sklearn.config_context(enable_metadata_routing=True):
        yield


@each_model
def test_a_pipeline_scores(kind, model):
    X, y = table(kind)
    scaled = StandardScaler().fit_transform(X)
    pipeline = make_pipeline(StandardScaler(), clone(model)).fit(X, y)
    assert pipeline.score(X, y) == clone(model).fit(scaled, y).score(scaled, y)


@each_model
def test_weights_reach_every_step_and_the_score(kind, model):
    X, y = table(kind)
    weights = np.arange(len(X)) % 3
    mapper = make("transformer", "nystrom", n_components=4)
    pipeline = make_pipeline(clone(mapper), clone(model)).fit(X, y, sample_weight=weights)
    features = mapper.fit_transform(X, y, weights)
    alone = clone(model).fit(features, y, weights)
    assert [step.save() for step in pipeline] == [mapper.save(), alone.save()]
    assert pipeline.score(X, y, sample_weight=weights) == alone.score(features, y, weights)


def test_a_strict_class_must_still_ask_for_weights():
    X, y = table()
    given = {"cv": KFold(2), "params": {"sample_weight": np.arange(len(X)) % 3}}
    model = strict.BasisRegressor(**settings("regressor"))
    with pytest.raises(ValueError, match="not explicitly set as requested"):
        cross_val_score(model, X, y, **given)
    model.set_fit_request(sample_weight=True).set_score_request(sample_weight=True)
    expected = cross_val_score(make("regressor"), X, y, **given)
    # This class takes its R² from scikit-learn, which sums in another order.
    assert cross_val_score(model, X, y, **given) == pytest.approx(expected, rel=1e-14, abs=0)
