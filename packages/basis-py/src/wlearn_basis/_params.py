"""Hands parameters to the engine, which holds every default, range and rule."""

import numbers
import re
import reprlib
import sys
from collections.abc import Mapping
from typing import Any

from ._engine import Pointer, check, read_json
from ._native import ffi, lib
from .errors import ResourceLimitError

KINDS: dict[str, int] = {
    "regressor": lib.BASIS_REGRESSOR,
    "classifier": lib.BASIS_CLASSIFIER,
    "transformer": lib.BASIS_TRANSFORMER,
}


class ClassCodeWeights(dict[int, float]):
    """A ``class_weight`` mapping whose labels are already as the engine will see them."""


def describe_kind(kind: str) -> dict[str, Any]:
    """The engine's parameter table, search space and portfolio for one kind of model."""
    description: dict[str, Any] = read_json(lib.basis_kind_describe, KINDS[kind])
    return description


def native_params(kind: str, params: Mapping[str, object]) -> Pointer:
    """A checked basis_params that holds these values."""
    pointer = lib.basis_params_new(KINDS[kind])
    if not pointer:
        raise ResourceLimitError("out of memory for a set of parameters")
    pointer = ffi.gc(pointer, lib.basis_params_free)
    for name, value in params.items():
        if isinstance(value, ClassCodeWeights):
            for code, weight in value.items():
                check(lib.basis_params_set_class_weight(pointer, code, weight))
        else:
            _set(pointer, c_text(name), value)
    check(lib.basis_params_check(pointer))
    return pointer


def is_number(value: object) -> bool:
    """Whether a value is a real number that a C double can take. Booleans are not numbers."""
    if isinstance(value, numbers.Integral):
        return not isinstance(value, bool) and abs(int(value)) <= sys.float_info.max
    return isinstance(value, numbers.Real)


def camel_case(name: str) -> str:
    return re.sub("_(.)", lambda match: match[1].upper(), name)


def _set(pointer: Pointer, name: bytes, value: Any) -> None:
    if value is None:
        check(lib.basis_params_set_null(pointer, name))
    elif isinstance(value, str):
        check(lib.basis_params_set_text(pointer, name, c_text(value)))
    elif not is_number(value):
        check(lib.basis_params_set_other(pointer, name, c_text(reprlib.repr(value))))
    elif isinstance(value, numbers.Integral):
        check(lib.basis_params_set_integer(pointer, name, float(value)))
    else:
        check(lib.basis_params_set_real(pointer, name, float(value)))


def c_text(text: str) -> bytes:
    # C would stop at a NUL, and might accept the part before it.
    return text.replace("\0", r"\0").encode(errors="backslashreplace")
