"""How the symbolic models take, keep and refuse parameters."""

import inspect
import json
import re
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import wlearn
from sym_samples import BUDGETS, CLASSES, each_kind, fitted, make, table

from wlearn_basis._model.keywords import keyword_defaults
from wlearn_basis.errors import ValidationError
from wlearn_basis.sym import FormulaTransformer, SymbolicClassifier, SymbolicRegressor
from wlearn_basis.sym._params import describe_kind

MANUAL = (Path(__file__).parents[3] / "docs/symbolic-reference.md").read_text(encoding="utf-8")
TREE_IN_C = {"strategy": "tree", "backend": "c"}


@each_kind
def test_signature_and_documentation_follow_the_engine(kind):
    names = {param["name"] for param in describe_kind(kind)["params"]}
    assert keyword_defaults(CLASSES[kind]) == dict.fromkeys([*names, "polygrad"])
    inherited = inspect.getdoc(SymbolicRegressor) if kind == "classifier" else ""
    documented = re.findall(r"^(\w+) :", f"{inherited}\n{inspect.getdoc(CLASSES[kind])}", re.M)
    assert names <= set(documented)
    assert names | set(describe_kind(kind)["refused"]) <= set(re.findall(r"`(\w+)`", MANUAL))


def test_the_manual_has_the_defaults_of_the_engine():
    stated = {}
    for names, cells in re.findall(r"^\| (`.*?) \|(.*)\|.*\|$", MANUAL, re.M):
        columns = [cell.strip().replace("`", "").lower().split(", ") for cell in cells.split("|")]
        for at, name in enumerate(re.findall(r"`(\w+)`", names)):
            stated[name] = {"tree": columns[0][at:], "family": columns[-1][at:]}
    for param in describe_kind("regressor")["params"]:
        for strategy, rule in param["strategies"].items():
            if rule["default"] is not None and param["name"] != "strategy":
                assert json.loads(stated[param["name"]][strategy][0]) == rule["default"], param


def test_one_dict_or_keywords_in_either_spelling_give_one_model():
    X, y = table()
    models = [
        SymbolicRegressor(population=16, generations=3, max_nodes=7),
        SymbolicRegressor({"population": 16, "generations": 3, "maxNodes": 7}),
        SymbolicRegressor({"population": 16, "maxNodes": 31}, generations=3, max_nodes=7),
        SymbolicRegressor.create(BUDGETS["tree"] | {"max_nodes": 7, "task": "regression"}),
    ]
    frontiers = [model.fit(X, y).frontier() for model in models]
    assert frontiers == frontiers[:1] * 4
    assert max(len(entry["nodes"]) for entry in frontiers[0]) <= 7


def test_parameters_come_back_as_they_were_given():
    assert SymbolicRegressor().get_params() == TREE_IN_C
    model = SymbolicRegressor({"maxNodes": 9, "tol": None}, seed=3)
    assert model.get_params() == {"maxNodes": 9, "seed": 3} | TREE_IN_C
    assert (model.max_nodes, model.tol) == (9, None)
    assert repr(model) == "SymbolicRegressor(maxNodes=9, seed=3)"
    model.set_params({"max_nodes": 5}, seed=None).population = 20
    assert model.getParams() == {"max_nodes": 5, "population": 20} | TREE_IN_C


def test_numpy_values_are_kept_as_json_and_lists_are_copied():
    operators = ["add", "mul"]
    model = make(strategy="family", terms=np.int64(2), hierarchical=np.True_, operators=operators)
    operators.clear()
    model.get_params()["operators"].clear()
    model.set_params(ridge=np.float32(0.5), operator_set=pd.Index([0, 2]))
    assert json.loads(json.dumps(model.get_params())) == model.get_params()
    assert {term["op"] for term in model.fit(*table()).formula()["terms"]} <= {"add", "mul"}


def test_only_a_change_of_strategy_or_backend_discards_the_fit():
    model, _, _ = fitted()
    before = model.save()
    assert model.set_params(population=99, strategy="tree").save() == before
    with pytest.raises(ValidationError, match="strategy"):
        model.set_params(population=50, strategy="forest")
    assert (model.population, model.save()) == (99, before)
    assert not model.setParams({"strategy": "family"}).is_fitted


@pytest.mark.parametrize(
    ("engine", "strategy", "backend"),
    [("c", "tree", "c"), ("wasm", "tree", "c"), ("pg-family", "family", "polygrad")],
)
def test_engine(engine, strategy, backend):
    model = SymbolicRegressor(engine=engine)
    assert model.get_params() == {"engine": engine, "strategy": strategy, "backend": backend}
    assert model.capabilities["activeStrategy"] == strategy
    assert model.capabilities["activeBackend"] == backend


@pytest.mark.parametrize(
    ("cls", "params", "says"),
    [
        (SymbolicRegressor, {"engine": "c", "strategy": "family"}, "engine"),
        (SymbolicRegressor, {"backend": "polygrad"}, "polygrad"),
        (SymbolicClassifier, {"scaleAware": True}, "scaleAware"),
        (FormulaTransformer, {"strategy": "family"}, "strategy"),
        (SymbolicRegressor, {"n_jobs": "two"}, "n_jobs"),
        (SymbolicRegressor, "tree", "must be a mapping"),
    ],
)
def test_refused_at_once(cls, params, says):
    with pytest.raises(ValidationError, match=says):
        cls(params)


@pytest.mark.parametrize(
    ("strategy", "name", "value"),
    [
        *(("tree", name, 1) for name in describe_kind("regressor")["refused"]),
        ("tree", "populaton", 16),
        ("tree", "terms", 3),
        ("tree", "population", 1),
        ("tree", "generations", True),
        ("tree", "seed", object()),
        ("family", "polygradRuntime", threading.Lock()),
        ("tree", "task", "classification"),
        ("family", "maxNodes", 9),
        ("family", "terms", 2.5),
        ("family", "operators", ["add", "pow"]),
    ],
    ids=lambda value: value if isinstance(value, str) else type(value).__name__,
)
def test_refused_by_name_at_fit(strategy, name, value):
    model, X, y = fitted("regressor", strategy)
    before = model.save()
    model.set_params({name: value})
    with pytest.raises(ValidationError, match=name):
        model.fit(X, y)
    assert model.save() == before


def test_names_of_the_published_package():
    model, X, _ = fitted("classifier")
    assert np.array_equal(model.predictProba(X), model.predict_proba(X))
    assert np.array_equal(model.decisionFunction(X), model.decision_function(X))
    assert model.defaultSearchSpace() == SymbolicClassifier.default_search_space()
    assert (model.n_features, model.n_outputs, model.n_classes) == (3, 3, 3)
    assert make("transformer", top_k=2).fitTransform(*table()).shape == (len(X), 2)
    assert [cls.type_id for cls in CLASSES.values()] == [f"wlearn.sym.{k}@1" for k in CLASSES]
    assert sum(name.startswith("wlearn.sym.") for name in wlearn.get_registry()) == 10
