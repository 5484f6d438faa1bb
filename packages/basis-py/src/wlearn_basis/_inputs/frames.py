"""Tables whose columns have names: frames, records, mappings of columns and structured arrays."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import narwhals.stable.v2 as nw
import numpy as np

from ..errors import ValidationError


class Frame(NamedTuple):
    """A column is fetched only if it is needed."""

    keys: Sequence[Any]
    rows: int | None  # None if only its columns can tell
    fetch: Callable[[int], Any]
    row_labels: Any = None


def as_frame(values: Any, name: str, wanted: Sequence[str] | None = None) -> Frame | None:
    """None for data of any other form. ``wanted`` are the columns of a fitted model."""
    if isinstance(values, np.ndarray):
        fields = values.dtype.names
        if fields is None or values.ndim != 1:
            return None
        return Frame(fields, len(values), lambda at: values[fields[at]])
    # One of SciPy's sparse formats is a dict.
    if isinstance(values, Mapping) and not is_sparse(values):
        return Frame(list(values), None, list(values.values()).__getitem__)
    if isinstance(values, list | tuple):
        return _of_rows(values, name, wanted) if values else None
    if nw.dependencies.is_pandas_dataframe(values):
        return _of_pandas(values)
    return _of_library(values, name)


def is_sparse(values: object) -> bool:
    return hasattr(type(values), "nnz")


def _is_record(row: object) -> bool:
    # A row of a pandas frame, or of a database query, has keys but is no Mapping.
    return hasattr(type(row), "keys")


def _of_rows(rows: Sequence[Any], name: str, wanted: Sequence[str] | None) -> Frame | None:
    if isinstance(rows[0], np.void):
        return as_frame(np.array(rows), name)
    # Named tuples cannot spell every name, so they go by position unless they have the model's.
    if wanted and set(wanted) <= set(getattr(type(rows[0]), "_fields", ())):
        rows = [row._asdict() if hasattr(row, "_asdict") else row for row in rows]
    return _of_records(rows, name) if _is_record(rows[0]) else None


def _of_records(rows: Sequence[Any], name: str) -> Frame:
    records = []
    for at, row in enumerate(rows):
        if not _is_record(row):
            raise ValidationError(
                f"{name} has a record at row 0, but a {type(row).__name__} at row {at}"
            )
        records.append(row if type(row) is dict else dict(row))
    keys = list(dict.fromkeys(chain.from_iterable(records)))
    return Frame(keys, len(records), lambda at: [record.get(keys[at]) for record in records])


def _of_pandas(frame: Any) -> Frame:
    # narwhals refuses repeated names, even among columns that the model ignores.
    keys = frame.columns.tolist()
    # Making a Series of each column would take most of the time of predicting one row. The method
    # that skips that is private, so a later pandas may lack it.
    fetch = getattr(frame, "_get_column_array", lambda at: frame.iloc[:, at])
    return Frame(keys, len(frame), fetch, frame.index)


def _of_library(values: Any, name: str) -> Frame | None:
    arrow = nw.dependencies.get_pyarrow()
    if arrow and isinstance(values, arrow.Table | arrow.RecordBatch):
        # Arrow allows repeated names too.
        return Frame(values.schema.names, len(values), values.column)
    # Collected here, a lazy X and y could come back with their rows in different orders.
    if hasattr(type(values), "__dask_graph__") and hasattr(type(values), "columns"):
        raise ValidationError(f"{name} is lazy; pass {name}.compute(), or use wlearn_basis.dask")
    frame = nw.from_native(values, allow_series=True, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        raise ValidationError(f"{name} is lazy; collect it first, as with {name}.collect()")
    if not isinstance(frame, nw.DataFrame):
        return None
    keys = frame.columns
    return Frame(keys, len(frame), lambda at: frame.get_column(keys[at]).to_native())
