"""All that a fitted symbolic model knows, in one object that never changes."""

import copy
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from wlearn.bundle import validate_bundle

from .._bundle import Bundle, write_bundle
from .._engine import Array
from .._inputs import read_columns
from .._labels import as_label, is_code, known_codes, recode_labels, table_array
from .._names import Names, manifest_entry, read_names
from ._classes import with_coded_weights
from ._handle import Handle
from ._params import Params, without

_ARTIFACT = "model"


class Fit:
    def __init__(self, handle: Handle, description: dict[str, Any], names: Names) -> None:
        self.handle = handle
        self.names = names
        self._description = description
        # The published package also writes labels such as 0.5, which are no codes of ours.
        self._coded = all(is_code(as_label(label)) for label in handle.classes)
        self.codes: Array = np.array(handle.classes, np.int32 if self._coded else np.float64)
        self._labels = None if names.labels is None else table_array(names.labels)

    @classmethod
    def of_search(cls, handle: Handle, params: Mapping[str, Any], names: Names) -> "Fit":
        description = handle.manifest()
        description["params"] = without(params, "n_jobs") | description["params"]
        return cls(handle, description, names)

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> "Fit":
        """The file's own account of the model is kept, so that it is saved again as it was."""
        media_type, payload = bundle.artifact(_ARTIFACT)
        keys = bundle.manifest.keys() & {"typeId", "params", "metadata"}
        stated = {key: copy.deepcopy(bundle.manifest[key]) for key in keys}
        handle = Handle.load(stated, media_type, payload)
        names = read_names(bundle.manifest, handle.kind, handle.n_features, handle.classes)
        artifact = {"id": _ARTIFACT, "mediaType": media_type}
        return cls(handle, {"params": {}, **stated, "artifact": artifact}, names)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Fit":
        return cls.from_bundle(Bundle(*validate_bundle(data)))

    def with_handle(self, handle: Handle) -> "Fit":
        """The same model with other constants."""
        return Fit(handle, self._description, self.names)

    def to_bytes(self) -> bytes:
        extras = manifest_entry(self.names.fields())
        return write_bundle(self._description, self.handle.payload(), extras)

    def given_params(self) -> Params:
        """The parameters as the caller of ``fit`` had them, apart from n_jobs."""
        handle = self.handle
        retired = ["engine"] if handle.legacy else []
        params = without(self._description["params"], "n_jobs", *retired)
        return params | {"strategy": handle.strategy, "backend": handle.backend}

    def read_target(self, y: Any) -> Array:
        """The y of a score, as the engine reads it."""
        if self.handle.classes and self._coded:
            return recode_labels(y, self.codes.tolist(), self.names.labels)
        return read_columns(y, "y")

    def read_training(self, y: Any) -> tuple[Array, Params]:
        """A y whose labels are all known, and the fit's parameters, as the engine reads them."""
        params, table = self.given_params(), self.names.labels
        if not (self.handle.classes and self._coded):
            return read_columns(y, "y"), params
        return known_codes(y, self.codes.tolist(), table), with_coded_weights(params, table)

    def decode(self, codes: ArrayLike) -> Array:
        """The labels that the engine's numbers stand for."""
        array = np.array(codes, self.codes.dtype)
        return array if self._labels is None else self._labels[array]

    def labelled(self, formula: dict[str, Any]) -> dict[str, Any]:
        """A formula's JSON, with its class under the caller's label."""
        if "classLabel" not in formula:
            return formula
        return formula | {"classLabel": self.decode([formula["classLabel"]]).tolist()[0]}

    def __reduce__(self) -> tuple[Callable[[bytes], "Fit"], tuple[bytes]]:
        return Fit.from_bytes, (self.to_bytes(),)
