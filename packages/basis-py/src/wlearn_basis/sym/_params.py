"""Parameters under either spelling. The engine holds every default, range and rule."""

import reprlib
from collections.abc import Mapping
from typing import Any, TypeAlias

from .._engine.calls import KINDS, check, read_json
from .._engine.values import camel_case
from .._inputs.labels import spelt
from .._model.keywords import keywords_of
from .._model.params import json_value, params_document
from .._native import lib
from ..errors import ValidationError

Params: TypeAlias = dict[str, Any]


def describe_kind(kind: str) -> dict[str, Any]:
    """The engine's parameter table, search space and portfolio for one kind of model."""
    description: dict[str, Any] = read_json(lib.basis_sym_kind_describe, KINDS[kind])
    return description


def select(kind: str, params: Mapping[str, Any]) -> dict[str, str]:
    """The strategy and the backend that these parameters choose."""
    selection: dict[str, str] = read_json(
        lib.basis_sym_select, KINDS[kind], params_document(params)
    )
    return selection


def check_params(kind: str, params: Mapping[str, Any]) -> None:
    check(lib.basis_sym_check(KINDS[kind], params_document(params)))


def check_storable(params: Mapping[str, Any]) -> None:
    """A file keeps the parameters as they were given, in JSON."""
    for name in ("classes", "class_weight"):
        value = lookup(params, name)
        if isinstance(value, list) and spelt(value) != list(value):
            raise ValidationError(
                f"{name} is {reprlib.repr(value)}, "
                "but a file's parameters hold numbers only up to 2^53 - 1"
            )


def lookup(params: Mapping[str, Any], name: str) -> Any:
    """The value under either spelling of a snake_case name, or None."""
    return params.get(camel_case(name), params.get(name))


def without(params: Mapping[str, Any], *names: str) -> Params:
    dropped = set(map(camel_case, names))
    return {name: value for name, value in params.items() if camel_case(name) not in dropped}


def merged(params: Mapping[str, Any], changes: Mapping[str, Any]) -> Params:
    """A copy of each change replaces its parameter under either spelling; None removes it."""
    given = {name: json_value(name, value) for name, value in changes.items() if value is not None}
    return without(params, *changes) | given


def given_keywords(arguments: Mapping[str, Any]) -> Params:
    """The keywords that a constructor was given, from its ``locals()``."""
    return {name: value for name, value in keywords_of(arguments).items() if value is not None}
