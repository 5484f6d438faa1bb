"""A constructor's keywords: their declaration, their defaults, and the values that it was given."""

import inspect
from collections.abc import Mapping
from dataclasses import Field
from inspect import Parameter
from typing import TYPE_CHECKING, Any

from ..errors import ValidationError

_NO_KEYWORDS = ("self", "params", "others", "__class__")


def _with_keywords(cls: Any) -> Any:
    """Make a constructor from the annotated attributes of a class and of its bases.

    ``field(init=False)`` withdraws a base's keyword. The constructor passes every keyword to the
    method ``_construct``. It accepts undeclared ones only if the class sets ``_takes_others``.
    """
    cls._declared = {}
    for name, annotation in inspect.get_annotations(cls).items():
        if not name.startswith("_"):
            default = vars(cls)[name]
            keyword = Parameter(
                name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation
            )
            cls._declared[name] = keyword
            delattr(cls, name)
    declared: dict[str, Parameter] = {}
    for base in reversed(cls.__mro__):
        declared |= vars(base).get("_declared", {})
    keywords = [each for each in declared.values() if not isinstance(each.default, Field)]
    defaults = cls._defaults = {each.name: each.default for each in keywords}
    others = [Parameter("others", Parameter.VAR_KEYWORD)] if cls._takes_others else []
    parameters = [Parameter("self", Parameter.POSITIONAL_OR_KEYWORD), *keywords, *others]
    signature = inspect.Signature(parameters, return_annotation=None)

    def __init__(self: Any, **given: Any) -> None:
        signature.bind(self, **given)
        self._construct(defaults | given)

    vars(__init__)["__signature__"] = signature
    __init__.__qualname__ = f"{cls.__qualname__}.__init__"
    cls.__init__ = __init__
    return cls


# Editors and type checkers are told that a model is a dataclass, so they know its constructor. It
# must not really be one: Dask and others rebuild a dataclass from its fields, and lose the fit.
if TYPE_CHECKING:
    from dataclasses import field
    from typing import TypeVar

    from typing_extensions import dataclass_transform

    ModelT = TypeVar("ModelT")

    @dataclass_transform(eq_default=False, kw_only_default=True, field_specifiers=(field,))
    def with_keywords(cls: type[ModelT]) -> type[ModelT]: ...

else:
    with_keywords = _with_keywords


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
