"""DataFrames: columns go by name, and errors name the column and the row."""

import datetime
import pickle

import numpy as np
import pandas as pd
import pytest
import wlearn
from samples import each_kind, make, manifest_of, output, table

from wlearn_basis.errors import ValidationError

NAMES = ["u", "v", "größe"]


@pytest.fixture(params=["pandas", "polars"])
def frame(request):
    """Makes a DataFrame from a dict of columns."""
    return pytest.importorskip(request.param).DataFrame


@each_kind
def test_columns_are_aligned_by_name(kind, frame):
    X, y = table(kind)
    columns = dict(zip(NAMES, X.T, strict=True))
    model = make(kind).fit(frame(columns), y)
    expected = output(make(kind).fit(X, y), X)
    shuffled = frame({"id": ["text"] * len(y), **dict(reversed(columns.items()))})
    for copy in (model, wlearn.load(model.save()), pickle.loads(pickle.dumps(model))):
        assert copy.feature_names_in_.tolist() == NAMES
        assert np.array_equal(output(copy, shuffled), expected)
        assert np.array_equal(output(copy, X), expected)
        with pytest.raises(ValidationError, match="lacks.*: 'v'; it has 'u', 'V', 'größe'"):
            output(copy, frame({"u": [0], "V": [0], "größe": [0]}))


def test_every_method_aligns():
    X, y = table("classifier")
    data = pd.DataFrame(X, columns=NAMES)
    model, backwards = make("classifier").fit(data, y), data[NAMES[::-1]]
    for name in (
        "predict",
        "predict_proba",
        "feature_map",
        "input_gradient",
        "feature_importances",
    ):
        assert np.array_equal(getattr(model, name)(backwards), getattr(model, name)(X))
    assert model.score(backwards, y) == model.score(X, y)


def test_default_column_numbers_are_not_names():
    X, y = table()
    model = make("regressor").fit(pd.DataFrame(X, columns=NAMES), y)
    assert np.array_equal(model.predict(pd.DataFrame(X)), model.predict(X))
    model.fit(pd.DataFrame(X), y)
    assert not hasattr(model, "feature_names_in_")
    assert "featureNames" not in manifest_of(model).get("basis", {})


@pytest.mark.parametrize("names", [[2021, 2019, 2020], ["u", 0, 1.5], [2, 1, 0]])
def test_other_column_names_are_kept_as_text(names):
    X, y = table()
    data = pd.DataFrame(X, columns=pd.Index(names, dtype=object))
    model = wlearn.load(make("regressor").fit(data, y).save())
    assert model.feature_names_in_.tolist() == list(map(str, names))
    assert np.array_equal(model.predict(data.iloc[:, ::-1]), model.predict(X))


def test_repeated_names_are_refused():
    X, y = table()
    with pytest.raises(ValidationError, match="repeated column names: 'u'"):
        make("regressor").fit(pd.DataFrame(X, columns=["u", "v", "u"]), y)
    model = make("regressor").fit(pd.DataFrame(X[:, :2], columns=["u", "v"]), y)
    with pytest.raises(ValidationError, match="repeated column names: 'u'"):
        model.predict(pd.DataFrame(X, columns=["u", "v", "u"]))


def test_a_long_list_of_missing_columns_is_cut_short():
    X, y = table(columns=50)
    model = make("regressor").fit(pd.DataFrame(X).add_prefix("a"), y)
    with pytest.raises(ValidationError, match="'a9' and 40 more; it has 'b0'"):
        model.predict(pd.DataFrame(X).add_prefix("b"))


@pytest.mark.parametrize(
    "dtype", ["Int64", "UInt8", "Float32", "boolean", "bool", "int8", "object"]
)
@pytest.mark.parametrize("alone", [False, True])
def test_column_types_that_hold_numbers(dtype, alone):
    X, y = table()
    flags = (X > 0).astype(int)
    data = pd.DataFrame(flags, columns=NAMES).astype(dtype)
    if not alone:
        dummies = pd.get_dummies(np.where(y > 0, "high", "low"))
        data = pd.concat([data, dummies], axis=1).assign(real=X[:, 0])
        flags = np.column_stack([flags, y > 0, y <= 0, X[:, 0]])
    model = make("regressor").fit(data, pd.Series(y, dtype="Float64"))
    assert np.array_equal(model.predict(data), make("regressor").fit(flags, y).predict(flags))


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (["a", "b", "c"], "'a'.* at row 0, column 'v'"),
        (["1", "2", "3b"], "'3b'.* at row 2, column 'v'"),
        ([datetime.datetime(2024, 5, 1)] * 3, "time.* at row 0, column 'v'"),
        ([None, datetime.date(2024, 5, 1), None], "time.* at row 1, column 'v'"),
        ([1.0, 2.0, np.inf], "infinity at row 2, column 'v'"),
    ],
)
def test_a_cell_that_is_no_finite_number_is_named(frame, column, message):
    model = make("regressor").fit(frame({"u": [0.0, 1, 2], "v": [0.0, 1, 2]}), [1, 2, 3])
    with pytest.raises(ValidationError, match=message):
        model.predict(frame({"u": [0.0, 1, 2], "v": column}))


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (pd.array([1, np.inf, pd.NA], "Float64"), r"infinity at row 1 \(index 20\), column 'v'"),
        (np.array([1, 2, "x"], object), r"'x'.* at row 2 \(index 30\), column 'v'"),
        (pd.Categorical(["a", "b", "a"]), r"'a'.* at row 0 \(index 10\), column 'v'"),
        (pd.date_range("2024", periods=3, tz="UTC"), r"time.* \(index 10\), column 'v'"),
    ],
)
def test_pandas_errors_give_the_index_too(column, message):
    model = make("regressor").fit({"v": [0.0, 1, 2]}, [1, 2, 3])
    with pytest.raises(ValidationError, match=message):
        model.predict(pd.DataFrame({"v": column}, index=[10, 20, 30]))


@pytest.mark.parametrize("others", [{}, {"u": [0.0, 1.0]}])
def test_a_nested_column_is_refused(others):
    data = pytest.importorskip("polars").DataFrame({"v": [{"a": 1.0, "b": 2.0}] * 2, **others})
    with pytest.raises(ValidationError, match="several values per row in column 'v'"):
        make("regressor").fit(data, [1, 2])


def test_a_column_may_be_named_like_an_attribute():
    X, y = table("classifier")
    for name in ("nnz", "dtype", "columns", "index", "shape", "_mask"):
        data = pd.DataFrame(X, columns=[name, "v", "w"])
        model = make("classifier").fit(data, pd.DataFrame({name: y}))
        assert np.array_equal(model.predict(data), make("classifier").fit(X, y).predict(X))


def test_targets_and_weights_from_a_frame(frame):
    X, y = table()
    data = frame({"a": y, "b": y > 0, "weight": np.arange(90) % 3})
    model = make("regressor").fit(X, data[["a", "b"]], data["weight"])
    assert model.save() == make("regressor").fit(X, np.c_[y, y > 0], np.arange(90) % 3).save()
    with pytest.raises(ValidationError, match="y has NaN at row 0, column 'b'"):
        model.fit(X, frame({"a": y, "b": y * np.nan}))
