"""The parameters that say where Polygrad runs. They are no part of a model, or of its files."""

import reprlib
from collections.abc import Mapping
from typing import Any

from ..errors import ValidationError
from ._params import lookup

RUNTIME_PARAMS = ("polygrad", "polygrad_runtime")


def is_runtime(value: object) -> bool:
    return hasattr(value, "Tensor")


def chosen_runtime(params: Mapping[str, Any]) -> Any:
    """A runtime, a mapping of options for a new one, or None."""
    options, runtime = (lookup(params, name) for name in RUNTIME_PARAMS)
    if runtime is None:
        return checked_choice(options)
    if not is_runtime(runtime):
        name = "polygradRuntime" if "polygradRuntime" in params else "polygrad_runtime"
        raise ValidationError(f"{name} must be a Polygrad runtime; got {reprlib.repr(runtime)}")
    if options is not None:
        raise ValidationError("polygrad and polygrad_runtime both choose the runtime; drop one")
    return runtime


def checked_choice(choice: object) -> Any:
    if choice is None or isinstance(choice, Mapping) or is_runtime(choice):
        return choice
    raise ValidationError(
        "polygrad must be a runtime, or options such as {'device': 'CPU'}; "
        f"got {reprlib.repr(choice)}"
    )
