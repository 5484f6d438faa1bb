"""Class labels as callers hold them, and the int32 codes that the engine sees.

Whole numbers within int32 are their own codes. Any other labels are listed in a sorted table,
and their codes are positions in it.
"""

import math
from collections.abc import Collection, Sequence, Set
from itertools import repeat
from typing import Any, TypeAlias

import numpy as np

from .._engine.calls import DTYPES, Array
from ..errors import ValidationError
from .arrays import shape_of
from .cells import as_array, as_numbers, describe, is_missing

Label: TypeAlias = str | bool | int | float
Table: TypeAlias = tuple[Label, ...]

_INT32 = np.iinfo(np.int32)
# Types that the engine reads, which spell any code from 0 up with the same bits.
_SAME_BITS = {
    np.dtype(np.int8): np.uint8,
    np.dtype(np.uint32): np.int32,
    np.dtype(np.uint64): np.int64,
}


def encode_labels(y: Any) -> tuple[Array, Table | None]:
    """A column of codes, and their table unless the labels are their own codes."""
    vector = _as_vector(y)
    if not _is_categorical(y) and _within_int32(vector):
        return _own_codes(vector), None
    if vector.dtype == bool and vector.any() and not vector.all():
        return vector[:, np.newaxis], (False, True)
    distinct, positions = _factorize_labels(vector, _is_categorical(y))
    codes, table = code_labels(distinct)
    return codes[positions, np.newaxis], table


def distinct_labels(y: Any) -> tuple[Table, Array]:
    """The sorted labels of y, and each row's position among them."""
    return _factorize_labels(_as_vector(y), _is_categorical(y))


def listed_labels(classes: Any) -> Table:
    """The sorted labels in a ``classes`` argument."""
    vector = _as_vector(list(classes) if isinstance(classes, Set) else classes, "classes")
    if not len(vector):
        raise ValidationError("classes is empty; it must list every label")
    return _factorize_labels(vector, _is_categorical(classes), "classes")[0]


def code_labels(distinct: Table) -> tuple[Array, Table | None]:
    """The codes of these sorted labels, and the table that they need, if any."""
    if all(map(is_code, distinct)):
        return np.array(distinct, np.int32), None
    return np.arange(len(distinct), dtype=np.int32), distinct


def known_codes(y: Any, classes: Collection[int], table: Table | None) -> Array:
    """A column of codes for labels that must be known already."""
    vector = _as_vector(y)
    if _are_codes(vector, table):
        return _own_codes(vector)
    known: Collection[Label] = classes if table is None else table
    codes = {label: int(label) if table is None else code for code, label in enumerate(known)}
    given, positions = _factorize(vector)
    unknown = np.array([label not in codes for label in given])
    if unknown.any():
        row = int(unknown[positions].argmax())
        raise ValidationError(
            f"y has the label {given[positions[row]]!r} at row {row}, "
            "which is not among the classes"
        )
    return np.array([codes[label] for label in given], np.int32)[positions, np.newaxis]


def recode_labels(y: Any, classes: Sequence[int], table: Table | None) -> Array:
    """A column of a fitted model's codes, in which an unknown label matches no class."""
    vector = _as_vector(y)
    if vector.dtype.kind != "f" and _are_codes(vector, table):
        return _own_codes(vector)
    codes = {code if table is None else table[code]: code for code in classes}
    given, positions = _factorize(vector)
    example = next(iter(codes))
    if given and isinstance(given[0], str) != isinstance(example, str):
        raise ValidationError(
            f"y has labels such as {given[0]!r}, but the model has labels such as {example!r}"
        )
    if not any(isinstance(label, float) for label in codes):
        _refuse_fractions(given, positions)
    unknown = min(set(range(len(classes) + 1)).difference(classes))
    return np.array([codes.get(label, unknown) for label in given], np.int32)[positions, np.newaxis]


def table_array(table: Table) -> Array:
    """The table as an array that loses nothing of any label."""
    if all(type(label) is bool for label in table):
        return np.array(table, np.bool_)
    if all(type(label) is int for label in table):
        for dtype in (np.int64, np.uint64):
            if all(np.iinfo(dtype).min <= int(label) <= np.iinfo(dtype).max for label in table):
                return np.array(table, dtype)
    elif not isinstance(table[0], str):
        return np.array(table, np.float64)
    return np.array(table, object)


def as_label(cell: object) -> Label | None:
    """A value as a plain label, with whole numbers as int; None if it cannot be one."""
    if isinstance(cell, str):
        return str.__str__(cell)
    if isinstance(cell, bool | np.bool_):
        return bool(cell)
    if isinstance(cell, int | np.integer) and not isinstance(cell, np.timedelta64):
        return int(cell)
    if isinstance(cell, float | np.floating) and math.isfinite(cell):
        return int(cell) if float(cell).is_integer() else float(cell)
    return None


def is_code(label: object) -> bool:
    return type(label) is int and _INT32.min <= label <= _INT32.max


def label_kind(label: Label) -> str:
    if isinstance(label, str):
        return "text"
    return "boolean" if isinstance(label, bool) else "number"


def _is_categorical(y: Any) -> bool:
    return str(getattr(y, "dtype", "")) == "category"


def _as_vector(y: Any, name: str = "y") -> Array:
    array = as_array(y, name)
    if array.dtype.kind == "f" and isinstance(y, Sequence):
        # NumPy rounds a list of integers to floats if some need uint64.
        array = np.asarray(y, dtype=object)
    if array.ndim == 2 and array.shape[1] == 1:
        return array[:, 0]
    if array.ndim != 1:
        raise ValidationError(f"{name} must have one label per row; got {shape_of(y, array)}")
    return array


def _within_int32(vector: Array) -> bool:
    # The engine refuses fractions itself, so the usual labels need no copy and no sort.
    if vector.dtype.kind not in "fiu":
        return False
    return (
        vector.size == 0 or _INT32.min <= float(vector.min()) <= float(vector.max()) <= _INT32.max
    )


def _are_codes(vector: Array, table: Table | None) -> bool:
    if table is None:
        return _within_int32(vector)
    return vector.dtype == bool and table == (False, True)


def _own_codes(vector: Array) -> Array:
    """A column of numbers within int32, in place wherever the engine can read their bits."""
    if vector.dtype in _SAME_BITS and vector.min(initial=0) >= 0:
        vector = vector.view(_SAME_BITS[vector.dtype])
    elif vector.dtype.kind in "iu" and vector.dtype not in DTYPES:
        vector = vector.astype(np.int32)
    return as_numbers(vector, "y")[:, np.newaxis]


def _factorize_labels(vector: Array, categorical: bool, name: str = "y") -> tuple[Table, Array]:
    table, positions = _factorize(vector, name)
    if not categorical:
        _refuse_fractions(table, positions, name)
    return table, positions


def _factorize(vector: Array, name: str = "y") -> tuple[Table, Array]:
    """The sorted distinct labels, and each row's position among them."""
    if vector.dtype == object:
        labels = vector.tolist()
        # A column of plain text, the usual case, needs no look at each row.
        if set(map(type, labels)) != {str}:
            labels = [_checked_label(cell, row, name) for row, cell in enumerate(labels)]
            _refuse_mixture(labels, name)
        table = sorted(set(labels))
        position = {label: index for index, label in enumerate(table)}
        return tuple(table), np.array([position[label] for label in labels], np.int32)
    distinct, rows, positions = np.unique(vector, return_index=True, return_inverse=True)
    return tuple(map(_checked_label, distinct, rows, repeat(name))), positions


def _checked_label(cell: object, row: int, name: str) -> Label:
    label = as_label(cell)
    if label is None:
        remedy = "every row needs a label"
        if not is_missing(cell):
            remedy = "labels must be text, booleans or whole numbers"
        raise ValidationError(f"{name} has {describe(cell)} at row {row}; {remedy}")
    return label


def _refuse_mixture(labels: Sequence[Label], name: str) -> None:
    for row, label in enumerate(labels):
        if label_kind(label) != label_kind(labels[0]):
            raise ValidationError(
                f"{name} mixes types of label: {labels[0]!r} at row 0 and {label!r} at row {row}"
            )


def _refuse_fractions(table: Table, positions: Array, name: str = "y") -> None:
    fractional = np.array([isinstance(label, float) for label in table])
    if fractional.any():
        row = int(fractional[positions].argmax())
        raise ValidationError(
            f"{name} has the continuous value {table[positions[row]]} at row {row}; "
            "labels must be text, booleans or whole numbers"
        )
