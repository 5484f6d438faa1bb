"""X, y, weights and groups as the engine reads them. It checks their sizes and values."""

from collections.abc import Mapping, Sequence, Set
from itertools import chain
from typing import Any, TypeAlias

import numpy as np

from .._engine.calls import Array
from .._engine.table import DTYPES, Column, Matrix, Table
from ..errors import ValidationError
from .cells import Source, may_be_rounded, read_cells
from .columns import as_numbers, read_series, read_vector
from .frames import Frame, as_frame, is_sparse

# An array, nested lists, a pandas, Polars or Arrow table, records, or a mapping of columns.
TableLike: TypeAlias = Any

_PLAIN_NUMBERS = {float, int, bool}


def read_features(X: TableLike, names: Sequence[str] | None = None) -> Matrix:
    """X as a matrix. Given a model's ``names``, a table's other columns are not converted."""
    if type(X) is np.ndarray and X.ndim == 2 and X.dtype in DTYPES:
        return X
    source = Source("X")
    if frame := as_frame(X, "X", names):
        return _read_frame(frame, source, names)
    if _is_nested(X):
        return _read_rows(X, source)
    array = _as_array(X, "X")
    if array.ndim != 2:
        message = f"X must be 2-D (rows by columns); got {_shape_of(X, array)}"
        if array.size == 0:
            message += ", which is empty"
        elif array.ndim == 1 and isinstance(array[0], Mapping):
            message += ". Pass records as a list"
        elif array.ndim == 1:
            message += ". Use reshape(-1, 1) for one column, or reshape(1, -1) for one row"
        raise ValidationError(message)
    return _read_array(array, source)


def read_columns(values: Any, name: str, labels: bool = False) -> Matrix:
    """A vector as a matrix of one column, or a table as it is."""
    source = Source(name, labels=labels)
    if frame := as_frame(values, name):
        return _read_frame(frame, source, None)
    if _is_nested(values):
        return _read_rows(values, source)
    if vector := _read_vector(values, source):
        return Table(vector[0], [vector[1]])
    array = _as_array(values, name)
    if array.ndim != 2:
        wanted = "one label" if labels else "an entry"
        raise ValidationError(f"{name} must have {wanted} per row; got {_shape_of(values, array)}")
    return _read_array(array, source)


def read_optional(values: Any, name: str) -> Matrix | None:
    return None if values is None else read_columns(values, name)


def read_labels(values: Any, name: str = "y") -> Table:
    labels = read_columns(values, name, labels=True)
    if labels.shape[1] != 1:
        raise ValidationError(f"{name} must have one label per row; got shape {labels.shape}")
    assert isinstance(labels, Table)
    return Table(labels.rows, labels.columns)


def read_classes(classes: Any) -> Table:
    return read_labels(list(classes) if isinstance(classes, Set) else classes, "classes")


def _read_frame(frame: Frame, source: Source, wanted: Sequence[str] | None) -> Table:
    texts, chosen = list(map(str, frame.keys)), list(range(len(frame.keys)))
    # pandas' default columns 0, 1, 2... are positions, unless the model has those names.
    names = None if list(frame.keys) == chosen else texts
    if texts == wanted:
        names = texts
    elif wanted is not None and set(wanted) <= set(texts):
        names, order = texts, {name: at for at, name in enumerate(wanted)}
        chosen = sorted(
            (at for at in chosen if texts[at] in order), key=lambda at: order[texts[at]]
        )
    elif wanted is not None and names is not None:
        # The names are all that the engine needs in order to say what is lacking.
        return Table(frame.rows or 1, [Column()] * len(names), names)
    rows, columns = frame.rows, []
    for at in chosen:
        key = at if names is None else names[at]
        vector = _read_vector(frame.fetch(at), Source(source.name, key, source.labels))
        if vector is None:
            raise ValidationError(
                f"{source.name} must have one value per row in column {key!r}. "
                "For a single record, pass a list that holds it"
            )
        if rows not in (None, vector[0]):
            raise ValidationError(
                f"{source.name} is ragged: column {key!r} has {vector[0]} rows, "
                f"but those before it have {rows}"
            )
        rows = vector[0]
        columns.append(vector[1])
    return Table(rows or 0, columns, names and [names[at] for at in chosen], frame.row_labels)


def _read_vector(values: Any, source: Source) -> tuple[int, Column] | None:
    """Its length and its column; None unless it is 1-D."""
    if type(values) is np.ndarray and values.ndim == 1:
        return len(values), read_vector(values, source)
    if isinstance(values, list | tuple):
        return len(values), read_cells(values, source)
    if column := read_series(values, source):
        return len(values), column
    array = _as_array(values, source.name)
    return (len(array), read_vector(array, source)) if array.ndim == 1 else None


def _read_array(array: Array, source: Source) -> Matrix:
    # As float64, the largest of other 64-bit integers would be rounded.
    exact = array.dtype in DTYPES or array.dtype.kind == "f" or array.dtype.itemsize < 8
    if array.dtype.kind in "fiub" and exact and not source.labels and not np.ma.is_masked(array):
        return as_numbers(np.asarray(array))
    columns = [read_vector(each, source._replace(column=at)) for at, each in enumerate(array.T)]
    return Table(len(array), columns)


def _is_row(value: object) -> bool:
    indexed = hasattr(value, "__len__") and hasattr(value, "__getitem__") and np.iterable(value)
    return indexed and not isinstance(value, str | bytes)


def _is_nested(values: Any) -> bool:
    return isinstance(values, list | tuple) and bool(values) and _is_row(values[0])


def _read_rows(rows: Sequence[Any], source: Source) -> Matrix:
    """NumPy would give all the cells one type, spelling numbers as text or taking them as times."""
    width = len(rows[0])
    for at, row in enumerate(rows):
        if not (type(row) is list or _is_row(row)) or len(row) != width:
            found = f"has length {len(row)}" if _is_row(row) else "is a single value"
            raise ValidationError(
                f"{source.name} is ragged: row {at} {found}, but row 0 has length {width}"
            )
    if not source.labels and _are_plain_numbers(rows):
        array = np.asarray(rows)
        if array.dtype.kind in "ib" or (array.dtype != object and not may_be_rounded(array).any()):
            return as_numbers(array)
    columns = enumerate(zip(*rows, strict=True))
    return Table(len(rows), [read_cells(each, source._replace(column=at)) for at, each in columns])


def _are_plain_numbers(rows: Sequence[Any]) -> bool:
    if set(map(type, rows)) == {np.ndarray}:
        return all(row.ndim == 1 and row.dtype in DTYPES for row in rows)
    return set(map(type, chain.from_iterable(rows))) <= _PLAIN_NUMBERS


def _as_array(values: Any, name: str) -> Array:
    if is_sparse(values):
        raise ValidationError(f"{name} is sparse; pass a dense array, such as {name}.toarray()")
    if isinstance(values, np.ma.MaskedArray):
        return values
    try:
        return np.asarray(values)
    except ValueError as error:
        raise ValidationError(f"{name} is ragged: {error}") from None


def _shape_of(values: object, array: Array) -> str:
    """Words for what the caller passed, when its shape is wrong."""
    if array.ndim:
        return f"shape {array.shape}"
    return "None" if values is None else f"a single {type(values).__name__}"
