"""The models inside wlearn's own pipelines, ensembles and AutoML."""

import numpy as np
import pytest
import wlearn
from samples import CLASSES, assert_close, each_kind, make, settings, table
from wlearn import automl, ensemble
from wlearn.cv import cross_val_score
from wlearn_rf import RFModel

from wlearn_basis import BasisClassifier, BasisRegressor, BasisTransformer

TASKS = {"regressor": "regression", "classifier": "classification"}
each_estimator = pytest.mark.parametrize("kind", TASKS)


def member(kind, map_name="rff", **changes):
    return map_name, CLASSES[kind], settings(kind, map_name, **changes)


def assert_learns_and_reloads(model, X, y, least=0.8):
    assert model.score(X, y) > least
    loaded = wlearn.load(model.save())
    assert np.array_equal(loaded.predict(X), model.predict(X))
    model.dispose()
    assert loaded.score(X, y) > least


def test_ids_and_loaders():
    assert [cls.class_id for cls in CLASSES.values()] == [f"wlearn.basis.{k}" for k in CLASSES]
    registered = {name for name in wlearn.get_registry() if name.startswith("wlearn.basis.")}
    versions = {"regressor": "1234", "classifier": "1234", "transformer": "123"}
    assert registered == {f"wlearn.basis.{kind}@{v}" for kind in versions for v in versions[kind]}


def test_capabilities():
    def flags(model):
        return {name for name, value in model.capabilities.items() if value is True}

    regressor = {"regressor", "sampleWeight", "predictInterval", "predictQuantiles"}
    assert flags(BasisRegressor()) == regressor
    assert flags(BasisClassifier()) == {
        "classifier",
        "predictProba",
        "decisionFunction",
        "sampleWeight",
    }
    assert BasisTransformer().capabilities == {"transformer": True, "sampleWeight": True}
    X, _ = table()
    assert flags(make("regressor").fit(X, X)) == regressor | {"multioutput"}


@each_kind
@pytest.mark.slow
def test_every_sample_of_the_search_space_fits(kind):
    X, y = table(kind)
    configs = automl.random_configs(CLASSES[kind].default_search_space(), 20)
    models = [CLASSES[kind].create(config).fit(X, y) for config in configs]
    assert {model.method for model in models} == {"auto", "elm", "rvfl"}


@each_kind
@pytest.mark.parametrize("fixed", [{"sampling": "swim"}, {"method": "rff"}])
def test_the_search_space_stays_valid_around_a_fixed_value(kind, fixed):
    space = CLASSES[kind].default_search_space()
    space |= {name: {"type": "categorical", "values": [value]} for name, value in fixed.items()}

    for config in automl.random_configs(space, 20):
        assert CLASSES[kind].create(config).get_params().items() >= fixed.items()


@each_estimator
def test_portfolio(kind):
    portfolio = CLASSES[kind].default_portfolio(TASKS[kind])
    assert len({CLASSES[kind].create(params).fit(*table(kind)).save() for params in portfolio}) == 4
    portfolio.clear()
    assert len(CLASSES[kind].default_portfolio()) == 4


@each_estimator
def test_pipeline_passes_weights_to_every_step(kind):
    X, y = table(kind)
    weights = np.arange(len(y)) % 3

    def steps():
        return make("transformer", "elm-swim", task=TASKS[kind]), make(kind, "rvfl-relu")

    pipeline = wlearn.Pipeline(list(zip(["map", "head"], steps(), strict=True))).fit(X, y, weights)
    first, last = steps()
    Z = first.fit_transform(X, y, weights)
    assert np.array_equal(pipeline.predict(X), last.fit(Z, y, weights).predict(Z))
    assert_learns_and_reloads(pipeline, X, y)


def test_pipeline_classes_and_parameters():
    X, y = table("classifier")
    pipeline = wlearn.Pipeline([("scale", wlearn.StandardScaler()), ("head", make("classifier"))])
    pipeline.set_params({"head": {"gamma": np.float32(0.25), "class_weight": {5: 2}}}).fit(X, y + 5)
    loaded = wlearn.load(pipeline.save())
    assert loaded.classes.tolist() == [5, 6, 7]
    assert loaded.get_params()["head"] == settings("classifier") | pipeline.get_params()["head"]
    assert loaded.get_params()["head"]["class_weight"] == {5: 2}
    assert np.array_equal(loaded.predict_proba(X), pipeline.predict_proba(X))


def test_pipeline_with_text_labels():
    X, y = table("classifier")
    y = np.array(["low", "middle", "high"])[y]
    steps = [("map", make("transformer")), ("head", make("classifier", class_weight={"low": 2}))]
    assert_learns_and_reloads(wlearn.Pipeline(steps).fit(X, y), X, y)


@each_estimator
def test_transformer_before_a_forest(kind):
    X, y = table(kind)
    forest = RFModel.create({"task": TASKS[kind], "n_estimators": 10})
    pipeline = wlearn.Pipeline([("map", make("transformer", "rvfl-relu")), ("forest", forest)])
    assert_learns_and_reloads(pipeline.fit(X, y), X, y)


@pytest.mark.parametrize(
    ("kind", "scoring", "low", "high"),
    [
        ("regressor", "r2", 0.9, 1),
        ("classifier", "accuracy", 0.7, 1),
        ("classifier", "log_loss", 0, 0.9),
    ],
)
def test_cross_val_score(kind, scoring, low, high):
    X, y = table(kind, rows=200)
    scores = cross_val_score(CLASSES[kind], X, y, cv=3, scoring=scoring, params=settings(kind))
    assert len(scores) == 3
    assert low < scores.min() <= scores.max() <= high


def test_cross_val_score_of_several_outputs():
    X, y = table(rows=200)
    Y, params = np.column_stack([y, X[:, 1]]), settings("regressor")
    scores = cross_val_score(BasisRegressor, X, Y, 3, "r2", params=params, task="multioutput")
    assert scores.min() > 0.9


@each_estimator
def test_voting(kind):
    X, y = table(kind)
    names = ["rff", "nystrom", "elm-sigmoid"]
    model = ensemble.VotingEnsemble([member(kind, name) for name in names], task=TASKS[kind])
    method = "predict" if kind == "regressor" else "predict_proba"
    parts = [getattr(make(kind, name).fit(X, y), method)(X) for name in names]
    assert_close(getattr(model.fit(X, y), method)(X), np.mean(parts, axis=0).ravel(), 1e-12)
    assert_learns_and_reloads(model, X, y)


@each_estimator
def test_stacking(kind):
    X, y = table(kind)
    members, final = [member(kind), member(kind, "elm-swim")], member(kind, "rvfl-relu")
    model = ensemble.StackingEnsemble(members, final, cv=3, task=TASKS[kind])
    assert_learns_and_reloads(model.fit(X, y), X, y)


@each_estimator
def test_bagging(kind):
    X, y = table(kind)
    model = ensemble.BaggedEstimator(member(kind), k_fold=3, task=TASKS[kind])
    assert_learns_and_reloads(model.fit(X, y), X, y)


def test_multi_output_wrapper_equals_one_fit():
    X, y = table()
    Y, weights = np.column_stack([y, X[:, 1]]), np.arange(len(y)) % 3
    model = ensemble.MultiOutputRegressor(member("regressor")).fit(X, Y, weights)
    assert_close(model.predict(X), make("regressor").fit(X, Y, weights).predict(X), 1e-10)
    assert_learns_and_reloads(model, X, Y)


def test_multi_label_wrapper():
    X, _ = table()
    Y = (X[:, :2] > 0).astype(int)
    model = ensemble.MultiLabelClassifier(member("classifier", readout="logistic"))
    assert_learns_and_reloads(model.fit(X, Y, np.arange(len(Y)) % 3 + 1), X, Y)


@each_estimator
@pytest.mark.parametrize("strategy", ["random", "portfolio", "halving", "progressive"])
@pytest.mark.slow
def test_auto_fit(kind, strategy, monkeypatch):
    # Wide maps are slow, and test_every_sample_of_the_search_space_fits has them.
    space = CLASSES[kind].default_search_space()
    space["n_components"] |= {"low": 16, "high": 48}
    monkeypatch.setattr(CLASSES[kind], "default_search_space", lambda: space)
    X, y = table(kind, rows=120)
    result = automl.auto_fit(
        [{"name": "basis", "cls": CLASSES[kind]}], X, y, strategy=strategy, n_iter=6, cv=3
    )
    assert not [record for record in result["archive"].records() if record.status == "failed"]
    assert_learns_and_reloads(result["model"], X, y)
