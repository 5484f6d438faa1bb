"""A fitted symbolic model, and its file."""

import copy
from collections.abc import Mapping
from typing import Any

from .._model.fit import BaseFit
from .._wlrn.bundle import Bundle, write_bundle
from .._wlrn.names import Names, manifest_entry, read_names
from ._classes import with_coded_weights
from ._handle import Handle
from ._params import Params, without

_ARTIFACT = "model"


class Fit(BaseFit[Handle]):
    def __init__(self, handle: Handle, names: Names, description: dict[str, Any]) -> None:
        super().__init__(handle, names)
        self._description = description

    @classmethod
    def of_search(cls, handle: Handle, params: Mapping[str, Any], names: Names) -> "Fit":
        description = handle.manifest()
        description["params"] = without(params, "n_jobs") | description["params"]
        return cls(handle, names, description)

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> "Fit":
        """The file's own account of the model is kept, so that it is saved again as it was."""
        media_type, payload = bundle.artifact(_ARTIFACT)
        keys = bundle.manifest.keys() & {"typeId", "params", "metadata"}
        stated = {key: bundle.manifest[key] for key in keys}
        handle = Handle.load(stated, media_type, payload)
        # Only now is its depth known to be safe.
        stated = copy.deepcopy(stated)
        names = read_names(bundle.manifest, handle)
        media_type = media_type or handle.manifest()["artifact"]["mediaType"]
        artifact = {"id": _ARTIFACT, "mediaType": media_type}
        return cls(handle, names, {"params": {}, **stated, "artifact": artifact})

    def with_handle(self, handle: Handle) -> "Fit":
        """The same model with other constants."""
        return Fit(handle, self.names, self._description)

    def to_bytes(self) -> bytes:
        extras = manifest_entry(self.names.fields())
        return write_bundle(self._description, self.handle.payload(), extras)

    def given_params(self) -> Params:
        handle = self.handle
        retired = ["engine"] if handle.legacy else []
        params = without(self._description["params"], "n_jobs", *retired)
        return params | {"strategy": handle.strategy, "backend": handle.backend}

    def coded_params(self) -> Params:
        """The parameters of the fit, with its labels as the engine knows them."""
        params = self.given_params()
        return with_coded_weights(params, self.names.labels) if self.has_codes else params

    def labelled(self, formula: dict[str, Any]) -> dict[str, Any]:
        """A formula's JSON, with its class under the caller's label."""
        if "classLabel" not in formula:
            return formula
        return formula | {"classLabel": self.decode([formula["classLabel"]]).tolist()[0]}
