"""Parameters: the signatures follow the engine's table, and its refusals reach the caller."""

import inspect
import json
import re
from types import MappingProxyType

import numpy as np
import pytest
import wlearn
from samples import CLASSES, each_kind, fitted, make, output, table

import wlearn_basis
from wlearn_basis import BasisClassifier, BasisRegressor, BasisTransformer
from wlearn_basis._basis.params import describe_kind
from wlearn_basis._native import ffi, lib
from wlearn_basis.errors import ValidationError


def test_version_is_the_engines():
    assert wlearn_basis.__version__ == ffi.string(lib.basis_version()).decode()


@each_kind
def test_signature_matches_the_engine(kind):
    *named, others = inspect.signature(CLASSES[kind]).parameters.values()
    assert others.kind is others.VAR_KEYWORD
    assert all(parameter.kind is parameter.KEYWORD_ONLY for parameter in named)
    defaults = {param["name"]: param["default"] for param in describe_kind(kind)["params"]}
    assert {parameter.name: parameter.default for parameter in named} == defaults
    assert CLASSES[kind]().get_params() == defaults


@each_kind
def test_docstring_lists_every_parameter_and_choice(kind):
    documented = dict(re.findall(r"^(\w+) : (.*)$", inspect.getdoc(CLASSES[kind]), re.MULTILINE))
    params = describe_kind(kind)["params"]
    assert documented.keys() == {param["name"] for param in params}
    for param in params:
        choices = {*param.get("choices", []), *["auto"] * param["auto"]}
        assert set(re.findall(r'"(\w+)"', documented[param["name"]])) == choices


@each_kind
def test_every_keyword_is_kept(kind):
    for param in describe_kind(kind)["params"]:
        name = param["name"]
        value = param["choices"][-1] if param["type"] == "choice" else param.get("high", ["a", 1])
        value = {"a": 1, 2: -1} if name == "monotonic" else value
        value = "a" if param["type"] == "text" else value
        assert CLASSES[kind](**{name: value}).get_params()[name] == value


@pytest.mark.parametrize(
    ("name", "value", "shown"),
    [
        ("method", "rbf", "'rbf'"),
        ("method", "rff\0x", r"'rff\0x'"),
        ("method", "\ud800", r"\ud800"),
        ("method", b"rff", "b'rff'"),
        ("method", 2, "2"),
        ("activation", "auto", "'auto'"),
        ("n_components", 8.0, "8.0"),
        ("n_components", True, "true"),
        ("n_components", np.True_, "true"),
        ("n_components", "8", "'8'"),
        ("n_components", 0, "0"),
        ("n_components", 2**20 + 1, "1048577"),
        ("n_components", 10**400, "1000"),
        ("gamma", 0, "0"),
        ("gamma", float("nan"), "nan"),
        ("gamma", [0.1, 1], "a list"),
        ("gamma", np.array([0.1, 1]), "a list"),
        ("scale", float("inf"), "inf"),
        ("alpha", -1, "-1"),
        ("alpha", 2.0**53, "9.007"),
        ("alpha", None, "no value"),
        ("tol", 1, "1"),
        ("max_iter", 0, "0"),
        ("seed", -1, "-1"),
        ("seed", 2**32, "4294967296"),
        ("n_jobs", 0, "0"),
        ("precision", np.float32, "float32"),
        ("class_weight", "even", "'even'"),
        ("class_weight", {0: "heavy"}, "heavy"),
        ("class_weight", {0: -1}, "-1"),
        ("class_weight", {"a": float("nan")}, "nan"),
        ("class_weight", [1, 2], "a list"),
        ("categorical", "region", "'region'"),
        ("categorical", [-1], "-1"),
        ("task", "regression", "'regression'"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_a_bad_value_is_named_and_changes_nothing(name, value, shown):
    message = f"{name}.*got.*{re.escape(shown)}"
    with pytest.raises(wlearn.ValidationError, match=message):
        BasisClassifier(**{name: value})
    model, _, _ = fitted("classifier")
    before = model.get_params(), model.save()
    with pytest.raises(ValueError, match=message):
        model.set_params({"seed": 1, name: value})
    assert (model.get_params(), model.save()) == before


@pytest.mark.parametrize(
    ("cls", "params", "message"),
    [
        (BasisRegressor, {"gama": 1}, "unknown parameter 'gama'.*gamma"),
        (BasisRegressor, {"nComponents": 8}, "unknown parameter 'nComponents'.*n_components"),
        (BasisRegressor, {"class_weight": {0: 1}}, "unknown parameter 'class_weight'"),
        (BasisRegressor, {"class_weight": {}}, "unknown parameter 'class_weight'"),
        (BasisRegressor, {"readout": "logistic"}, "readout.*'ridge'"),
        (BasisTransformer, {"alpha": 1}, "unknown parameter 'alpha'"),
        (BasisTransformer, {"method": "rff", "sampling": "swim"}, "swim.*elm"),
        (BasisClassifier, {"readout": "logistic", "alpha": 0}, "alpha.*logistic"),
        (BasisClassifier, {1: 2}, "mapping from names"),
        (BasisClassifier, ["alpha"], "mapping from names"),
    ],
)
def test_refused_names_and_combinations(cls, params, message):
    with pytest.raises(ValidationError, match=message):
        cls.create(params)
    with pytest.raises(ValidationError, match=message):
        cls().set_params(params)


def test_an_estimator_accepts_its_own_task_and_drops_it():
    model = BasisRegressor.create(MappingProxyType({"task": "regression", "alpha": 2}))
    assert model.set_params(task="regression").get_params() == BasisRegressor(alpha=2).get_params()


def test_numpy_scalars_become_json_values():
    model = BasisRegressor(method=np.str_("elm"), n_components=np.int64(8), alpha=np.float32(0.5))
    params = model.get_params()
    assert json.loads(json.dumps(params)) == params
    assert [type(params[name]) for name in ("method", "n_components", "alpha")] == [str, int, float]


@each_kind
def test_a_change_discards_the_fit(kind):
    model, X, y = fitted(kind)
    before = output(model, X)
    assert model.set_params(model.get_params()) is model
    assert model.set_params({"scale": 1}, n_jobs=1).n_jobs == 1
    assert np.array_equal(output(model, X), before)
    assert not model.set_params(seed=1).is_fitted
    assert np.array_equal(output(model.fit(X, y), X), output(make(kind, seed=1).fit(X, y), X))


def test_assigning_a_parameter_is_set_params():
    model, _, _ = fitted("regressor")
    with pytest.raises(ValidationError, match="alpha"):
        model.alpha = -1
    assert model.is_fitted
    model.alpha = 3
    assert (model.get_params()["alpha"], model.is_fitted) == (3, False)


def test_parameters_are_not_shared_with_the_caller():
    weights = {"a": 2.0}
    model = BasisClassifier(class_weight=weights)
    weights["a"] = 5.0
    model.get_params()["class_weight"]["a"] = 7.0
    assert model.class_weight == {"a": 2.0}


@each_kind
def test_automatic_settings_resolve_without_overwriting(kind):
    X, y = table(kind)
    model = CLASSES[kind](n_components=20).fit(X, y)
    assert model.get_params() == CLASSES[kind](n_components=20).get_params()
    resolved = model.resolved_params_
    assert resolved["n_components"] == 20
    again = CLASSES[kind](**resolved)
    assert again.get_params().items() >= resolved.items()
    assert np.array_equal(output(again.fit(X, y), X), output(model, X))


@each_kind
def test_one_map_leaves_only_its_learnt_metric_automatic(kind):
    resolved = CLASSES[kind](method="nystrom").fit(*table(kind)).resolved_params_
    assert [name for name, value in resolved.items() if value == "auto"] == ["gamma"]


@pytest.mark.parametrize(
    ("given", "methods"),
    [
        ({"gamma": 0.5}, {"rff", "nystrom"}),
        ({"kernel": "laplace"}, {"nystrom"}),
        ({"sampling": "swim"}, {"elm", "rvfl"}),
        ({"activation": "relu"}, {"elm", "rvfl"}),
        ({"scale": 2.0}, {"elm", "rvfl"}),
    ],
)
def test_the_automatic_method_uses_what_was_given(given, methods):
    resolved = BasisRegressor(**given).fit(*table()).resolved_params_
    assert resolved["method"] in methods
    assert resolved.items() >= given.items()


def test_repr_shows_only_what_differs():
    assert repr(BasisTransformer()) == "BasisTransformer()"
    assert repr(BasisRegressor(method="elm", alpha=0)) == "BasisRegressor(method='elm', alpha=0)"
