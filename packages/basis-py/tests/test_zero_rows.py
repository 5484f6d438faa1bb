"""Whatever gives a result per row gives an empty one for no rows."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import wlearn_basis
from wlearn_basis import sklearn as strict
from wlearn_basis import sym
from wlearn_basis.errors import ValidationError

RANDOM = np.random.default_rng(0)
X = pd.DataFrame({"size": RANDOM.normal(size=60), "age": RANDOM.normal(size=60)})
Y = X["size"] + RANDOM.normal(size=60)
TABLE = X.assign(town=["a", "b"] * 30, day=pd.date_range("2024", periods=60))


def results(model, rows):
    names = ["predict", "predict_proba", "decision_function", "predict_set", "input_gradient"]
    found = [getattr(model, name)(rows) for name in names if hasattr(model, name)]
    if hasattr(model, "explain"):
        why = model.explain(rows)
        found += [why.values, why.base_values, why.data, model.feature_map(rows)]
    if hasattr(model, "predict_interval"):
        found += model.predict_interval(rows, [0.5, 0.9])
    if hasattr(model, "predict_quantiles"):
        found.append(model.predict_quantiles(rows, [0.5]).quantiles)
    return found


def assert_empty(model, table):
    names = list(table)
    forms = [table[:0], pl.DataFrame(schema=names), pd.DataFrame(columns=names), []]
    expected = [((0, *each.shape[1:]), each.dtype) for each in results(model, table[:2])]
    for rows in [*forms, {name: [] for name in names}, np.empty((0, len(names)))]:
        assert [(each.shape, each.dtype) for each in results(model, rows)] == expected


@pytest.mark.parametrize("package", [wlearn_basis, strict])
def test_basis_models(package):
    for model in (
        package.BasisRegressor(effort="fast").fit(TABLE, Y),
        package.BasisRegressor(method="rff").fit(TABLE, np.c_[Y, Y]),
        package.BasisClassifier(effort="fast").fit(TABLE, np.where(Y > 0, "yes", "no")),
    ):
        assert_empty(model, TABLE)
        assert model.check([]) == {"rows": 0, "notes": []}


def test_formulas():
    quick = {"population": 16, "generations": 2}
    assert_empty(sym.SymbolicRegressor(**quick).fit(X, Y), X)
    assert_empty(sym.SymbolicClassifier(**quick).fit(X, Y > 0), X)


def test_a_mean_over_no_rows_is_refused():
    model = wlearn_basis.BasisRegressor(effort="fast").fit(X, Y)
    for call in (
        model.feature_importances,
        lambda x: model.effect(0, x),
        lambda x: model.score(x, []),
    ):
        with pytest.raises(ValidationError, match="0 rows"):
            call(X[:0])
