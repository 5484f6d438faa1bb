"""pandas and Polars DataFrames, read through the interface that they share."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from .._engine.calls import DTYPES, Array, allocate
from ..errors import ValidationError
from .cells import all_finite, as_numbers, require_finite

_NAMES_SHOWN = 10


def is_frame(values: object) -> bool:
    # Looking on the type keeps a Series with an entry called "columns" from counting.
    return hasattr(type(values), "columns") and hasattr(type(values), "dtypes")


def column_names(values: Any) -> tuple[str, ...] | None:
    """A frame's column names as text; None for other data, and for pandas' default 0, 1, 2..."""
    if not is_frame(values) or list(values.columns) == list(range(len(values.columns))):
        return None
    return tuple(map(str, values.columns))


def select_columns(frame: Any, wanted: Sequence[str]) -> Any:
    """The frame's columns of these names, in this order. Unnamed columns go by position."""
    keys = {str(key): key for key in frame.columns}
    if list(keys) == list(wanted):
        return frame
    missing = [name for name in wanted if name not in keys]
    if not missing:
        return frame[[keys[name] for name in wanted]]
    if column_names(frame) is None:
        return frame
    raise ValidationError(
        f"X lacks columns that the model was fitted on: {_listed(missing)}; "
        f"it has {_listed(list(keys))}"
    )


def frame_to_matrix(frame: Any, name: str) -> Array:
    repeated = [key for key, count in Counter(map(str, frame.columns)).items() if count > 1]
    if repeated:
        raise ValidationError(f"{name} has repeated column names: {_listed(repeated)}")

    # Columns of one type are usually one block of memory already.
    if len(set(frame.dtypes)) == 1:
        block = np.asarray(frame)
        if block.shape == frame.shape and block.dtype in DTYPES and all_finite(block):
            return block

    matrix = allocate((len(frame.columns), len(frame))).T
    for index, key in enumerate(frame.columns):
        locate = partial(_position, frame, key)
        column = np.asarray(frame[key])
        if column.ndim != 1:
            raise ValidationError(f"{name} has several values per row in column {key!r}")
        column = as_numbers(column, name, locate)
        # The engine would catch these too, but it knows no names.
        require_finite(column, name, locate)
        matrix[:, index] = column
    return matrix


def _position(frame: Any, key: object, row: int) -> str:
    label = str(frame.index[row] if hasattr(frame, "index") else row)
    index = "" if label == str(row) else f" (index {label})"
    return f"row {row}{index}, column {key!r}"


def _listed(names: Sequence[str]) -> str:
    hidden = len(names) - _NAMES_SHOWN
    return ", ".join(map(repr, names[:_NAMES_SHOWN])) + (f" and {hidden} more" * (hidden > 0))
