"""A fitted symbolic model, and its file."""

import copy
from collections.abc import Mapping
from typing import Any

from .._model.fit import BaseFit
from .._wlrn.bundle import Bundle, write_bundle
from ..errors import ValidationError
from ._handle import Handle
from ._params import Params, without

_ARTIFACT = "model"


class Fit(BaseFit[Handle]):
    def __init__(self, handle: Handle, description: dict[str, Any]) -> None:
        super().__init__(handle)
        self._description = description

    @classmethod
    def of_search(cls, handle: Handle, params: Mapping[str, Any]) -> "Fit":
        description = handle.manifest()
        description["params"] = without(params, "n_jobs") | description["params"]
        return cls(handle, description)

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> "Fit":
        """The file's own account of the model is kept, so that it is saved again as it was."""
        media_type, payload = bundle.artifact(_ARTIFACT)
        stated = bundle.stated("typeId", "params", "metadata", "basis")
        handle = Handle.load(stated, media_type, payload)
        # Only now is its depth known to be safe.
        stated = copy.deepcopy(stated)
        own = handle.manifest()
        artifact = {"id": _ARTIFACT, "mediaType": media_type or own["artifact"]["mediaType"]}
        # The engine has dropped whatever it does not know under "basis".
        names = {"basis": own["basis"]} if "basis" in own else {}
        stated.pop("basis", None)
        return cls(handle, {"params": {}, **stated, **names, "artifact": artifact})

    def with_handle(self, handle: Handle) -> "Fit":
        """The same model with other formulas, and so with other standard errors."""
        metadata = self._description.get("metadata", {}) | handle.manifest()["metadata"]
        return Fit(handle, self._description | {"metadata": metadata})

    def summary(self) -> str:
        """The formulas, as comments to follow a repr."""
        handle = self.handle
        try:
            texts = [handle.formula_text(index) for index in range(handle.n_outputs)]
        except ValidationError:  # too long to show
            return ""
        return "".join(f"\n# {text}" for text in texts)

    def to_bytes(self) -> bytes:
        return write_bundle(self._description, self.handle.payload())

    def given_params(self) -> Params:
        handle = self.handle
        retired = ["engine"] if handle.legacy else []
        params = without(self._description["params"], "n_jobs", *retired)
        return params | {"strategy": handle.strategy, "backend": handle.backend}

    def labelled(self, formula: dict[str, Any]) -> dict[str, Any]:
        """A formula's JSON, with its class under the caller's label."""
        if "classLabel" not in formula:
            return formula
        return formula | {"classLabel": self.decode([formula["classLabel"]]).tolist()[0]}
