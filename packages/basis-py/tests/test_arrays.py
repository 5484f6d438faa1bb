"""Arrays as callers hold them give the clean array's result, or an error that names the place."""

import decimal
import tracemalloc

import numpy as np
import pytest
import scipy.sparse
from samples import each_kind, fitted, make, output, table

from wlearn_basis.errors import ValidationError


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


def unaligned(array):
    memory = np.empty(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    memory[...] = array
    assert not memory.flags.aligned
    return memory


def record_field(array):
    records = np.zeros(array.shape, [("flag", "u1"), ("value", array.dtype)])
    records["value"] = array
    return records["value"]


IN_PLACE = {
    "fortran": np.asfortranarray,
    "strided": lambda a: np.repeat(a, 3, axis=-1)[..., ::3],
    "reversed": lambda a: np.flip(np.flip(a).copy()),
    "read-only": read_only,
    "unaligned": unaligned,
    "record field": record_field,
    "masked, with nothing masked": lambda a: np.ma.array(a, mask=np.zeros(a.shape)),
    **{name: lambda a, name=name: a.astype(name) for name in ("f4", "i8", "i4", "u1")},
}
CONVERTED = {
    "lists": lambda a: a.tolist(),
    "decimals": np.frompyfunc(decimal.Decimal, 1, 1),
    **{
        name: lambda a, name=name: a.astype(name)
        for name in (">f8", ">i4", "f2", "longdouble", "i1", "i2", "u2", "u4", "u8", "object")
    },
}


def whole_numbers(rows):
    """X, y and weights that every numeric type holds exactly."""
    values = np.random.default_rng(0).integers(0, 4, (rows, 10)).astype(float)
    return values[:, :8].copy(), values[:, 8].copy(), values[:, 9].copy()


@pytest.mark.parametrize("form", [*IN_PLACE, *CONVERTED])
@pytest.mark.parametrize("map_name", ["rvfl-relu", "elm-swim", "nystrom"])
def test_any_layout_gives_the_same_model(form, map_name):
    X, y, weights = whole_numbers(300)
    convert = (IN_PLACE | CONVERTED)[form]
    clean = make("regressor", map_name).fit(X, y, weights)
    model = make("regressor", map_name).fit(convert(X), convert(y), convert(weights))
    assert model.save() == clean.save()
    assert np.array_equal(model.predict(convert(X)), clean.predict(X))
    assert model.score(convert(X), convert(y), convert(weights)) == clean.score(X, y, weights)


@pytest.mark.parametrize("form", [*IN_PLACE, "memmap"])
@pytest.mark.parametrize("kind", ["regressor", "classifier"])
def test_native_types_are_not_copied(kind, form, tmp_path):
    X, y, _ = whole_numbers(40_000)
    if form == "memmap":
        np.save(tmp_path / "X.npy", X)
        X = np.load(tmp_path / "X.npy", mmap_mode="r")
    else:
        X, y = IN_PLACE[form](X), IN_PLACE[form](y)
    model = make(kind, n_components=4)
    tracemalloc.start()
    model.fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    # NumPy's reductions buffer up to 64 KiB; a float64 copy of y alone would be 320 kB.
    assert peak < 150_000


def test_booleans_and_broadcast_rows():
    X, y, _ = whole_numbers(50)
    model = make("regressor").fit(X > 1, y > 1, np.broadcast_to(1.0, 50))
    clean = make("regressor").fit((X > 1).astype(float), (y > 1).astype(float), np.ones(50))
    assert model.save() == clean.save()
    repeated = np.broadcast_to(X[0], (5, 8))
    assert np.array_equal(model.predict(repeated), model.predict(repeated.copy()))


def with_cell(value, dtype=float):
    X = table()[0].astype(dtype)
    X[41, 2] = value
    return X


BAD_X = {
    "infinity": (with_cell(-np.inf, "f4"), "inf.*row 41, column 2|row 41, column 2.*inf"),
    "text": (with_cell("high", object).tolist(), "(?=.*column 2).*'high'.* at row 41"),
    "complex": (with_cell(1j, complex), "complex number"),
    "huge": (with_cell(10**400, object), "1000.* at row 41, column 2"),
    "nested": (with_cell([1, 2], object), r"\[1, 2\] at row 41, column 2"),
    "ragged": (
        [[1, 2, 3], [4, 5, 6], [7, 8]],
        "ragged: row 2 has length 2, but row 0 has length 3",
    ),
    "sparse": (scipy.sparse.csr_matrix(table()[0]), r"sparse.*toarray\(\)"),
    "vector": (np.zeros(90), r"2-D.*shape \(90,\).*reshape"),
    "cube": (np.zeros((90, 3, 1)), r"2-D.*shape \(90, 3, 1\)"),
    "no columns": (np.zeros((90, 0)), "0 (column|feature)|no column"),
    "nothing": (None, "2-D.*None"),
    "path": ("table.csv", "2-D.*str"),
}


@each_kind
@pytest.mark.parametrize("name", BAD_X)
def test_bad_features_are_named_and_change_nothing(kind, name):
    model, _, y = fitted(kind)
    before = model.save()
    X, message = BAD_X[name]
    with pytest.raises(ValidationError, match=message):
        model.fit(X, y)
    with pytest.raises(ValidationError, match=message):
        output(model, X)
    assert model.save() == before


GAPS = {
    "masked": np.ma.masked_equal(with_cell(-999), -999),
    "masked rows": list(np.ma.masked_equal(with_cell(-9), -9)),
    "none": with_cell(None, object),
    "blank": with_cell(" ", object).tolist(),
}


@each_kind
@pytest.mark.parametrize("name", GAPS)
def test_every_spelling_of_a_gap_is_nan(kind, name):
    y = table(kind)[1]
    model = make(kind).fit(with_cell(np.nan), y)
    assert np.array_equal(output(model, GAPS[name]), output(model, with_cell(np.nan)))
    assert make(kind).fit(GAPS[name], y).save() == model.save()


@each_kind
def test_no_rows(kind):
    with pytest.raises(ValidationError, match="row|empty"):
        make(kind).fit(np.zeros((0, 3)), [])
    with pytest.raises(ValidationError, match="empty"):
        make(kind).fit([], [])


@each_kind
def test_wrong_number_of_columns(kind):
    model, X, _ = fitted(kind)
    with pytest.raises(ValidationError, match="2 features.*3"):
        output(model, X[:, :2])


def with_entry(value, dtype=float):
    vector = np.ones(90, dtype)
    vector[17] = value
    return vector


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (with_entry(np.nan), "y .*row 17"),
        (with_entry(np.inf), "y .*row 17"),
        (with_entry("high", object), "y has 'high' at row 17"),
        (np.ma.masked_equal(with_entry(0), 0), "y has NaN at row 17"),
        (np.ones(89), "89.*90|90.*89"),
        (np.ones((90, 0)), r"\by\b"),
        (np.ones((90, 1, 1)), r"y .*\(90, 1, 1\)"),
        (None, "y .*None"),
    ],
)
def test_bad_targets(y, message):
    model, X, _ = fitted("regressor")
    before = model.save()
    for method in (model.fit, model.score):
        with pytest.raises(ValidationError, match=message):
            method(X, y)
    assert model.save() == before


def test_score_needs_the_models_outputs():
    model, X, y = fitted("regressor")
    with pytest.raises(ValidationError, match="y .*2"):
        model.score(X, np.column_stack([y, y]))


@each_kind
@pytest.mark.parametrize(
    ("weights", "message"),
    [
        (with_entry(-1), "row 17"),
        (with_entry(np.nan), "row 17"),
        (with_entry(None, object), "row 17"),
        (np.zeros(90), "weight"),
        (np.full(90, 1e308), "weight"),
        (np.ones(91), "91.*90|90.*91"),
        (np.ones((90, 2)), "weight"),
        (2.0, "sample_weight must have an entry per row"),
    ],
)
def test_bad_weights(kind, weights, message):
    with pytest.raises(ValidationError, match=message):
        make(kind).fit(*table(kind), weights)
