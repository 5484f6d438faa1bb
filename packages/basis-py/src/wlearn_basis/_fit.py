"""All that a fitted basis model knows, in one object that never changes."""

from collections.abc import Callable
from typing import Any

from wlearn.bundle import validate_bundle

from ._bundle import Bundle, write_bundle
from ._extras import Extras, read_extras, read_intervals, write_extras
from ._handle import Handle
from ._labels import table_array


class Fit:
    def __init__(self, handle: Handle, extras: Extras) -> None:
        self.handle = handle
        self.extras = extras
        self.labels = None if extras.labels is None else table_array(extras.labels)

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> "Fit":
        handle = Handle.load(bundle.payload(), read_intervals(bundle.manifest))
        bundle.check_against(handle.manifest())
        return cls(handle, read_extras(bundle.manifest, handle))

    def to_bytes(self) -> bytes:
        handle = self.handle
        return write_bundle(handle.manifest(), handle.payload(), write_extras(self.extras, handle))

    def given_params(self) -> dict[str, Any]:
        """The parameters as the caller of ``fit`` had them, apart from n_jobs."""
        return {**self.handle.params, **self.extras.params()}

    def __reduce__(self) -> tuple[Callable[[bytes], "Fit"], tuple[bytes]]:
        return _unpickle, (self.to_bytes(),)


def _unpickle(data: bytes) -> Fit:
    return Fit.from_bundle(Bundle(*validate_bundle(data)))
