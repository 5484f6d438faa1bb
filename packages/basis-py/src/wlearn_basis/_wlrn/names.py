"""Column names and labels, which a file keeps beside the payload under one manifest key."""

import re
import reprlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from .._engine.handle import BaseHandle
from .._inputs.labels import Label, Table, as_label, label_kind
from ..errors import ValidationError

MANIFEST_KEY = "basis"
_LARGEST_JSON_INTEGER = 2**53 - 1


class Names(NamedTuple):
    features: tuple[str, ...] | None
    labels: Table | None

    def fields(self) -> dict[str, Any]:
        return {
            "featureNames": self.features and list(self.features),
            "labels": self.labels and list(map(write_label, self.labels)),
        }


def manifest_entry(fields: Mapping[str, Any]) -> dict[str, Any]:
    """The top-level manifest keys to add for those of the fields that are not None, if any."""
    kept = {key: value for key, value in fields.items() if value is not None}
    return {MANIFEST_KEY: kept} if kept else {}


def fields_of(manifest: Mapping[str, Any]) -> dict[str, Any]:
    fields = manifest.get(MANIFEST_KEY, {})
    if not isinstance(fields, dict):
        raise ValidationError(
            f"the manifest's {MANIFEST_KEY} must be an object; got {reprlib.repr(fields)}"
        )
    return fields


def read_names(manifest: Mapping[str, Any], handle: BaseHandle) -> Names:
    fields = fields_of(manifest)
    features = labels = None
    if "featureNames" in fields:
        features = _read_features(fields["featureNames"], handle.n_features)
    if "labels" in fields:
        labels = _read_labels(fields["labels"], handle.kind, handle.classes)
    return Names(features, labels)


def write_label(label: Label) -> object:
    if isinstance(label, int) and abs(label) > _LARGEST_JSON_INTEGER:
        return {"integer": str(label)}
    return label


def read_label(value: object) -> Label | None:
    if isinstance(value, dict) and value.keys() == {"integer"}:
        digits = value["integer"]
        # 309 digits hold any whole float64; Python refuses to parse thousands.
        if isinstance(digits, str) and re.fullmatch("-?[1-9][0-9]{0,308}", digits):
            return int(digits)
    return as_label(value)


def is_text_list(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def invalid_field(key: str, value: object, allowed: str) -> ValidationError:
    return ValidationError(
        f"the manifest's {MANIFEST_KEY}.{key} must be {allowed}; got {reprlib.repr(value)}"
    )


def _read_features(names: Any, count: int) -> tuple[str, ...]:
    if not (is_text_list(names) and len(set(names)) == len(names) == count):
        raise invalid_field("featureNames", names, f"{count} distinct strings")
    return tuple(names)


def _read_labels(values: object, kind: str, classes: Sequence[float]) -> Table:
    if not classes:
        raise invalid_field("labels", values, f"absent from a {kind}")
    labels: list[Any] = list(map(read_label, values)) if isinstance(values, list) else []
    if (
        None in labels
        or len(set(map(label_kind, labels))) != 1
        or len(set(labels)) != len(labels)
        or not set(classes) <= set(range(len(labels)))
    ):
        raise invalid_field(
            "labels", values, "distinct labels of one type, with one for each class"
        )
    return tuple(labels)
