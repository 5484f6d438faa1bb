"""Every type of column that a library can hold gives the model of its plainest form."""

import datetime
import decimal
import uuid

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from samples import make

ROWS = np.arange(60)
GAP = ROWS % 7 == 3
Y = np.sin(ROWS)


def with_gaps(values):
    return [None if gap else value for gap, value in zip(GAP, values, strict=True)]


def masked(values, dtype=None):
    return np.ma.array(np.array(values, dtype), mask=GAP)


def of_arrow(values, *types):
    """Each Arrow type alone, in pandas and in Polars."""
    arrays = [pa.array(values).cast(each) for each in types]
    series = (pd.Series(array, dtype=pd.ArrowDtype(array.type)) for array in arrays)
    return [*arrays, *series, *map(pl.Series, arrays)]


def of_pandas(values, *dtypes):
    return [pd.Series(values, dtype=dtype) for dtype in dtypes]


COUNTS, FLAGS = (ROWS % 9).tolist(), (ROWS % 3 == 0).tolist()
WORDS = [["a", "", "é\0b", "é\0c", "😀"][row % 5] for row in ROWS]
PRINTABLE = [word.replace("\0", "") for word in WORDS]
DAYS = [datetime.date(1969, 12, 1) + datetime.timedelta(int(row) * 3) for row in ROWS]
SPANS = [datetime.timedelta(seconds=int(row - 9) * 40_000.25) for row in ROWS]
MOMENTS = [datetime.datetime(2024, 3, 25) + span for span in SPANS]
ZONED = pd.Series(with_gaps(MOMENTS)).dt.tz_localize("UTC")
CLOCK = [datetime.time(row % 24, row) for row in ROWS]
IDS = [uuid.UUID(int=(0xABC + count) << 116) for count in COUNTS]
BINS = pd.cut(pd.Series(with_gaps(COUNTS), dtype=float), [-1, 2, 5, 9])

# The first form of each is the plainest.
FORMS = {
    "numbers": [
        np.where(GAP, np.nan, COUNTS),
        with_gaps(COUNTS),
        masked(COUNTS),
        masked(COUNTS, object),
        with_gaps(map(decimal.Decimal, COUNTS)),
        pl.Series(with_gaps(COUNTS), dtype=pl.Int128),
        *of_pandas(with_gaps(COUNTS), "Int8", "UInt64", "Float32", object, "Sparse[float]"),
        *of_arrow(with_gaps(COUNTS), pa.uint16(), pa.float32(), pa.decimal128(25, 2)),
    ],
    "whole numbers": [
        np.array(COUNTS, float),
        *(np.array(COUNTS, dtype) for dtype in ("i1", "i2", "u2", "u4", "u8", ">u4", ">i8", "f2")),
        *of_pandas(COUNTS, "Int16", "Sparse[int]"),
        *of_arrow(COUNTS, pa.int8(), pa.uint64()),
    ],
    "large": [
        np.array(COUNTS) * 2.0**28,
        (np.array(COUNTS) * 2**28).astype("u4"),
    ],
    "negative": [-np.array(COUNTS, float), -np.array(COUNTS, "i1")],
    "booleans": [
        with_gaps(FLAGS),
        masked(FLAGS),
        *of_pandas(with_gaps(FLAGS), "boolean", object, "category"),
        *of_arrow(with_gaps(FLAGS), pa.bool_()),
    ],
    "text": [
        with_gaps(WORDS),
        masked(WORDS),
        with_gaps(word.encode() for word in WORDS),
        *of_pandas(with_gaps(WORDS), "string[python]", "string[pyarrow]", object),
        *of_arrow(with_gaps(WORDS), pa.string(), pa.large_string(), pa.binary()),
    ],
    "categories": [
        with_gaps(PRINTABLE),
        pd.Categorical(with_gaps(PRINTABLE), ["unused", *sorted(set(PRINTABLE))[::-1]]),
        pl.Series(with_gaps(PRINTABLE), dtype=pl.Categorical),
        *of_arrow(with_gaps(PRINTABLE), pa.dictionary(pa.int32(), pa.string())),
    ],
    "ordered categories": [
        pd.Categorical(with_gaps(PRINTABLE), ["unused", *sorted(set(PRINTABLE))], True),
        pl.Series(with_gaps(PRINTABLE), dtype=pl.Enum(["unused", *sorted(set(PRINTABLE))])),
    ],
    "coded categories": [
        pd.Categorical(with_gaps(COUNTS)),
        pd.Series(with_gaps(COUNTS), dtype=float).astype("category"),
        pa.array(with_gaps(COUNTS)).dictionary_encode(),
    ],
    "bins": [BINS.cat.rename_categories(str), BINS],
    "uuids": [list(map(str, IDS)), IDS],
    "dates": [
        with_gaps(map(str, DAYS)),
        with_gaps(DAYS),
        masked(DAYS, "M8[D]"),
        np.array(with_gaps(DAYS), ">M8[h]"),
        list(np.array(with_gaps(DAYS), "M8[D]")),
        pd.PeriodIndex(with_gaps(map(str, DAYS)), freq="D"),
        *of_pandas(with_gaps(DAYS), object, "category", "datetime64[s]"),
        *of_arrow(with_gaps(DAYS), pa.date32(), pa.date64()),
    ],
    "moments": [
        with_gaps(map(str, MOMENTS)),
        with_gaps(MOMENTS),
        [str(cell) if row % 2 and cell else cell for row, cell in enumerate(with_gaps(MOMENTS))],
        np.array(with_gaps(MOMENTS), "M8[ns]"),
        ZONED,
        ZONED.astype(object),
        *of_arrow(with_gaps(MOMENTS), pa.timestamp("ms"), pa.timestamp("ns", "UTC")),
    ],
    "times of day": [
        with_gaps(map(str, CLOCK)),
        with_gaps(CLOCK),
        *of_arrow(with_gaps(CLOCK), pa.time64("us")),
    ],
    "durations": [
        with_gaps(SPANS),
        with_gaps(map(str, SPANS)),
        np.array(with_gaps(SPANS), "m8[ms]"),
        pd.Series(with_gaps(SPANS)).astype(object),
        *of_arrow(with_gaps(SPANS), pa.duration("ns")),
    ],
    "nothing": [
        np.full(60, np.nan),
        [None] * 60,
        *of_pandas([None] * 60, "string", "category", "datetime64[ns]"),
        *of_arrow([None] * 60, pa.null()),
    ],
}


@pytest.mark.parametrize(
    ("name", "at"), [(name, at) for name, forms in FORMS.items() for at in range(1, len(forms))]
)
def test_the_same_predictions_as_the_plainest_form(name, at):
    plain, other = ({"u": ROWS / 60, "v": FORMS[name][each]} for each in (0, at))
    clean = make("regressor").fit(plain, Y)
    expected = clean.predict(plain)
    assert np.array_equal(clean.predict(other), expected)
    assert np.array_equal(make("regressor").fit(other, Y).predict(plain), expected)


@pytest.mark.parametrize(
    "vector",
    [np.array(PRINTABLE), np.array(DAYS, "M8[ns]"), np.array(SPANS, "m8[ns]"), masked(COUNTS)],
    ids=["text", "dates", "durations", "masked"],
)
def test_a_matrix_of_any_dtype_and_its_rows(vector):
    expected = make("regressor").fit({"v": vector}, Y).predict({"v": vector})
    for matrix in (vector[:, None], list(vector[:, None])):
        assert np.array_equal(make("regressor").fit(matrix, Y).predict(matrix), expected)
