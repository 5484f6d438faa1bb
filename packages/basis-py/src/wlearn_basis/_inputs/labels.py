"""Class labels as Python values, and as the engine's documents spell them."""

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from .._engine.calls import Array
from .._engine.table import BOOLEANS, INTEGERS, Table

Label: TypeAlias = str | bool | int | float

_LARGEST_JSON_INTEGER = 2**53 - 1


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


def spelt(value: Any) -> Any:
    """A label, or lists that hold some, in a form that JSON keeps exactly."""
    if isinstance(value, list | tuple):
        return list(map(spelt, value))
    if isinstance(value, int) and abs(value) > _LARGEST_JSON_INTEGER:
        return {"integer": str(value)}
    return value


def unspelt(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(unspelt, value))
    return int(value["integer"]) if isinstance(value, dict) else value


def label_array(labels: Sequence[Any]) -> Array:
    """An array that loses nothing of any label."""
    labels = list(map(as_label, labels))
    if all(type(label) is bool for label in labels):
        return np.array(labels, np.bool_)
    if all(type(label) is int for label in labels):
        for dtype in (np.int64, np.uint64):
            if all(np.iinfo(dtype).min <= label <= np.iinfo(dtype).max for label in labels):
                return np.array(labels, dtype)
    elif not isinstance(labels[0], str):
        return np.array(labels, np.float64)
    return np.array(labels, object)


def labels_in(table: Table) -> list[Any]:
    """The cells of a table's one column, as Python values."""
    column_type, numbers, codes, texts, _ = table.columns[0]
    cells: list[Any] = [math.nan] * len(table) if numbers is None else numbers.tolist()
    if column_type == BOOLEANS:
        cells = [cell if math.isnan(cell) else bool(cell) for cell in cells]
    if codes is None:
        return cells
    values = list(map(int, texts)) if column_type == INTEGERS else texts
    return [cell if code < 0 else values[code] for code, cell in zip(codes, cells, strict=True)]
