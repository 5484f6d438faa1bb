"""All that a fitted model knows, in one object that never changes."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from .._engine.calls import Array
from .._engine.handle import PREDICTIONS, BaseHandle
from .._engine.table import Matrix
from .._inputs.labels import label_array, unspelt
from .._inputs.tables import read_columns, read_labels
from .._wlrn.bundle import Bundle, read_bundle

if TYPE_CHECKING:
    from typing_extensions import Self

HandleT = TypeVar("HandleT", bound=BaseHandle, covariant=True)


class BaseFit(ABC, Generic[HandleT]):
    def __init__(self, handle: HandleT) -> None:
        self.handle = handle
        # wlearn-sym also writes labels such as 0.5, which are no codes of ours.
        whole = all(code % 1 == 0 and -(2**31) <= code < 2**31 for code in handle.classes)
        self.codes: Array = np.array(handle.classes, np.int32 if whole else np.float64)
        self._labels = None if handle.labels is None else label_array(unspelt(handle.labels))

    @classmethod
    @abstractmethod
    def from_bundle(cls, bundle: Bundle) -> Self: ...

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls.from_bundle(read_bundle(data))

    @abstractmethod
    def to_bytes(self) -> bytes: ...

    @abstractmethod
    def given_params(self) -> dict[str, Any]:
        """The parameters as the caller of ``fit`` had them, apart from n_jobs."""

    def predict(self, x: Matrix, n_jobs: int | None) -> Array:
        predictions = self.handle.evaluate(PREDICTIONS, x, n_jobs)
        return self.decode(predictions) if self.handle.classes else predictions

    def decode(self, codes: ArrayLike) -> Array:
        """The labels that the engine's numbers stand for."""
        array = np.array(codes, self.codes.dtype)
        return array if self._labels is None else self._labels[array]

    def read_target(self, y: Any) -> Matrix:
        return read_labels(y) if self.handle.classes else read_columns(y, "y")

    def __reduce__(self) -> tuple[Callable[[bytes], Self], tuple[bytes]]:
        return type(self).from_bytes, (self.to_bytes(),)
