"""The settings that a file keeps beside the payload and the names. None changes a score."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from .._engine.values import camel_case
from .._inputs.class_weight import weight_mapping
from .._inputs.labels import Label
from .._wlrn.names import (
    Names,
    fields_of,
    invalid_field,
    is_text_list,
    manifest_entry,
    read_label,
    write_label,
)
from .handle import Handle
from .params import describe_kind


@dataclass(frozen=True)
class Extras:
    auto: tuple[str, ...] = ()
    precision: str | None = None
    class_weight: str | dict[Label, float] | None = None

    @classmethod
    def of_fit(cls, params: Mapping[str, Any]) -> "Extras":
        class_weight = params.get("class_weight")
        return cls(
            auto=tuple(name for name, value in params.items() if value == "auto"),
            precision="float32" if params.get("precision") == "float32" else None,
            class_weight=(
                class_weight if isinstance(class_weight, str) else weight_mapping(class_weight)
            ),
        )

    def params(self) -> dict[str, Any]:
        """The caller's parameters where they differ from those in the payload."""
        params = {"precision": self.precision, "class_weight": self.class_weight}
        given = {name: value for name, value in params.items() if value is not None}
        return given | dict.fromkeys(self.auto, "auto")


def write_extras(extras: Extras, names: Names, handle: Handle) -> dict[str, Any]:
    """The top-level manifest keys to add, if any."""
    class_weight: object = extras.class_weight
    if isinstance(class_weight, dict):
        class_weight = [[write_label(label), weight] for label, weight in class_weight.items()]
    return manifest_entry(
        {
            **names.fields(),
            "auto": sorted(map(camel_case, extras.auto)) or None,
            "precision": extras.precision,
            "classWeight": class_weight,
            "intervals": handle.intervals,
        }
    )


def read_intervals(manifest: Mapping[str, Any]) -> str | None:
    """The one extra that the engine needs in order to load the payload."""
    fields = fields_of(manifest)
    if "intervals" not in fields:
        return None
    text = fields["intervals"]
    if not isinstance(text, str) or not text.isprintable():
        raise invalid_field("intervals", text, "a line of text")
    return text


def read_extras(manifest: Mapping[str, Any], handle: Handle) -> Extras:
    """Keys that this version does not know are dropped, as at the top level of a manifest."""
    fields = fields_of(manifest)
    found: dict[str, Any] = {}
    if "auto" in fields:
        found["auto"] = _read_auto(fields["auto"], handle)
    if "precision" in fields:
        if fields["precision"] != "float32":
            raise invalid_field("precision", fields["precision"], '"float32"')
        found["precision"] = "float32"
    if "classWeight" in fields:
        found["class_weight"] = _read_class_weight(fields["classWeight"])
    return Extras(**found)


def _read_auto(names: Any, handle: Handle) -> tuple[str, ...]:
    table = describe_kind(handle.kind)["params"]
    known = {camel_case(param["name"]): param["name"] for param in table if param["auto"]}
    if not (
        is_text_list(names)
        and known.keys() >= set(names)
        and all(first < second for first, second in pairwise(names))
    ):
        raise invalid_field(
            "auto", names, f"a sorted list of names from {', '.join(sorted(known))}"
        )
    return tuple(known[name] for name in names)


def _read_class_weight(value: object) -> str | dict[Label, float]:
    if isinstance(value, str):
        return value
    if isinstance(value, list) and all(isinstance(pair, list) and pair for pair in value):
        mapping = weight_mapping([[read_label(label), *rest] for label, *rest in value])
        if mapping is not None:
            return mapping
    raise invalid_field("classWeight", value, '"balanced" or a list of [label, weight]')
