"""Hands parameters to the engine, which holds every default, range and rule."""

import numbers
import reprlib
from collections.abc import Mapping
from typing import Any

from .._engine.calls import KINDS, Pointer, check, owned, read_json
from .._engine.values import c_text, is_number
from .._inputs.class_weight import coded_weights, weight_mapping
from .._inputs.labels import Table, is_code
from .._native import lib


class _CodeWeights(dict[int, float]):
    """A ``class_weight`` mapping whose labels are already as the engine will see them."""


def describe_kind(kind: str) -> dict[str, Any]:
    """The engine's parameter table, search space and portfolio for one kind of model."""
    description: dict[str, Any] = read_json(lib.basis_kind_describe, KINDS[kind])
    return description


def check_params(kind: str, params: Mapping[str, Any]) -> None:
    """Before there are labels, a mapping's weights are checked under stand-in codes."""
    mapping = weight_mapping(params.get("class_weight"))
    if mapping is not None and kind == "classifier":
        coded = all(map(is_code, mapping))
        weights = coded_weights(mapping, None) if coded else dict(enumerate(mapping.values()))
        params = {**params, "class_weight": _CodeWeights(weights)}
    _native_params(kind, params)


def coded_params(kind: str, params: Mapping[str, Any], table: Table | None) -> Pointer:
    """The engine's parameters for labels that were encoded with this table."""
    mapping = weight_mapping(params.get("class_weight"))
    if mapping is not None:
        params = {**params, "class_weight": _CodeWeights(coded_weights(mapping, table))}
    return _native_params(kind, params)


def _native_params(kind: str, params: Mapping[str, object]) -> Pointer:
    """A checked basis_params that holds these values."""
    pointer = owned(lib.basis_params_new(KINDS[kind]), lib.basis_params_free)
    for name, value in params.items():
        if isinstance(value, _CodeWeights):
            for code, weight in value.items():
                check(lib.basis_params_set_class_weight(pointer, code, weight))
        else:
            _set(pointer, c_text(name), value)
    check(lib.basis_params_check(pointer))
    return pointer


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
