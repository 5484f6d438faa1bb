"""The plain classes in scikit-learn's tools, and the strict subclasses under its checks."""

import inspect
import pickle

import numpy as np
import pandas as pd
import pytest
import wlearn
from samples import CLASSES, each_kind, make, output, settings, table
from sklearn import exceptions
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score, learning_curve
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks, get_tags
from sklearn.utils.validation import check_is_fitted

from wlearn_basis import sklearn as strict
from wlearn_basis.errors import ValidationError

STRICT = {kind: getattr(strict, cls.__name__) for kind, cls in CLASSES.items()}
each_family = pytest.mark.parametrize("family", [CLASSES, STRICT], ids=["plain", "strict"])


@each_kind
@each_family
def test_clone_and_tags(kind, family):
    model = family[kind](**settings(kind, n_components=np.int64(9))).fit(*table(kind))
    check_is_fitted(model)
    twin = clone(model)
    assert (type(twin), twin.get_params()) == (type(model), model.get_params())
    with pytest.raises(exceptions.NotFittedError):
        check_is_fitted(twin)
    assert (is_regressor(twin), is_classifier(twin)) == (kind == "regressor", kind == "classifier")
    accepted = get_tags(twin).input_tags
    assert accepted.allow_nan and accepted.categorical and accepted.string


@each_family
def test_cross_validation_with_text_labels_and_class_weights(family):
    X, y = table("classifier", rows=200)
    model = family["classifier"](**settings("classifier", class_weight={"low": 2}))
    labels = pd.Series(np.array(["low", "middle", "high"])[y])
    data = pd.DataFrame(X, columns=["u", "v", "w"])
    coded = make("classifier", class_weight={0: 2})
    for scoring in ("accuracy", "roc_auc_ovr", "f1_macro"):
        scores = cross_val_score(model, data, labels, cv=KFold(3), scoring=scoring)
        assert scores == pytest.approx(cross_val_score(coded, X, y, cv=KFold(3), scoring=scoring))
        assert scores.min() > 0.5


@each_family
def test_transformer_before_ridge_equals_the_regressor(family):
    X, y = table()
    pipeline = make_pipeline(family["transformer"](**settings("transformer")), Ridge(0.01))
    assert pipeline.fit(X, y).predict(X) == pytest.approx(make("regressor").fit(X, y).predict(X))


@each_family
@pytest.mark.parametrize("kind", ["regressor", "classifier"])
def test_grid_search_in_two_processes(kind, family):
    X, y = table(kind, rows=150)
    pipeline = make_pipeline(StandardScaler(), family[kind](**settings(kind)))
    name = f"basis{kind}__gamma"
    search = GridSearchCV(
        pipeline, {name: np.array([1e3, 0.2])}, cv=3, n_jobs=2, error_score="raise"
    )
    assert search.fit(X, y).best_params_ == {name: 0.2}
    assert pickle.loads(pickle.dumps(search)).score(X, y) > 0.8
    assert f"Basis{kind.title()}" in search._repr_html_()


@each_kind
@pytest.mark.parametrize(
    "params",
    [
        {},
        {"method": "rff", "n_components": 128, "gamma": 0.1, "alpha": 0.1, "tol": 1e-10},
        {"method": "rvfl", "sampling": "swim", "n_components": 32, "scale": 1.0},
        {"method": "nystrom", "n_components": 50, "gamma": 0.1},
    ],
    ids=["defaults", "rff", "swim", "nystrom"],
)
def test_check_estimator(kind, params):
    cls = STRICT[kind]
    model = cls(**{name: params[name] for name in params.keys() & cls().get_params()})
    # Only random Fourier features are certain not to be drawn from the rows.
    sampled = {"check_sample_weight_equivalence_on_dense_data": "the map is sampled from the rows"}
    expected = {} if params.get("method") == "rff" else sampled
    results = estimator_checks.check_estimator(
        model, expected_failed_checks=expected, on_fail=None, on_skip=None
    )
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}
    assert sum(result["status"] == "passed" for result in results) > 40


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_get_feature_names_out_error,
        estimator_checks.check_set_output_transform,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_global_output_transform_pandas,
    ],
)
def test_transformer_output_checks(check):
    check("BasisTransformer", strict.BasisTransformer(n_components=5))


def test_named_output_in_a_column_transformer():
    X, y = table()
    data = pd.DataFrame(X, columns=["u", "v", "w"], index=range(100, 190))
    step = strict.BasisTransformer(**settings("transformer", "elm-swim", n_components=2))
    columns = ColumnTransformer([("map", step, ["w", "u"])]).set_output(transform="pandas")
    result = pickle.loads(pickle.dumps(columns.fit(data, y))).transform(data)
    assert list(result) == ["map__basistransformer0", "map__basistransformer1"]
    assert result.index.equals(data.index)


@each_kind
def test_signature_follows_the_plain_class(kind):
    plain = CLASSES[kind]().get_params()
    plain["random_state"] = plain.pop("seed")
    parameters = inspect.signature(STRICT[kind]).parameters
    assert {name: parameter.default for name, parameter in parameters.items()} == plain
    with pytest.raises(TypeError, match="unexpected keyword argument 'seed'"):
        STRICT[kind](seed=1)


@each_kind
def test_files_are_those_of_the_plain_class(kind):
    X, y = table(kind)
    model = STRICT[kind](random_state=7, **settings(kind)).fit(X, y)
    assert model.save() == make(kind, seed=7).fit(X, y).save()
    loaded = STRICT[kind].load(model.save())
    assert (type(loaded), loaded.get_params()) == (STRICT[kind], model.get_params())
    assert np.array_equal(output(loaded, X), output(model, X))
    assert type(wlearn.load(model.save())) is CLASSES[kind]


@pytest.mark.parametrize("cls", [strict.BasisRegressor, strict.SymbolicRegressor])
def test_wlearns_pipeline_sets_parameters(cls):
    model = cls()
    wlearn.Pipeline([("head", model)]).set_params({"head": {"tol": 0.25, "seed": 3}})
    assert (model.tol, model.random_state) == (0.25, 3)
    assert model.set_params({"tol": 0.5}, tol=0.125).tol == 0.125


def test_validation_waits_for_fit_and_the_file_describes_the_fit():
    X, y = table()
    model = strict.BasisRegressor(**settings("regressor")).fit(X, y)
    before = model.save()
    with pytest.raises(ValidationError, match="alpha"):
        model.set_params(alpha=-1).fit(X, y)
    assert model.save() == before
    assert pickle.loads(pickle.dumps(model)).alpha == -1


@pytest.mark.parametrize("kind", ["regressor", "classifier"])
def test_partial_fit_is_offered_only_where_it_can_work(kind):
    X, y = table(kind)
    classes = np.unique(y) if kind == "classifier" else None
    model, plain = STRICT[kind](**settings(kind)), make(kind)
    for rows in (slice(40), slice(40, None)):
        model.partial_fit(X[rows], y[rows], classes=classes)
        plain.partial_fit(X[rows], y[rows], classes=classes)
    assert model.save() == plain.save()
    assert hasattr(pickle.loads(pickle.dumps(model)), "partial_fit")
    with pytest.raises(ValidationError, match="X has 2 features, but Basis.* is expecting 3"):
        model.partial_fit(X[:, :2], y)
    with pytest.raises(AttributeError) as caught:
        model.fit(X, y).partial_fit(X, y)
    assert "cannot be continued" in str(caught.value.__cause__)
    assert hasattr(clone(model), "partial_fit")
    assert not hasattr(strict.BasisClassifier(readout="logistic"), "partial_fit")


@each_family
@pytest.mark.parametrize("kind", ["regressor", "classifier"])
def test_incremental_learning_curve(kind, family):
    X, y = table(kind, rows=300)
    model = family[kind](**settings(kind))
    batches, refits = (
        learning_curve(
            model, X, y, train_sizes=[50, 100, 200], cv=3, exploit_incremental_learning=incremental
        )[2]
        for incremental in (True, False)
    )
    assert batches == pytest.approx(refits, abs=1e-9)


def test_random_state():
    def seed(random_state):
        model = strict.BasisTransformer(random_state=random_state).fit(*table())
        assert model.random_state is random_state
        return model.resolved_params_["seed"]

    assert seed(np.int64(5)) == 5
    assert seed(np.random.RandomState(1)) == seed(np.random.RandomState(1))
    shared = np.random.RandomState(1)
    assert len({seed(shared), seed(shared), seed(None), seed(None)}) == 4


def test_errors_and_warnings_belong_to_both_libraries():
    X, y = table("classifier")
    model = strict.BasisClassifier(**settings("classifier", readout="logistic", max_iter=1))
    for error in (exceptions.NotFittedError, wlearn.NotFittedError):
        with pytest.raises(error):
            model.predict(X)
    with pytest.warns(exceptions.ConvergenceWarning):
        assert model.fit(X, y).n_iter_ == 1


def test_strict_classes_align_columns_and_see_masks():
    X, y = table()
    data = pd.DataFrame(X, columns=["u", "v", "w"])
    model = strict.BasisRegressor(**settings("regressor")).fit(data, y)
    assert np.array_equal(model.predict(data[["w", "u", "v"]]), model.predict(X))
    gap = X[0, 1] == X
    assert np.array_equal(
        model.predict(np.ma.array(X, mask=gap)), model.predict(np.where(gap, np.nan, X))
    )
