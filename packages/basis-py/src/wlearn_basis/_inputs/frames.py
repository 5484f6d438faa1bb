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


def as_frame(values: Any, name: str) -> Frame | None:
    """None for data of any other form."""
    if isinstance(values, np.ndarray):
        fields = values.dtype.names
        if fields is None or values.ndim != 1:
            return None
        return Frame(fields, len(values), lambda at: values[fields[at]])
    # One of SciPy's sparse formats is a dict.
    if isinstance(values, Mapping) and not is_sparse(values):
        return Frame(list(values), None, list(values.values()).__getitem__)
    if isinstance(values, list | tuple):
        return _of_records(values, name) if values and _is_record(values[0]) else None
    if nw.dependencies.is_pandas_dataframe(values):
        # narwhals refuses repeated names, even among columns that the model ignores.
        return Frame(list(values.columns), len(values), lambda at: values.iloc[:, at], values.index)
    return _of_library(values, name)


def is_sparse(values: object) -> bool:
    return hasattr(type(values), "nnz")


def _is_record(row: object) -> bool:
    # A row of a pandas frame, or of a database query, has keys but is no Mapping.
    return hasattr(type(row), "keys")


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


def _of_library(values: Any, name: str) -> Frame | None:
    arrow = nw.dependencies.get_pyarrow()
    if arrow and isinstance(values, arrow.Table | arrow.RecordBatch):
        # Arrow allows repeated names too.
        return Frame(values.schema.names, len(values), values.column)
    frame = nw.from_native(values, allow_series=True, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        # Collected here, X and y could come back with their rows in different orders.
        remedy = f"collect it first, as with {name}.collect()"
        if frame.implementation.is_dask():
            remedy = f"pass {name}.compute(), or use wlearn_basis.dask"
        raise ValidationError(f"{name} is a lazy table; {remedy}")
    if not isinstance(frame, nw.DataFrame):
        return None
    keys = frame.columns
    return Frame(keys, len(frame), lambda at: frame.get_column(keys[at]).to_native())
