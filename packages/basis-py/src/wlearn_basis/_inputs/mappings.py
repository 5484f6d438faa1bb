"""The mappings ``class_weight`` and ``monotonic``, in a form that JSON can hold."""

from collections.abc import Mapping
from typing import Any, TypeAlias

from .._engine.values import is_number
from .labels import Label, as_label

ClassWeight: TypeAlias = str | Mapping[Any, float] | list[Any] | None


class Pairs(list[list[Any]]):
    """A mapping spelt ``[[key, number], ...]``, which compares equal to that mapping.

    wlearn writes ``get_params()`` into its files as JSON, where a key can only be text.
    """

    def __eq__(self, other: object) -> bool:
        return number_mapping(self) == number_mapping(other)

    def __ne__(self, other: object) -> bool:
        return not self == other


def number_mapping(value: Any) -> dict[Label, float] | None:
    """A mapping or list of pairs as a plain dict; None for any other value."""
    pairs = list(value.items()) if isinstance(value, Mapping) else value
    if not isinstance(pairs, list):
        return None
    mapping = {}
    for pair in pairs:
        if not isinstance(pair, list | tuple) or len(pair) != 2:
            return None
        key, number = as_label(pair[0]), pair[1]
        if key is None or key in mapping or not is_number(number):
            return None
        mapping[key] = float(number)
    return mapping


def json_form(mapping: dict[Label, float]) -> dict[Label, float] | Pairs:
    if all(isinstance(key, str) for key in mapping):
        return mapping
    return Pairs(map(list, mapping.items()))
