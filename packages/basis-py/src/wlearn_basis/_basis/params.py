"""What the engine knows of a basis model's parameters."""

from collections.abc import Mapping
from typing import Any

from .._engine.calls import KINDS, check, read_json
from .._model.params import params_document
from .._native import lib


def describe_kind(kind: str) -> dict[str, Any]:
    """The engine's parameter table, search space and portfolio for one kind of model."""
    description: dict[str, Any] = read_json(lib.basis_kind_describe, KINDS[kind])
    return description


def check_params(kind: str, params: Mapping[str, Any]) -> None:
    check(lib.basis_params_check(KINDS[kind], params_document(params)))
