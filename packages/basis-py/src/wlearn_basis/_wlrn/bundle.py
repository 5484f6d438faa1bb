"""WLRN bundles of one artifact, whose manifest the engine dictates."""

import reprlib
from typing import Any, NamedTuple, TypeAlias

from wlearn.bundle import encode_bundle, validate_bundle

from ..errors import BundleError, ValidationError
from .files import FilePath

Source: TypeAlias = bytes | bytearray | memoryview | FilePath


class Bundle(NamedTuple):
    """The parts that wlearn hands to a loader, once it has verified the container."""

    manifest: dict[str, Any]
    toc: list[dict[str, Any]]
    blobs: memoryview

    def payload(self) -> memoryview:
        if len(self.toc) != 1:
            raise ValidationError(f"the bundle must have one artifact; it has {len(self.toc)}")
        return self._blob(self.toc[0])

    def artifact(self, name: str) -> tuple[str, memoryview]:
        """The media type, which may be empty, and the bytes of one artifact among any number."""
        for entry in self.toc:
            if entry["id"] == name:
                return entry.get("mediaType") or "", self._blob(entry)
        raise ValidationError(f"the bundle has no artifact {name!r}")

    def check_against(self, description: dict[str, Any]) -> None:
        """No hash covers the manifest, so compare it with what the engine read in the payload."""
        artifact = {key: self.toc[0].get(key) for key in description["artifact"]}
        stated = {**self.manifest, "artifact": artifact}
        for key, expected in description.items():
            _check_value(key, stated.get(key), expected)

    def _blob(self, entry: dict[str, Any]) -> memoryview:
        return self.blobs[entry["offset"] :][: entry["length"]]


def read_bundle(source: Source) -> Bundle:
    try:
        return Bundle(*validate_bundle(source))
    except RecursionError:
        raise BundleError("the bundle's JSON is nested too deeply") from None


def write_bundle(description: dict[str, Any], payload: bytes, extras: dict[str, Any]) -> bytes:
    """Wrap a payload under the engine's description of it, with extra top-level keys."""
    manifest = {**description, **extras}
    artifact = {**manifest.pop("artifact"), "data": payload}
    bundle: bytes = encode_bundle(manifest, [artifact])
    return bundle


def _check_value(path: str, stated: object, expected: object) -> None:
    if isinstance(expected, dict) and isinstance(stated, dict):
        for key in sorted(stated.keys() ^ expected.keys()):
            fault = "lacks" if key in expected else "must not have"
            raise ValidationError(f"the manifest {fault} {path}.{key}")
        for key, value in expected.items():
            _check_value(f"{path}.{key}", stated[key], value)
    elif not _same(stated, expected):
        raise ValidationError(
            f"the manifest has {path} = {reprlib.repr(stated)}, "
            f"but the payload has {reprlib.repr(expected)}"
        )


def _same(stated: object, expected: object) -> bool:
    if isinstance(expected, list) and isinstance(stated, list):
        return len(stated) == len(expected) and all(map(_same, stated, expected))
    # JavaScript spells a whole real as an integer. Nothing else may change its type.
    types = (int, float) if type(expected) is float else (type(expected),)
    return type(stated) in types and stated == expected
