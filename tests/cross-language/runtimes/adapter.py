"""The Python runtime: answers the suite's requests with wlearn_basis. adapter.mjs is its twin."""

import base64
import json
import platform
import sys
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
import wlearn

from wlearn_basis import BasisClassifier, BasisRegressor, BasisTransformer, inspect_target, sym

CLASSES: dict[tuple[str, str], Any] = {
    ("basis", "regressor"): BasisRegressor,
    ("basis", "classifier"): BasisClassifier,
    ("basis", "transformer"): BasisTransformer,
    ("sym", "regressor"): sym.SymbolicRegressor,
    ("sym", "classifier"): sym.SymbolicClassifier,
    ("sym", "transformer"): sym.FormulaTransformer,
}
# Enough to reach every kind of column in the raw tables.
EFFECT_COLUMNS = 5


def read_value(value: dict[str, Any]) -> Any:
    if "integer" in value:
        return int(value["integer"])
    if list(value) == ["time"]:  # parameters have that key too
        return datetime.fromisoformat(value["time"])
    return float(value["real"]) if "real" in value else value


def write_array(array: Any) -> list[Any]:
    return [write_cell(cell) for cell in np.ravel(array).tolist()]


def write_cell(cell: Any) -> Any:
    if cell in (np.inf, -np.inf):
        return {"real": json.dumps(cell)}
    return {"integer": str(cell)} if isinstance(cell, int) and abs(cell) >= 2**53 else cell


def features(rows: Any, columns: list[str] | None) -> Any:
    return pd.DataFrame(rows, columns=columns) if columns or isinstance(rows, dict) else rows


def add_batches(model: Any, batches: list[dict[str, Any]]) -> Any:
    for batch in batches:
        X = features(batch["X"], batch.get("columns"))
        model.partial_fit(X, batch["y"], batch.get("sample_weight"), batch.get("classes"))
    return model


def fit(given: dict[str, Any]) -> Any:
    model = CLASSES[given.get("package", "basis"), given["kind"]].create(given["params"])
    if "batches" in given:
        return add_batches(model, given["batches"])
    X = features(given["X"], given.get("columns"))
    groups = {"groups": given["groups"]} if given.get("groups") else {}
    return model.fit(X, given.get("y"), sample_weight=given.get("sample_weight"), **groups)


def given_params(model: Any) -> dict[str, Any]:
    params: dict[str, Any] = model.get_params()
    for name in ("class_weight", "monotonic"):
        if isinstance(params.get(name), list):
            params[name] = dict(params[name])  # JSON spells the keys as text
    return params


def fields_of(prediction: Any) -> dict[str, Any]:
    """Those that are filled in."""
    empty = ("warnings", "metadata")
    return {k: v for k, v in vars(prediction).items() if v is not None and k not in empty}


def observe_formulas(model: Any, X: Any, y: Any) -> dict[str, Any]:
    outputs = range(model.n_outputs)
    seen = {
        "params": given_params(model),
        # Only Python has Polygrad.
        "capabilities": {**model.capabilities, "backends": ["c"], "polygradRefinement": False},
        "n_features": model.n_features,
        "feature_names": getattr(model, "feature_names_in_", None),
        "classes": model.classes,
        "predict": model.predict(X),
        "decision_function": model.decision_function(X),
        "formula_text": [model.formula("text", index) for index in outputs],
        "formula_json": [model.formula("json", index) for index in outputs],
        "frontier": model.frontier(),
        "table": str(model.frontier()),
        "fit_info": model.fit_info,
    }
    if model.frontier() and model.get_params()["backend"] == "c" and model.n_classes <= 2:
        selected = model.select(0)
        seen["selected"] = [selected.decision_function(X), list(selected.save()[-64:])]
    seen["constants"] = {
        name: [value, error if np.isfinite(error) else None]
        for name, (value, error) in model.constants().items()
    }
    if "units" in model.get_params():
        seen["constant_units"] = model.constant_units()
    if "template" in model.get_params():
        seen["template_constants"] = seen["constants"]
    if isinstance(model, sym.FormulaTransformer):
        return seen | {"transform": model.transform(X)}
    if isinstance(model, sym.SymbolicClassifier):
        seen |= {"labels": model.classes_, "predict_proba": model.predict_proba(X)}
    return seen | ({"score": model.score(X, y)} if y else {})


def write_points(kind: str, points: Any) -> list[Any]:
    spelt = [np.datetime_as_string(at) + "Z" if kind == "time" else at for at in points]
    return [None if gap else at for at, gap in zip(spelt, pd.isna(points), strict=True)]


def observe_explanations(model: Any, X: Any, pair: list[Any] | None) -> dict[str, Any]:
    explanation = model.explain(X)
    seen: dict[str, Any] = {
        "explain": [explanation.values, explanation.base_values, explanation.feature_names],
        "effects": [],
    }
    rows = None if model.resolved_params_["method"] == "auto" else X
    for column in range(min(model.n_features_in_, EFFECT_COLUMNS)):
        effect = model.effect(column, rows)
        seen["effects"].append(vars(effect) | {"points": write_points(effect.kind, effect.points)})
    if pair:
        joint = model.effect(pair, rows)
        points = list(map(write_points, joint.kinds, joint.points))
        seen["joint_effect"] = vars(joint) | {"points": points}
    return seen


def observe(model: Any, given: dict[str, Any]) -> dict[str, Any]:
    X = features(given["X_test"], given.get("columns"))
    if model.capabilities.get("formulas"):
        seen = observe_formulas(model, X, given.get("y_test"))
        if given.get("coverage"):
            seen["interval"] = fields_of(model.predict_interval(X, given["coverage"]))
        return seen
    seen = {
        "params": given_params(model),
        "resolved_params": model.resolved_params_,
        "capabilities": model.capabilities,
        "n_features": model.n_features_in_,
        "n_components": model.n_components_,
        "feature_names": getattr(model, "feature_names_in_", None),
    }
    if isinstance(model, BasisTransformer):
        return seen | {"features": model.transform(X)}
    seen |= {
        "features": model.feature_map(X),
        "predict": model.predict(X),
        "coefficients": model.coefficients(),
        "input_gradient": model.input_gradient(X),
        "feature_importances": model.feature_importances(X),
        "fit_info": model.fit_info,
        "report": model.report(),
        "check": model.check(X),
        "feature_importances_": getattr(model, "feature_importances_", None),
        "no_rows": model.predict([]),
        **observe_explanations(model, X, given.get("pair")),
    }
    if given.get("y_test"):
        seen["score"] = model.score(X, given["y_test"])
    if given.get("coverage"):
        seen["interval"] = fields_of(model.predict_interval(X, given["coverage"]))
    if given.get("levels"):
        seen["quantiles"] = fields_of(model.predict_quantiles(X, given["levels"]))
    if isinstance(model, BasisClassifier):
        seen |= {
            "labels": model.classes_,
            "classes": model.classes,
            "predict_proba": model.predict_proba(X),
            "decision_function": model.decision_function(X),
            "threshold": getattr(model, "threshold_", None),
        }
    if given.get("set_coverage"):
        seen["predict_set"] = model.predict_set(X, given["set_coverage"]).astype(int)
    return seen


def answer(line: str) -> str:
    request = json.loads(line, object_hook=read_value)
    try:
        if "verify" in request:
            formula, given = request["verify"]
            return json.dumps({"seen": sym.FormulaVerifier.verify(formula, given, z3=False)})
        if "target" in request:
            return json.dumps({"seen": inspect_target(request["target"])})
        if "fit" in request:
            model = fit(request["fit"])
        else:
            model = wlearn.load(base64.b64decode(request["load"]))
        add_batches(model, request.get("batches", []))
        seen = observe(model, request["observe"]) if "observe" in request else {}
        options = {"with_state": False} if request.get("drop_state") else {}
        bundle = base64.b64encode(model.save(**options)).decode()
        return json.dumps({"bundle": bundle, "seen": seen}, default=write_array)
    except Exception as error:
        code = getattr(error, "code", type(error).__name__)
        return json.dumps({"code": code, "message": str(error)})


if __name__ == "__main__":
    print(json.dumps({"version": f"Python {platform.python_version()}"}), flush=True)
    for line in sys.stdin:
        print(answer(line), flush=True)
