"""Parameters, manifests and names, handed to the engine as the caller holds them."""

import numbers
import reprlib
from collections.abc import Mapping
from typing import Any

from .._native import ffi, lib
from .calls import Pointer, check, owned
from .values import c_text, is_number


def document(value: object) -> Pointer:
    """A basis_document that holds a JSON-like value."""
    pointer = owned(lib.basis_document_new(), lib.basis_document_free)
    _add(pointer, None, value)
    return pointer


def _add(pointer: Pointer, key: str | None, value: Any) -> None:
    def item(kind: int, text: str | None = None, number: float = 0) -> None:
        check(lib.basis_document_add(pointer, _text(key), kind, _text(text), number))

    if value is None:
        item(lib.BASIS_NULL)
    elif isinstance(value, bool):
        item(lib.BASIS_BOOLEAN, number=value)
    elif isinstance(value, str):
        item(lib.BASIS_TEXT, value)
    elif is_number(value):
        whole = isinstance(value, numbers.Integral)
        item(lib.BASIS_INTEGER if whole else lib.BASIS_REAL, number=float(value))
    elif isinstance(value, list | tuple):
        item(lib.BASIS_LIST)
        for member in value:
            _add(pointer, None, member)
        _end(pointer)
    elif isinstance(value, Mapping):
        item(lib.BASIS_OBJECT)
        for name, member in value.items():
            _add(pointer, str(name), member)
        _end(pointer)
    else:
        item(lib.BASIS_OTHER, reprlib.repr(value))


def _end(pointer: Pointer) -> None:
    check(lib.basis_document_add(pointer, ffi.NULL, lib.BASIS_END, ffi.NULL, 0))


def _text(text: str | None) -> Pointer:
    return ffi.NULL if text is None else c_text(text)
