"""The engine's calling conventions: statuses, JSON replies and results."""

import json
import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._native import ffi, lib
from ..errors import BackendError, CancelledError, ResourceLimitError, ValidationError
from .values import printable, python_text

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Pointer: TypeAlias = Any

KINDS: dict[str, int] = {
    "regressor": lib.BASIS_REGRESSOR,
    "classifier": lib.BASIS_CLASSIFIER,
    "transformer": lib.BASIS_TRANSFORMER,
}


class IllConditionedError(BackendError):
    """A fast stream cannot be solved accurately, and must be repeated as a stable one."""


_ERRORS = {
    lib.BASIS_INVALID: ValidationError,
    lib.BASIS_RESOURCE_LIMIT: ResourceLimitError,
    lib.BASIS_CANCELLED: CancelledError,
    lib.BASIS_ILL_CONDITIONED: IllConditionedError,
}
# Below this size, asking the system how much memory is free costs more than the allocation.
_UNCHECKED_BYTES = 1 << 24


def check(status: int) -> None:
    """Raise the engine's latest message unless the status is success."""
    if status:
        message = printable(ffi.string(lib.basis_last_error()))
        raise _ERRORS.get(status, BackendError)(message)


def read_text(function: Callable[..., int], *arguments: object) -> str:
    """Call a function whose last argument receives text."""
    text = ffi.new("char **")
    check(function(*arguments, text))
    try:
        return python_text(ffi.string(text[0]))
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
        raise ResourceLimitError("the engine is out of memory")
    return ffi.gc(pointer, free)


def allocate(shape: tuple[int, ...], dtype: type = np.float64) -> Array:
    """An uninitialised array, or ResourceLimitError if filling it would exhaust memory."""
    size = np.dtype(dtype).itemsize * math.prod(shape)
    if size > _UNCHECKED_BYTES:
        check(lib.basis_check_memory(size))
    return np.empty(shape, dtype)
