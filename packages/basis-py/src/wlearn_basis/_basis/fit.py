"""A fitted basis model, and its file."""

from typing import Any

from .._engine.table import Data
from .._inputs.labels import unspelt
from .._model.fit import BaseFit
from .._wlrn.bundle import Bundle, write_bundle
from .handle import Handle


class Fit(BaseFit[Handle]):
    @classmethod
    def from_bundle(cls, bundle: Bundle) -> "Fit":
        payload = bundle.payload()
        stated = bundle.stated("typeId", "seed", "params", "metadata", "basis")
        artifact = {key: bundle.toc[0].get(key) for key in ("id", "mediaType")}
        return cls(Handle.load({**stated, "artifact": artifact}, payload))

    def to_bytes(self, n_jobs: int | None = None) -> bytes:
        return write_bundle(*self.handle.settled(n_jobs).saved())

    def given_params(self) -> dict[str, Any]:
        return {name: unspelt(value) for name, value in self.handle.given.items()}

    def __deepcopy__(self, memo: object) -> "Fit":
        # It never changes, and a copy through a checkpoint would blend a stream's rows.
        return self

    def add(self, data: Data, n_jobs: int | None) -> "Fit":
        return Fit(self.handle.add(data, n_jobs))

    def without_state(self, n_jobs: int | None) -> "Fit":
        return Fit(self.handle.without_state(n_jobs))
