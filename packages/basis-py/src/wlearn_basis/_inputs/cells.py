"""Turns array-likes into numeric arrays, or says which cell stands in the way."""

import datetime
import decimal
import numbers
import reprlib
from collections.abc import Callable, Sized
from typing import Any, TypeAlias

import numpy as np

from .._engine.calls import DTYPES, Array, allocate
from ..errors import ValidationError

# Words for the position of a cell, given its index in the array.
Locate: TypeAlias = Callable[..., str]


def position(row: int, column: int | None = None) -> str:
    return f"row {row}" if column is None else f"row {row}, column {column}"


def as_array(values: Any, name: str) -> Array:
    """An ndarray in which every cell is still what the caller put there."""
    if hasattr(type(values), "nnz"):
        raise ValidationError(f"{name} is sparse; pass a dense array, such as {name}.toarray()")
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ValidationError(f"{name} is ragged: {_raggedness(values) or error}") from None
    if array.ndim in (1, 2) and has_masks(values):
        first = np.argwhere(np.ma.asarray(values).mask)[0]
        raise ValidationError(f"{name} has a masked value at {position(*first)}; fill or drop it")
    if array.dtype.kind in "SU" and not isinstance(values, np.ndarray):
        # NumPy has spelt out any numbers that were mixed with the text.
        return np.asarray(values, dtype=object)
    return array


def as_numbers(array: Array, name: str, locate: Locate = position) -> Array:
    """The array itself if the engine can read it in place, or else a float64 copy."""
    if array.dtype in DTYPES:
        return array
    if array.dtype.kind not in "fiu" and not _holds_numbers(array):
        index, cell = next(item for item in np.ndenumerate(array) if not _is_numeric(type(item[1])))
        raise bad_cell(name, cell, locate(*index))
    result = allocate(array.shape)
    try:
        if array.size:
            result[...] = array
    except OverflowError:
        largest = np.unravel_index(np.abs(array).argmax(), array.shape)
        raise bad_cell(name, array[largest], locate(*largest)) from None
    return result


def all_finite(array: Array) -> bool:
    # Unlike np.isfinite(array), this allocates nothing. A NaN wins both reductions.
    return bool(np.isfinite([array.min(initial=0), array.max(initial=0)]).all())


def require_finite(array: Array, name: str, locate: Locate = position) -> None:
    """For callers who know a cell's place better than the engine will."""
    if not all_finite(array):
        index = np.unravel_index(np.isfinite(array).argmin(), array.shape)
        raise bad_cell(name, array[index], locate(*index))


def bad_cell(name: str, cell: object, place: str) -> ValidationError:
    return ValidationError(
        f"{name} has {describe(cell)} at {place}; every value must be a finite number"
    )


def has_masks(values: Any) -> bool:
    """Whether an array, or any of a list of rows, has a masked cell."""
    if isinstance(values, list | tuple):
        return np.ma.MaskedArray in set(map(type, values)) and any(map(np.ma.is_masked, values))
    return isinstance(values, np.ma.MaskedArray) and bool(np.ma.is_masked(values))


def is_missing(cell: Any) -> bool:
    """Whether a cell is None, NaN, NaT or pandas' NA."""
    if cell is None or type(cell).__name__ == "NAType":
        return True
    return not isinstance(cell, Sized) and bool(cell != cell)


def describe(cell: object) -> str:
    if is_missing(cell):
        return f"a missing value ({'NaN' if str(cell) == 'nan' else cell})"
    if isinstance(cell, datetime.date | datetime.time | np.datetime64):
        return f"a date or time ({cell})"
    if isinstance(cell, datetime.timedelta | np.timedelta64):
        return f"a duration ({cell})"
    if isinstance(cell, np.generic):
        cell = cell.item()
    if isinstance(cell, str):
        return f"text ({reprlib.repr(cell)})"
    if isinstance(cell, complex):
        return f"a complex number {cell}"
    return f"the value {reprlib.repr(cell)}"


def _holds_numbers(array: Array) -> bool:
    if array.dtype != object:
        return array.size == 0
    return all(map(_is_numeric, set(map(type, array.flat))))


def _is_numeric(cell_type: type) -> bool:
    # NumPy counts its durations as integers.
    return cell_type is not np.timedelta64 and issubclass(
        cell_type, numbers.Real | np.bool_ | decimal.Decimal
    )


def _raggedness(rows: Any) -> str | None:
    def length(row: object) -> str:
        return f"has length {len(row)}" if isinstance(row, Sized) else "is a single value"

    for index, row in enumerate(rows):
        if length(row) != length(rows[0]):
            return f"row {index} {length(row)}, but row 0 {length(rows[0])}"
    return None
