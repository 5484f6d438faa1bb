"""WLRN bundles of one artifact, whose manifest the engine dictates."""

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

    def stated(self, *keys: str) -> dict[str, Any]:
        """Part of the manifest, for the engine to check. Other keys are dropped."""
        return {key: self.manifest[key] for key in keys if key in self.manifest}

    def _blob(self, entry: dict[str, Any]) -> memoryview:
        return self.blobs[entry["offset"] :][: entry["length"]]


def read_bundle(source: Source) -> Bundle:
    try:
        return Bundle(*validate_bundle(source))
    except RecursionError:
        raise BundleError("the bundle's JSON is nested too deeply") from None


def write_bundle(description: dict[str, Any], payload: bytes) -> bytes:
    """Wrap a payload under the engine's description of it."""
    manifest = dict(description)
    artifact = {**manifest.pop("artifact"), "data": payload}
    bundle: bytes = encode_bundle(manifest, [artifact])
    return bundle
