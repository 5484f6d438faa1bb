"""A constructor's keywords: their defaults, and the values that it was given."""

import inspect
from collections.abc import Mapping
from typing import Any

from ..errors import ValidationError

_NO_KEYWORDS = ("self", "params", "others", "__class__")


def keywords_of(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """A constructor's keywords, ``**others`` included, from its ``locals()``."""
    named = {name: value for name, value in arguments.items() if name not in _NO_KEYWORDS}
    return {**named, **arguments.get("others", {})}


def keyword_defaults(cls: type) -> dict[str, Any]:
    """The keyword-only parameters of a class's constructor."""
    parameters = inspect.signature(cls).parameters.values()
    return {each.name: each.default for each in parameters if each.kind is each.KEYWORD_ONLY}


def as_keywords(params: object) -> dict[str, Any]:
    if params is None:
        return {}
    if not isinstance(params, Mapping) or not all(isinstance(name, str) for name in params):
        raise ValidationError(f"parameters must be a mapping from names to values; got {params!r}")
    return dict(params)
