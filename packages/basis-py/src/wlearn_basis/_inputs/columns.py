"""One column, from a NumPy vector, a sequence, or a series of pandas, Polars or Arrow."""

from collections.abc import Sequence
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from .._engine.calls import Array, allocate
from .._engine.table import (
    BOOLEANS,
    CATEGORIES,
    DTYPES,
    DURATIONS,
    INTEGERS,
    LOCAL_TIMES,
    NUMBERS,
    ORDERED,
    TIMES,
    Column,
)
from ..errors import ValidationError
from .cells import Source, may_be_rounded, read_cells, seconds
from .zones import zone_changes

# Up to here, looking up each row's level is quicker than finding the distinct ones.
_FEW_ROWS = 16


def read_series(values: Any, source: Source) -> Column | None:
    """None for what is no series of a frame library."""
    if isinstance(values, np.ndarray):
        return None
    pandas, arrow = nw.dependencies.get_pandas(), nw.dependencies.get_pyarrow()
    own_dtype = type(getattr(values, "dtype", None))
    if pandas and own_dtype is pandas.CategoricalDtype:
        return _read_categorical(getattr(values, "array", values), pandas, source)
    if pandas and own_dtype is pandas.StringDtype:
        return read_cells(values.to_numpy(object, na_value=None).tolist(), source)
    if pandas and isinstance(values, pandas.Index | pandas.api.extensions.ExtensionArray):
        values = pandas.Series(values)
    elif arrow and isinstance(values, arrow.Array):
        values = arrow.chunked_array([values])
    if pandas and isinstance(values, pandas.Series) and isinstance(values.dtype, np.dtype):
        # This is a NumPy array already, and narwhals would judge objects by their first few.
        return read_vector(values.to_numpy(), source)
    series = nw.from_native(values, allow_series=True, pass_through=True)
    if not isinstance(series, nw.Series):
        return None
    dtype = series.dtype
    tags = isinstance(dtype, nw.List | nw.Array) and dtype.inner in (nw.String, nw.Categorical)
    if dtype.is_nested() and not (tags and source.name == "X"):
        raise ValidationError(
            f"{source.name} has several values per row in column {source.column or 0!r}"
        )
    if dtype in (nw.Categorical, nw.Enum):
        return _read_categories(series, source)
    if isinstance(dtype, nw.Datetime) and dtype.time_zone and not source.labels:
        # NumPy gets the instants in UTC. Only pandas can hold a zone that has no name.
        zone = getattr(getattr(values, "dtype", None), "tz", None) or dtype.time_zone
        return Column(TIMES, seconds(series.to_numpy()), zone=zone_changes(zone))
    if dtype in (nw.Datetime, nw.Duration) or dtype.is_float() or _fits_numpy(series):
        return read_vector(series.to_numpy(), source)
    return read_cells(series.to_list(), source)


def read_vector(vector: Array, source: Source) -> Column:
    """Numbers are read in place wherever the engine can read their bits."""
    if isinstance(vector, np.ma.MaskedArray):
        return _read_masked(vector, source)
    kind = vector.dtype.kind
    if vector.dtype in DTYPES:
        return Column(BOOLEANS if kind == "b" else NUMBERS, vector)
    if kind in "iu":
        return _read_integers(vector, source)
    if kind == "f":
        return Column(NUMBERS, as_numbers(vector))
    if kind in "mM" and not source.labels:
        return Column(LOCAL_TIMES if kind == "M" else DURATIONS, seconds(vector))
    return read_cells(list(vector) if kind in "mMV" else vector.tolist(), source)


def as_numbers(array: Array) -> Array:
    """A numeric array itself if the engine can read it in place, or else a float64 copy."""
    if array.dtype in DTYPES:
        return array
    result = allocate(array.shape)
    with np.errstate(over="ignore"):  # the engine names an infinite cell
        result[...] = array
    return result


def _fits_numpy(series: Any) -> bool:
    """Whether it holds integers or booleans that NumPy would keep as they are."""
    dtype = series.dtype
    exact = dtype == nw.Boolean or (dtype.is_integer() and dtype not in (nw.Int128, nw.UInt128))
    return bool(exact and not series.null_count())


def _read_integers(vector: Array, source: Source) -> Column:
    if vector.dtype.itemsize == 8 and vector.max(initial=0) >= 2**63:
        return read_cells(vector.tolist(), source)
    signed = np.dtype(f"i{vector.dtype.itemsize}") if vector.dtype.kind == "u" else np.dtype("u1")
    if vector.dtype.isnative and signed in DTYPES and signed.itemsize == vector.dtype.itemsize:
        same_bits = vector.view(signed)
        if min(vector.min(initial=0), same_bits.min(initial=0)) >= 0:
            return Column(NUMBERS, same_bits)
    return Column(NUMBERS, vector.astype(np.int32 if vector.dtype.itemsize < 4 else np.int64))


def _read_masked(vector: Any, source: Source) -> Column:
    if not np.ma.is_masked(vector):
        return read_vector(vector.data, source)
    if vector.dtype.kind in "fiu":
        numbers = vector.astype(np.float64).filled(np.nan)
        if not may_be_rounded(numbers).any():
            return Column(NUMBERS, numbers)
    return read_cells(list(vector), source)


def _read_categorical(values: Any, pandas: Any, source: Source) -> Column:
    """Each level that occurs is read once, and the rows take its entry."""
    levels, codes = values.dtype.categories, values.codes
    # The bins of pandas.cut are levels like any other.
    if isinstance(levels, pandas.IntervalIndex) and not source.labels:
        levels = levels.map(str)
    scale = levels.tolist() if values.dtype.ordered and not source.labels else []
    if len(codes) <= _FEW_ROWS:
        cells = [levels[code] if code >= 0 else None for code in codes.tolist()]
        return _as_levels(read_cells(cells, source), len(codes), scale, source)
    places, used = pandas.factorize(codes)
    cells = levels.take(used[used >= 0]).tolist()
    for gap in np.flatnonzero(used < 0):
        cells.insert(gap, None)
    try:
        column = _as_levels(read_cells(cells, source), len(cells), scale, source)
    except ValidationError:
        # This fails too, but names the row and not the level.
        read_cells([cells[place] for place in places], source)
        raise
    return column._replace(
        numbers=None if column.numbers is None else column.numbers[places],
        codes=None if column.codes is None else column.codes[places],
    )


def _read_categories(series: Any, source: Source) -> Column:
    scale = [] if source.labels else _scale_of(series)
    return _as_levels(read_cells(series.to_list(), source), len(series), scale, source)


def _as_levels(column: Column, rows: int, scale: Sequence[Any], source: Source) -> Column:
    if scale and column.type == NUMBERS:
        return _with_scale(column, rows, read_cells(scale, source))
    # As texts, the digits of large labels would come back as text.
    levels = column.type == NUMBERS or (column.type == INTEGERS and not source.labels)
    return Column(CATEGORIES, *column[1:]) if levels else column


def _scale_of(series: Any) -> list[Any]:
    """The levels from the lowest on, or none if they have no order."""
    native, arrow = series.to_native(), nw.dependencies.get_pyarrow()
    if arrow and hasattr(getattr(native, "dtype", None), "pyarrow_dtype"):  # pandas, on Arrow
        native = native.array.__arrow_array__()
    if arrow and isinstance(native, arrow.ChunkedArray):
        return list(native.combine_chunks().dictionary.to_pylist()) if native.type.ordered else []
    return list(series.dtype.categories) if series.dtype == nw.Enum else []


def _with_scale(column: Column, rows: int, scale: Column) -> Column:
    """Makes the texts the whole scale. Cells that are numbers stay so, for a model of numbers."""
    if scale.type != NUMBERS or (scale.numbers is None) == (scale.codes is None):
        return column._replace(type=CATEGORIES)
    if scale.numbers is not None:
        texts = dict.fromkeys(
            f"{n:.0f}" if n % 1 == 0 else f"{n:.15g}" for n in scale.numbers.tolist()
        )
        return Column(ORDERED, column.numbers, np.full(rows, -1, np.int32), list(texts))
    places = {text: place for place, text in enumerate(scale.texts)}
    recoded = np.array([*(places[text] for text in column.texts), -1], np.int32)
    codes = np.full(rows, -1, np.int32) if column.codes is None else recoded[column.codes]
    return Column(ORDERED, None, codes, scale.texts)
