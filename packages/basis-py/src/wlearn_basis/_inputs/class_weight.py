"""The ``class_weight`` mapping, in a form that JSON can hold."""

from collections.abc import Mapping
from typing import Any, TypeAlias

from .._engine.values import is_number
from .labels import Label, as_label

ClassWeight: TypeAlias = str | Mapping[Any, float] | list[Any] | None


class WeightPairs(list[list[Any]]):
    """A mapping spelt ``[[label, weight], ...]``, which compares equal to that mapping.

    wlearn writes ``get_params()`` into its files as JSON, where a key can only be text.
    """

    def __eq__(self, other: object) -> bool:
        return weight_mapping(self) == weight_mapping(other)

    def __ne__(self, other: object) -> bool:
        return not self == other


def weight_mapping(value: Any) -> dict[Label, float] | None:
    """A mapping or list of pairs as a plain dict; None for any other value."""
    pairs = list(value.items()) if isinstance(value, Mapping) else value
    if not isinstance(pairs, list):
        return None
    mapping = {}
    for pair in pairs:
        if not isinstance(pair, list | tuple) or len(pair) != 2:
            return None
        label = as_label(pair[0])
        if label is None or label in mapping or not is_number(pair[1]):
            return None
        mapping[label] = float(pair[1])
    return mapping


def json_form(mapping: dict[Label, float]) -> dict[Label, float] | WeightPairs:
    if all(isinstance(label, str) for label in mapping):
        return mapping
    return WeightPairs(map(list, mapping.items()))
