"""Data in the two forms that the engine reads: one block of numbers, or typed columns."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .._native import ffi, lib
from ..errors import ValidationError
from .calls import Array, Pointer
from .values import c_text

NUMBERS: int = lib.BASIS_NUMBERS
BOOLEANS: int = lib.BASIS_BOOLEANS
TIMES: int = lib.BASIS_TIMES
CATEGORIES: int = lib.BASIS_CATEGORIES
INTEGERS: int = lib.BASIS_INTEGERS
ORDERED: int = lib.BASIS_ORDERED
DURATIONS: int = lib.BASIS_DURATIONS
LOCAL_TIMES: int = lib.BASIS_LOCAL_TIMES

# The element types that the engine reads in place.
DTYPES: dict[np.dtype[Any], int] = {
    np.dtype(np.float64): lib.BASIS_FLOAT64,
    np.dtype(np.float32): lib.BASIS_FLOAT32,
    np.dtype(np.int64): lib.BASIS_INT64,
    np.dtype(np.int32): lib.BASIS_INT32,
    np.dtype(np.uint8): lib.BASIS_UINT8,
    np.dtype(np.bool_): lib.BASIS_UINT8,
}

# The number of a row in a message of the engine, and whether its label follows.
_PLACE = re.compile(r"(?<= at row )\d+\b( \(index )?")
_MATRIX = ffi.typeof("basis_matrix *")


class Column(NamedTuple):
    """A cell is ``texts[code]`` unless its code is negative; then it is its number, if any.

    In a column of INTEGERS, the texts are the exact digits of the numbers beside them. In an
    ORDERED one, they are the whole scale.
    """

    type: int = NUMBERS
    numbers: Array | None = None  # of one of DTYPES
    codes: Array | None = None  # contiguous int32
    texts: Sequence[str] = ()
    zone: Array | None = None  # contiguous float64, as basis_column has it


@dataclass(frozen=True)
class Table:
    rows: int
    columns: Sequence[Column]
    names: Sequence[str] | None = None
    index: Any = None  # pandas' row labels, for messages

    def __len__(self) -> int:
        return self.rows

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, len(self.columns)


# An array is 2-D, and of one of DTYPES.
Matrix: TypeAlias = Array | Table


class Data(NamedTuple):
    x: Matrix
    y: Matrix | None = None
    weights: Matrix | None = None
    groups: Matrix | None = None


def block_view(array: Array) -> Pointer:
    """Describe an array in place. The caller keeps it alive."""
    (rows, cols), (row_stride, col_stride) = array.shape, array.strides
    return ffi.new(
        _MATRIX, (_address(array), DTYPES[array.dtype], rows, cols, row_stride, col_stride)
    )


@contextmanager
def view(matrix: Matrix | None) -> Iterator[Pointer]:
    """A basis_matrix. A struct does not keep what it points to alive; this frame does."""
    if matrix is None:
        yield ffi.NULL
    elif not isinstance(matrix, Table):
        yield block_view(matrix)
    else:
        names: Sequence[str | None] = matrix.names or [None] * len(matrix.columns)
        fields = list(map(_fields, names, matrix.columns))
        columns = ffi.new("basis_column[]", fields)
        try:
            yield ffi.new(_MATRIX, {"rows": matrix.rows, "cols": len(fields), "columns": columns})
        except ValidationError as error:
            raise _with_index(error, matrix.index) from None


@contextmanager
def data_view(data: Data) -> Iterator[Pointer]:
    with view(data.x) as x, view(data.y) as y, view(data.weights) as w, view(data.groups) as groups:
        yield ffi.new("basis_data *", (x, y, w, groups))


def _address(array: Array) -> Pointer:
    # from_buffer is several times quicker than .ctypes, but only takes contiguous memory.
    if array.flags.c_contiguous:
        return ffi.from_buffer(array)
    return ffi.cast("void *", array.ctypes.data)


def _fields(name: str | None, column: Column) -> dict[str, Any]:
    fields: dict[str, Any] = {"type": column.type}
    if name is not None:
        fields["name"] = ffi.new("char[]", c_text(name))
    if column.numbers is not None:
        fields["data"] = _address(column.numbers)
        fields["dtype"] = DTYPES[column.numbers.dtype]
        fields["stride"] = column.numbers.strides[0]
    if column.codes is not None:
        fields["codes"] = ffi.from_buffer("int32_t[]", column.codes)
        fields["texts"] = ffi.new("char[]", _joined(column.texts))
        fields["text_count"] = len(column.texts)
    if column.zone is not None:
        fields["zone"] = ffi.from_buffer("double[]", column.zone)
        fields["zone_changes"] = len(column.zone) // 2
    return fields


def _joined(texts: Sequence[str]) -> bytes:
    """Encoding a million texts at once is much quicker, and right unless one has a NUL itself."""
    whole = "\0".join(texts)
    if whole.isascii() and whole.count("\0") < len(texts):
        return whole.encode()
    return b"\0".join(map(c_text, texts))


def _with_index(error: ValidationError, index: Any) -> ValidationError:
    """The engine counts rows from 0, but a user of pandas finds them by their labels."""

    def labelled(match: re.Match[str]) -> str:
        # With both X and y as frames, the error passes through here twice.
        if match[1]:
            return match[0]
        row = int(match[0])
        label = str(index[row]) if row < len(index) else match[0]
        return match[0] if label == match[0] else f"{row} (index {label})"

    return error if index is None else ValidationError(_PLACE.sub(labelled, str(error), count=1))
