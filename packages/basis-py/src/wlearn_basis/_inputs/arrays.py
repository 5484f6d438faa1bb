"""X, y and weights as the 2-D arrays that the engine reads. It checks sizes and values."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .._engine.calls import DTYPES, Array
from ..errors import ValidationError
from .cells import as_array, as_numbers
from .frames import frame_to_matrix, is_frame, select_columns


def read_features(X: Any, names: Sequence[str] | None = None) -> Array:
    """X as a matrix. A frame's columns are picked by ``names``, when there are any."""
    if type(X) is np.ndarray and X.ndim == 2 and X.dtype in DTYPES:
        return X
    if is_frame(X):
        return frame_to_matrix(X if names is None else select_columns(X, names), "X")
    array = as_array(X, "X")
    if array.ndim != 2:
        message = f"X must be 2-D (rows by columns); got {shape_of(X, array)}"
        if array.size == 0:
            message += ", which is empty"
        elif array.ndim == 1 and array.dtype.kind in "OV":
            message += ". Put records in a DataFrame"
        elif array.ndim == 1:
            message += ". Use reshape(-1, 1) for one column, or reshape(1, -1) for one row"
        raise ValidationError(message)
    return as_numbers(array, "X")


def read_columns(values: Any, name: str) -> Array:
    """A vector as a matrix of one column, or a matrix as it is."""
    if is_frame(values):
        return frame_to_matrix(values, name)
    array = as_array(values, name)
    if array.ndim not in (1, 2):
        raise ValidationError(f"{name} must have an entry per row; got {shape_of(values, array)}")
    array = as_numbers(array, name)
    return array[:, np.newaxis] if array.ndim == 1 else array


def read_weights(sample_weight: Any) -> Array | None:
    return None if sample_weight is None else read_columns(sample_weight, "sample_weight")


def shape_of(values: object, array: Array) -> str:
    """Words for what the caller passed, when its shape is wrong."""
    if array.ndim:
        return f"shape {array.shape}"
    return "None" if values is None else f"a single {type(values).__name__}"
