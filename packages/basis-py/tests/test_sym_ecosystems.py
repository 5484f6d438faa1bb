"""The symbolic models inside wlearn and scikit-learn."""

import pickle

import numpy as np
import pandas as pd
import pytest
import wlearn
from numpy.testing import assert_array_equal
from sklearn import exceptions
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator
from sklearn.utils.validation import check_is_fitted
from sym_samples import BUDGETS, CLASSES, each_kind, each_strategy, golden, make, table
from wlearn import automl, ensemble

from wlearn_basis import BasisRegressor
from wlearn_basis import sklearn as strict
from wlearn_basis.errors import ValidationError

TASKS = {"regressor": "regression", "classifier": "classification"}
STRICT = {kind: getattr(strict, cls.__name__) for kind, cls in CLASSES.items()}
each_estimator = pytest.mark.parametrize("kind", TASKS)
each_family = pytest.mark.parametrize("family", [CLASSES, STRICT], ids=["plain", "strict"])


def assert_learns_and_reloads(model, X, y):
    assert model.score(X, y) > 0.7
    assert_array_equal(wlearn.load(model.save()).predict(X), model.predict(X))


def test_wlearn_pipeline_passes_weights_to_every_step():
    X, y = table()
    y, weights = y + X[:, 2] ** 3, np.arange(len(y)) % 3

    def steps():
        return make("transformer"), BasisRegressor(method="rvfl", n_components=4, scale=1, alpha=1)

    pipeline = wlearn.Pipeline(list(zip(["terms", "head"], steps(), strict=True)))
    first, last = steps()
    Z = first.fit_transform(X, y, weights)
    assert_array_equal(pipeline.fit(X, y, weights).predict(X), last.fit(Z, y, weights).predict(Z))
    assert_learns_and_reloads(pipeline, X, y)


@each_estimator
def test_wlearn_pipeline_and_ensembles(kind):
    X, y = table(kind)
    members = [(name, CLASSES[kind], budget) for name, budget in BUDGETS.items()]
    for model in (
        wlearn.Pipeline([("scale", wlearn.StandardScaler()), ("formula", make(kind))]),
        ensemble.VotingEnsemble(members, task=TASKS[kind]),
        ensemble.BaggedEstimator(members[0], k_fold=2, task=TASKS[kind]),
    ):
        assert_learns_and_reloads(model.fit(X, y), X, y)


@each_kind
def test_every_sample_of_the_search_space_fits(kind):
    X, y = table(kind, rows=12)
    configs = automl.random_configs(CLASSES[kind].default_search_space(), 12)
    assert any("maxNodes" in config for config in configs)
    least = {"population": 16, "generations": 1}
    models = [CLASSES[kind].create(config | least).fit(X, y) for config in configs]
    strategies = {model.get_params()["strategy"] for model in models}
    assert strategies == set(models[0].capabilities["strategies"])


@each_estimator
@pytest.mark.parametrize("strategy", ["random", "portfolio"])
def test_auto_fit(kind, strategy):
    X, y = table(kind)
    spec = {"name": "sym", "cls": CLASSES[kind], "params": BUDGETS["tree"]}
    result = automl.auto_fit([spec], X, y, strategy=strategy, n_iter=3, cv=2)
    assert not [record for record in result["archive"].records() if record.status == "failed"]
    assert_learns_and_reloads(result["model"], X, y)


@each_kind
@each_family
def test_clone_and_tags(kind, family):
    model = family[kind](**BUDGETS["tree"]).fit(*table(kind))
    check_is_fitted(model)
    twin = clone(model)
    assert (type(twin), twin.get_params()) == (type(model), model.get_params())
    with pytest.raises(exceptions.NotFittedError):
        check_is_fitted(twin)
    assert (is_regressor(twin), is_classifier(twin)) == (kind == "regressor", kind == "classifier")


@each_family
def test_grid_search_over_a_pipeline(family):
    X, y = table()
    pipeline = make_pipeline(family["transformer"](**BUDGETS["tree"]), LinearRegression())
    name = "formulatransformer__max_nodes"
    search = GridSearchCV(pipeline, {name: np.array([1, 9])}, cv=2, error_score="raise").fit(X, y)
    assert search.best_params_ == {name: 9}
    assert pickle.loads(pickle.dumps(search)).score(X, y) > 0.99
    assert "FormulaTransformer" in search._repr_html_()


@each_family
@each_strategy
def test_roc_auc_with_text_labels(family, strategy):
    X, y = table("classifier")
    model = family["classifier"](**BUDGETS[strategy])
    labels = np.where(y > 0, "high", "low")
    assert cross_val_score(model, X, labels, cv=2, scoring="roc_auc").min() > 0.9


@each_kind
def test_check_estimator(kind):
    excused = {"check_sample_weight_equivalence_on_dense_data": "rounding steers the search"}
    model = STRICT[kind](population=8, generations=2, max_nodes=9)
    results = check_estimator(model, expected_failed_checks=excused, on_fail=None, on_skip=None)
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}
    assert sum(result["status"] == "passed" for result in results) > 40


@each_kind
def test_strict_classes_save_the_files_of_the_plain_ones(kind):
    X, y = table(kind)
    model = STRICT[kind].create(BUDGETS["tree"] | {"seed": 7, "maxNodes": 9}).fit(X, y)
    assert model.save() == make(kind, seed=7, max_nodes=9).fit(X, y).save()
    loaded = STRICT[kind].load(model.save())
    assert (type(loaded), loaded.random_state, loaded.max_nodes) == (STRICT[kind], 7, 9)
    assert repr(STRICT[kind](max_nodes=9)) == f"{type(model).__name__}(max_nodes=9)"


def test_strict_classes_validate_late_and_open_published_files():
    model = strict.SymbolicRegressor(strategy="forest")
    with pytest.raises(ValidationError, match="strategy"):
        model.fit(*table())
    with pytest.raises(TypeError, match="max_depth"):
        strict.SymbolicRegressor(max_depth=3)
    data, case = golden("tree_multiclass")
    assert strict.SymbolicClassifier.load(data).predict(case["X_test"]).tolist() == case["predict"]


def test_named_output():
    X, y = table()
    model = strict.FormulaTransformer(**BUDGETS["tree"], top_k=2).set_output(transform="pandas")
    result = model.fit_transform(pd.DataFrame(X, index=range(100, 160)), y)
    assert (list(result), result.index[0]) == (["formulatransformer0", "formulatransformer1"], 100)
