"""A fitted basis model, and its file."""

from typing import Any

from .._engine.calls import Rows
from .._model.fit import BaseFit
from .._wlrn.bundle import Bundle, write_bundle
from .._wlrn.names import Names, read_names
from .extras import Extras, read_extras, read_intervals, write_extras
from .handle import Handle


class Fit(BaseFit[Handle]):
    def __init__(self, handle: Handle, names: Names, extras: Extras) -> None:
        super().__init__(handle, names)
        self._extras = extras

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> "Fit":
        handle = Handle.load(bundle.payload(), read_intervals(bundle.manifest))
        bundle.check_against(handle.manifest())
        names = read_names(bundle.manifest, handle)
        return cls(handle, names, read_extras(bundle.manifest, handle))

    def to_bytes(self) -> bytes:
        extras = write_extras(self._extras, self.names, self.handle)
        return write_bundle(self.handle.manifest(), self.handle.payload(), extras)

    def given_params(self) -> dict[str, Any]:
        return {**self.handle.params, **self._extras.params()}

    def with_handle(self, handle: Handle) -> "Fit":
        return Fit(handle, self.names, self._extras)

    def add(self, rows: Rows, n_jobs: int | None) -> "Fit":
        return self.with_handle(self.handle.add(rows, n_jobs))

    def without_state(self, n_jobs: int | None) -> "Fit":
        return self.with_handle(self.handle.without_state(n_jobs))
