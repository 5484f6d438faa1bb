"""A classifier's labels, and the parameters that mention them, as the engine sees them."""

import reprlib
from collections.abc import Mapping
from typing import Any

from .._engine.calls import Array
from .._inputs.class_weight import coded_weights, weight_mapping
from .._inputs.labels import (
    Label,
    Table,
    as_label,
    code_labels,
    encode_labels,
    known_codes,
    label_kind,
)
from .._wlrn.names import write_label
from ..errors import ValidationError
from ._params import Params, lookup, replaced


def code_classes(y: Any, params: Mapping[str, Any]) -> tuple[Array, Table | None, Params]:
    """The codes of y, their table if they need one, and the parameters in terms of the codes."""
    coded = dict(params)
    if "classes" in params:
        codes, table = code_labels(_storable(_ordered_labels(params["classes"]), "classes"))
        coded["classes"] = codes.tolist()
        target = known_codes(y, coded["classes"], table)
    else:
        target, table = encode_labels(y)
    return target, table, with_coded_weights(coded, table)


def with_coded_weights(params: Params, table: Table | None) -> Params:
    mapping = weight_mapping(lookup(params, "class_weight"))
    if mapping is None:
        return params
    _storable(tuple(mapping), "class_weight")
    return replaced(params, "class_weight", list(coded_weights(mapping, table).items()))


def _ordered_labels(classes: object) -> Table:
    given = classes if isinstance(classes, list) else []
    labels: list[Label] = [label for label in map(as_label, given) if label is not None]
    if len(set(labels)) != len(given) or len(set(map(label_kind, labels))) != 1:
        raise ValidationError(
            f"classes must be a list of distinct labels of one type; got {reprlib.repr(classes)}"
        )
    return tuple(labels)


def _storable(labels: Table, name: str) -> Table:
    for label in labels:
        if write_label(label) != label:
            raise ValidationError(
                f"{name} names {label}, but a file's parameters hold numbers only up to 2^53 - 1"
            )
    return labels
