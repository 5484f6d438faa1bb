"""Parameters under either spelling. The engine holds every default, range and rule."""

from collections.abc import Mapping
from typing import Any, TypeAlias

from .._engine.calls import KINDS, check, read_json
from .._engine.values import camel_case
from .._inputs.class_weight import json_form, weight_mapping
from .._model.keywords import keywords_of, plain_value
from .._native import lib
from ._document import document

Params: TypeAlias = dict[str, Any]


def describe_kind(kind: str) -> dict[str, Any]:
    """The engine's parameter table, search space and portfolio for one kind of model."""
    description: dict[str, Any] = read_json(lib.basis_sym_kind_describe, KINDS[kind])
    return description


def select(kind: str, params: Mapping[str, Any]) -> dict[str, str]:
    """The strategy and the backend that these parameters choose."""
    selection: dict[str, str] = read_json(lib.basis_sym_select, KINDS[kind], document(params))
    return selection


def check_params(kind: str, params: Mapping[str, Any]) -> None:
    check(lib.basis_sym_check(KINDS[kind], document(params)))


def lookup(params: Mapping[str, Any], name: str) -> Any:
    """The value under either spelling of a snake_case name, or None."""
    return params.get(camel_case(name), params.get(name))


def without(params: Mapping[str, Any], *names: str) -> Params:
    dropped = set(map(camel_case, names))
    return {name: value for name, value in params.items() if camel_case(name) not in dropped}


def merged(params: Mapping[str, Any], changes: Mapping[str, Any]) -> Params:
    """A copy of each change replaces its parameter under either spelling; None removes it."""
    given = {name: _json_value(name, value) for name, value in changes.items() if value is not None}
    return without(params, *changes) | given


def replaced(params: Mapping[str, Any], name: str, value: object) -> Params:
    """With another value for a parameter that is there, under the caller's spelling."""
    wanted = camel_case(name)
    return {key: value if camel_case(key) == wanted else old for key, old in params.items()}


def given_keywords(arguments: Mapping[str, Any]) -> Params:
    """The keywords that a constructor was given, from its ``locals()``."""
    return {name: value for name, value in keywords_of(arguments).items() if value is not None}


def _json_value(name: str, value: Any) -> Any:
    mapping = weight_mapping(value) if camel_case(name) == "classWeight" else None
    if mapping is not None:
        return json_form(mapping)
    if hasattr(value, "tolist"):  # NumPy's and pandas' arrays and scalars
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _json_value("", item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [_json_value("", item) for item in value]
    return plain_value(value)
