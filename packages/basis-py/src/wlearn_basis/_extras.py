"""What a file keeps beside the payload, under one manifest key. None of it changes a score."""

import re
import reprlib
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from ._class_weight import weight_mapping
from ._handle import Handle
from ._labels import Label, Table, as_label, label_kind
from ._params import camel_case, describe_kind
from .errors import ValidationError

MANIFEST_KEY = "basis"
_LARGEST_JSON_INTEGER = 2**53 - 1


@dataclass(frozen=True)
class Extras:
    feature_names: tuple[str, ...] | None = None
    labels: Table | None = None
    auto: tuple[str, ...] = ()
    precision: str | None = None
    class_weight: str | dict[Label, float] | None = None

    @classmethod
    def of_fit(
        cls, params: Mapping[str, Any], feature_names: tuple[str, ...] | None, labels: Table | None
    ) -> "Extras":
        class_weight = params.get("class_weight")
        return cls(
            feature_names=feature_names,
            labels=labels,
            auto=tuple(name for name, value in params.items() if value == "auto"),
            precision="float32" if params.get("precision") == "float32" else None,
            class_weight=(
                class_weight if isinstance(class_weight, str) else weight_mapping(class_weight)
            ),
        )

    def params(self) -> dict[str, Any]:
        """The caller's parameters where they differ from those in the payload."""
        params = {"precision": self.precision, "class_weight": self.class_weight}
        return {**_without_nulls(params), **dict.fromkeys(self.auto, "auto")}


def write_extras(extras: Extras, handle: Handle) -> dict[str, Any]:
    """The top-level manifest keys to add, if any."""
    class_weight: object = extras.class_weight
    if isinstance(class_weight, dict):
        class_weight = [[_write_label(label), weight] for label, weight in class_weight.items()]
    fields = _without_nulls(
        {
            "featureNames": extras.feature_names and list(extras.feature_names),
            "labels": extras.labels and list(map(_write_label, extras.labels)),
            "auto": sorted(map(camel_case, extras.auto)) or None,
            "precision": extras.precision,
            "classWeight": class_weight,
            "intervals": handle.intervals,
        }
    )
    return {MANIFEST_KEY: fields} if fields else {}


def read_intervals(manifest: Mapping[str, Any]) -> str | None:
    """The one extra that the engine needs in order to load the payload."""
    fields = _fields(manifest)
    if "intervals" not in fields:
        return None
    text = fields["intervals"]
    if not isinstance(text, str) or not text.isprintable():
        raise _invalid("intervals", text, "a line of text")
    return text


def read_extras(manifest: Mapping[str, Any], handle: Handle) -> Extras:
    """Keys that this version does not know are dropped, as at the top level of a manifest."""
    fields = _fields(manifest)
    found: dict[str, Any] = {}
    if "featureNames" in fields:
        found["feature_names"] = _read_feature_names(fields["featureNames"], handle)
    if "labels" in fields:
        found["labels"] = _read_labels(fields["labels"], handle)
    if "auto" in fields:
        found["auto"] = _read_auto(fields["auto"], handle)
    if "precision" in fields:
        if fields["precision"] != "float32":
            raise _invalid("precision", fields["precision"], '"float32"')
        found["precision"] = "float32"
    if "classWeight" in fields:
        found["class_weight"] = _read_class_weight(fields["classWeight"])
    return Extras(**found)


def _fields(manifest: Mapping[str, Any]) -> dict[str, Any]:
    fields = manifest.get(MANIFEST_KEY, {})
    if not isinstance(fields, dict):
        raise ValidationError(
            f"the manifest's {MANIFEST_KEY} must be an object; got {reprlib.repr(fields)}"
        )
    return fields


def _read_feature_names(names: Any, handle: Handle) -> tuple[str, ...]:
    if not (_is_text_list(names) and len(set(names)) == len(names) == handle.n_features):
        raise _invalid("featureNames", names, f"{handle.n_features} distinct strings")
    return tuple(names)


def _read_labels(values: object, handle: Handle) -> Table:
    if not handle.classes:
        raise _invalid("labels", values, f"absent from a {handle.kind}")
    labels: list[Any] = list(map(_read_label, values)) if isinstance(values, list) else []
    if (
        None in labels
        or len(set(map(label_kind, labels))) != 1
        or len(set(labels)) != len(labels)
        or not 0 <= min(handle.classes) <= max(handle.classes) < len(labels)
    ):
        raise _invalid("labels", values, "distinct labels of one type, with one for each class")
    return tuple(labels)


def _read_auto(names: Any, handle: Handle) -> tuple[str, ...]:
    table = describe_kind(handle.kind)["params"]
    known = {camel_case(param["name"]): param["name"] for param in table if param["auto"]}
    if not (
        _is_text_list(names)
        and known.keys() >= set(names)
        and all(first < second for first, second in pairwise(names))
    ):
        raise _invalid("auto", names, f"a sorted list of names from {', '.join(sorted(known))}")
    return tuple(known[name] for name in names)


def _read_class_weight(value: object) -> str | dict[Label, float]:
    if isinstance(value, str):
        return value
    if isinstance(value, list) and all(isinstance(pair, list) and pair for pair in value):
        mapping = weight_mapping([[_read_label(label), *rest] for label, *rest in value])
        if mapping is not None:
            return mapping
    raise _invalid("classWeight", value, '"balanced" or a list of [label, weight]')


def _write_label(label: Label) -> object:
    if isinstance(label, int) and abs(label) > _LARGEST_JSON_INTEGER:
        return {"integer": str(label)}
    return label


def _read_label(value: object) -> Label | None:
    if isinstance(value, dict) and value.keys() == {"integer"}:
        digits = value["integer"]
        # 309 digits hold any whole float64; Python refuses to parse thousands.
        if isinstance(digits, str) and re.fullmatch("-?[1-9][0-9]{0,308}", digits):
            return int(digits)
    return as_label(value)


def _is_text_list(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _without_nulls(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None}


def _invalid(key: str, value: object, allowed: str) -> ValidationError:
    return ValidationError(
        f"the manifest's {MANIFEST_KEY}.{key} must be {allowed}; got {reprlib.repr(value)}"
    )
