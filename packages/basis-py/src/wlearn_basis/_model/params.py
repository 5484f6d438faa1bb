"""Parameters as JSON values, and as the documents in which the engine reads them."""

import numbers
from collections.abc import Mapping
from typing import Any

from .._engine.calls import Pointer
from .._engine.document import document
from .._engine.values import camel_case
from .._inputs.labels import spelt
from .._inputs.mappings import json_form, number_mapping

_MAPPINGS = ("classWeight", "monotonic")
_WITH_LABELS = (*_MAPPINGS, "classes")


def json_value(name: str, value: Any) -> Any:
    """A copy of a parameter in plain types. Searches draw NumPy scalars, for example."""
    mapping = number_mapping(value) if camel_case(name) in _MAPPINGS else None
    if mapping is not None:
        return json_form(mapping)
    if hasattr(type(value), "tolist"):  # NumPy's and pandas' arrays and scalars
        value = value.tolist()
    if isinstance(value, dict):
        return {key: json_value("", item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [json_value("", item) for item in value]
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        return int(value) if isinstance(value, numbers.Integral) else float(value)
    return value


def params_document(params: Mapping[str, Any]) -> Pointer:
    """The engine holds every default, range and rule."""
    return document({name: _for_engine(name, value) for name, value in params.items()})


def _for_engine(name: str, value: Any) -> Any:
    value = json_value(name, value)
    if camel_case(name) not in _WITH_LABELS:
        return value
    pairs = isinstance(value, dict) and camel_case(name) in _MAPPINGS
    return spelt(list(value.items()) if pairs else value)
