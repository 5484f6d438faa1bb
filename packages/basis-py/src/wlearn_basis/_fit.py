"""All that a fitted basis model knows, in one object that never changes."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from wlearn.bundle import validate_bundle

from ._bundle import Bundle, write_bundle
from ._engine import Array
from ._extras import Extras, read_extras, read_intervals, write_extras
from ._handle import PREDICTIONS, Handle
from ._inputs import read_columns
from ._labels import known_codes, table_array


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

    @classmethod
    def from_bytes(cls, data: bytes) -> "Fit":
        return cls.from_bundle(Bundle(*validate_bundle(data)))

    def to_bytes(self) -> bytes:
        handle = self.handle
        return write_bundle(handle.manifest(), handle.payload(), write_extras(self.extras, handle))

    def given_params(self) -> dict[str, Any]:
        """The parameters as the caller of ``fit`` had them, apart from n_jobs."""
        return {**self.handle.params, **self.extras.params()}

    def read_target(self, y: Any) -> Array:
        """The y of a further batch, as the engine reads it."""
        classes = self.handle.classes
        return known_codes(y, classes, self.extras.labels) if classes else read_columns(y, "y")

    def add(self, x: Array, y: Array, weights: Array | None, n_jobs: int | None) -> "Fit":
        return Fit(self.handle.add(x, y, weights, n_jobs), self.extras)

    def without_state(self, n_jobs: int | None) -> "Fit":
        return Fit(self.handle.without_state(n_jobs), self.extras)

    def predict(self, x: Array, n_jobs: int | None) -> Array:
        predictions = self.handle.evaluate(PREDICTIONS, x, n_jobs)
        return self.decode(predictions) if self.handle.classes else predictions

    def decode(self, codes: ArrayLike) -> Array:
        """The labels that these codes stand for."""
        whole = np.asarray(codes, np.int32)
        return whole if self.labels is None else self.labels[whole]

    def __reduce__(self) -> tuple[Callable[[bytes], "Fit"], tuple[bytes]]:
        return Fit.from_bytes, (self.to_bytes(),)
