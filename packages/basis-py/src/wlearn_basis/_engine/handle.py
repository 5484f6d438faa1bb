"""The calls that read an engine model, whether basis or symbolic."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from .._native import ffi, lib
from .calls import Floats, Pointer, allocate, check
from .monitor import run_monitored
from .table import Data, Matrix, Table, block_view, data_view, view

PREDICTIONS: int = lib.BASIS_PREDICTIONS
SCORES: int = lib.BASIS_SCORES
PROBABILITIES: int = lib.BASIS_PROBABILITIES
FEATURES: int = lib.BASIS_FEATURES
GRADIENTS: int = lib.BASIS_GRADIENTS

DOUBLES = ffi.typeof("double[]")
_BRIEF_RUN = ffi.new("basis_run *", {"threads": 1})


class BaseHandle:
    """Owns an immutable model, which lives until the last call that uses it has returned."""

    _evaluate: ClassVar[Callable[..., int]]
    _score: ClassVar[Callable[..., int]]

    # For each output, the shape of one row's result.
    _row_shapes: dict[int, tuple[int, ...]]
    # Up to so many rows are evaluated without threads or a monitor.
    _brief_rows = 0

    def __init__(self, pointer: Pointer, facts: dict[str, Any]) -> None:
        self.pointer = pointer
        self.kind: str = facts["kind"]
        self.n_features: int = facts["n_features"]
        self.n_outputs: int = facts["n_outputs"]
        self.classes: Sequence[float] = facts["classes"]
        self.feature_names: list[str] | None = facts["feature_names"]
        self.labels: list[Any] | None = facts["labels"]

    def evaluate(self, output: int, x: Matrix, n_jobs: int | None) -> Floats:
        rows, function = len(x), type(self)._evaluate
        result = allocate((rows, *self._row_shapes[output]))
        model, out = self._solved(n_jobs), ffi.from_buffer(DOUBLES, result)
        if rows <= self._brief_rows and not isinstance(x, Table):
            check(function(model, output, block_view(x), _BRIEF_RUN, out))
        elif rows <= self._brief_rows:
            with view(x) as matrix:
                check(function(model, output, matrix, _BRIEF_RUN, out))
        else:
            with view(x) as matrix:
                run_monitored(lambda run: function(model, output, matrix, run, out), n_jobs)
        return result

    def score(self, data: Data, n_jobs: int | None) -> float:
        model, score = self._solved(n_jobs), ffi.new("double *")
        with data_view(data) as rows:
            run_monitored(lambda run: type(self)._score(model, rows, run, score), n_jobs)
        return float(score[0])

    def _solved(self, n_jobs: int | None) -> Pointer:
        """The model in a form that can be evaluated."""
        return self.pointer
