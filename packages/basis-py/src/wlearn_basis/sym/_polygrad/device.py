"""A Polygrad runtime for the length of one call, and the rows that are put on it."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TypeAlias

import numpy as np

from ..._engine.calls import Array
from ...errors import BackendError, ValidationError
from .._runtime_params import is_runtime

Tensor: TypeAlias = Any

# The most elements in a graph's largest tensor, unless that leaves fewer than _ALIGNMENT rows.
TILE_CELLS = 1 << 20
_ALIGNMENT = 16


class Device:
    """Whatever is made through it is released when ``open_device`` ends."""

    def __init__(self, runtime: Any, dtype: str, cleanup: ExitStack) -> None:
        self._runtime, self._cleanup, self.dtype = runtime, cleanup, dtype

    def empty(self, *shape: int, dtype: str | None = None) -> Tensor:
        with _failing_to("allocate"):
            tensor = self._runtime.Tensor.empty(shape, dtype=dtype or self.dtype)
        self._cleanup.callback(tensor.dispose)
        return tensor

    def upload(self, array: Array) -> Tensor:
        return self.write(self.empty(*array.shape), array)

    def write(self, tensor: Tensor, array: Array, dtype: str | None = None) -> Tensor:
        with _failing_to("put data on its device"):
            tensor.copy_from(np.ascontiguousarray(array, dtype or self.dtype))
        return tensor

    def graph(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """The function, traced once and then replayed. A call overwrites the last one's results."""
        traced = self._runtime.jit(function)
        self._cleanup.callback(traced.reset)

        def run(*inputs: Tensor) -> Any:
            with _failing_to("compile or run a kernel"):
                return traced(*inputs)

        return run


@contextmanager
def open_device(choice: Any, dtype: str = "float64") -> Iterator[Device]:
    """Borrow the runtime that ``choice`` is, or own one with the options that it holds."""
    with ExitStack() as cleanup:
        if is_runtime(choice):
            runtime = choice
            with _failing_to("use the runtime"):
                runtime.collect()
            cleanup.callback(runtime.collect)
        else:
            runtime = _create(dict(choice or {}))
            cleanup.callback(runtime.dispose)
        yield Device(runtime, dtype, cleanup)


@contextmanager
def _failing_to(action: str) -> Iterator[None]:
    # Polygrad starts without looking for its device or a compiler, and later names neither.
    try:
        yield
    except RuntimeError as error:
        raise BackendError(
            f"Polygrad cannot {action}: {error}. Choose a working device, "
            "as in polygrad={'device': 'CPU'}, or use backend='c' and predict"
        ) from error


def _create(options: dict[str, Any]) -> Any:
    try:
        import polygrad
    except ImportError as error:
        raise ImportError("this needs Polygrad: pip install 'polygrad>=0.7.1,<0.8'") from error
    try:
        return polygrad.create(**options)
    except (TypeError, ValueError) as error:
        raise ValidationError(f"polygrad refuses the options {options!r}: {error}") from error
    except RuntimeError as error:
        raise BackendError(f"Polygrad cannot start with {options!r}: {error}") from error


class Tiling:
    """Cuts rows into tiles of one shape, so that working memory does not grow with them.

    Each tile starts with a copy of row 0 and is padded with more, all of weight 0.
    """

    def __init__(self, rows: int, cells_per_row: int) -> None:
        longest = max(1, TILE_CELLS // cells_per_row // _ALIGNMENT) * _ALIGNMENT
        self.count = -(-rows // (longest - 1))
        self.step = -(-rows // self.count)
        self.length = -(-(self.step + 1) // _ALIGNMENT) * _ALIGNMENT
        self._rows = rows

    def values(self, array: Array) -> Iterator[Array]:
        """The tiles of an array whose last axis is the rows."""
        return self._cut(array, array[..., :1])

    def weights(self, array: Array) -> Iterator[Array]:
        return self._cut(array, 0)

    def join(self, tiles: list[Array]) -> Array:
        return np.concatenate([tile[1 : 1 + self.step] for tile in tiles])[: self._rows]

    def _cut(self, array: Array, padding: Array | int) -> Iterator[Array]:
        for first in range(0, self._rows, self.step):
            part = array[..., first : first + self.step]
            tile = np.empty((*array.shape[:-1], self.length))
            tile[...] = padding
            tile[..., 1 : 1 + part.shape[-1]] = part
            yield tile
