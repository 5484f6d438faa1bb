"""The engine's calling conventions: statuses, JSON replies and array views."""

import json
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._native import ffi, lib
from ..errors import BackendError, CancelledError, ResourceLimitError, ValidationError

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Pointer: TypeAlias = Any
# X, y and the weights: each 2-D, and of one of DTYPES.
Rows: TypeAlias = tuple[Array, Array | None, Array | None]

KINDS: dict[str, int] = {
    "regressor": lib.BASIS_REGRESSOR,
    "classifier": lib.BASIS_CLASSIFIER,
    "transformer": lib.BASIS_TRANSFORMER,
}

# The element types that the engine reads in place.
DTYPES: dict[np.dtype[Any], int] = {
    np.dtype(np.float64): lib.BASIS_FLOAT64,
    np.dtype(np.float32): lib.BASIS_FLOAT32,
    np.dtype(np.int64): lib.BASIS_INT64,
    np.dtype(np.int32): lib.BASIS_INT32,
    np.dtype(np.uint8): lib.BASIS_UINT8,
    np.dtype(np.bool_): lib.BASIS_UINT8,
}


class IllConditionedError(BackendError):
    """A fast stream cannot be solved accurately, and must be repeated as a stable one."""


_ERRORS = {
    lib.BASIS_INVALID: ValidationError,
    lib.BASIS_RESOURCE_LIMIT: ResourceLimitError,
    lib.BASIS_CANCELLED: CancelledError,
    lib.BASIS_ILL_CONDITIONED: IllConditionedError,
}
_MATRIX = ffi.typeof("basis_matrix *")
# Below this size, asking the system how much memory is free costs more than the allocation.
_UNCHECKED_BYTES = 1 << 24


def check(status: int) -> None:
    """Raise the engine's latest message unless the status is success."""
    if status:
        message = ffi.string(lib.basis_last_error()).decode(errors="replace")
        raise _ERRORS.get(status, BackendError)(message)


def read_text(function: Callable[..., int], *arguments: object) -> str:
    """Call a function whose last argument receives text."""
    text = ffi.new("char **")
    check(function(*arguments, text))
    try:
        return str(ffi.string(text[0]), "utf-8")
    finally:
        lib.basis_free(text[0])


def read_json(function: Callable[..., int], *arguments: object) -> Any:
    return json.loads(read_text(function, *arguments))


def read_bytes(function: Callable[..., int], *arguments: object) -> bytes:
    """Call a function whose last arguments receive a payload and its size."""
    payload, size = ffi.new("uint8_t **"), ffi.new("size_t *")
    check(function(*arguments, payload, size))
    try:
        return bytes(ffi.buffer(payload[0], size[0]))
    finally:
        lib.basis_free(payload[0])


def owned(pointer: Pointer, free: Callable[[Pointer], None]) -> Pointer:
    """An object from a constructor that can only fail for want of memory."""
    if not pointer:
        raise ResourceLimitError("out of memory for a set of parameters")
    return ffi.gc(pointer, free)


def view(array: Array | None) -> Pointer:
    """Describe a 2-D array of one of DTYPES in place. The caller keeps the array alive."""
    if array is None:
        return ffi.NULL
    # from_buffer is several times quicker than .ctypes, but only takes contiguous memory.
    if array.flags.c_contiguous:
        data = ffi.from_buffer(array)
    else:
        data = ffi.cast("void *", array.ctypes.data)
    (rows, cols), (row_stride, col_stride) = array.shape, array.strides
    return ffi.new(_MATRIX, (data, DTYPES[array.dtype], rows, cols, row_stride, col_stride))


@contextmanager
def data_view(rows: Rows) -> Iterator[Pointer]:
    # A struct does not keep what it points to alive; this frame does.
    views = tuple(map(view, rows))
    yield ffi.new("basis_data *", views)


def allocate(shape: tuple[int, ...]) -> Floats:
    """An uninitialised array, or ResourceLimitError if filling it would exhaust memory."""
    size = 8 * math.prod(shape)
    if size > _UNCHECKED_BYTES:
        check(lib.basis_check_memory(size))
    return np.empty(shape)
