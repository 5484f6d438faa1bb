"""One immutable basis model in the engine, and the calls that read it."""

from functools import partial
from typing import Any

from .._engine.calls import (
    Array,
    Floats,
    Pointer,
    Rows,
    allocate,
    check,
    data_view,
    read_bytes,
    read_json,
    view,
)
from .._engine.handle import (
    DOUBLES,
    FEATURES,
    GRADIENTS,
    PREDICTIONS,
    PROBABILITIES,
    SCORES,
    BaseHandle,
)
from .._engine.monitor import Progress, new_object, run_monitored
from .._native import ffi, lib

STABLE: int = lib.BASIS_STREAM_STABLE
FAST: int = lib.BASIS_STREAM_FAST

# An evaluation of fewer multiplications ends before threads or a monitor could help.
_BRIEF_WORK = 1 << 17

_new_model = partial(new_object, "basis_model")


class Handle(BaseHandle):
    """A basis_model. A stream is solved by the first call that needs its readout."""

    _evaluate = lib.basis_evaluate
    _score = lib.basis_score

    def __init__(self, pointer: Pointer) -> None:
        facts = read_json(lib.basis_model_describe, pointer)
        super().__init__(pointer, facts)
        self.n_components: int = facts["n_components"]
        self.output_cols: int = facts["output_cols"]
        self.params: dict[str, Any] = facts["params"]
        self.iterations: int = facts["iterations"]
        self.converged: bool = facts["converged"]
        self.intervals: str | None = facts["intervals"]
        self.has_state: bool = facts["has_state"]
        self._solution: Pointer | None = self.pointer if facts["solved"] else None

        outputs = () if self.n_outputs == 1 else (self.n_outputs,)
        self._row_shapes = {
            PREDICTIONS: () if self.classes else outputs,
            SCORES: (self.n_outputs,),
            PROBABILITIES: (self.n_outputs,),
            FEATURES: (self.output_cols,),
            GRADIENTS: (*outputs, self.n_features),
        }
        self._brief_rows = _BRIEF_WORK // (self.output_cols * (self.n_features + self.n_outputs))

    @classmethod
    def fit(cls, params: Pointer, rows: Rows, n_jobs: int | None, progress: Progress) -> "Handle":
        with data_view(rows) as data:
            return cls(_new_model(lib.basis_fit, (params, data), n_jobs, progress))

    @classmethod
    def start(
        cls,
        params: Pointer,
        sample: Rows,
        classes: Array | None,
        n_jobs: int | None,
        total_rows: int = 0,
        mode: int = STABLE,
    ) -> "Handle":
        """A stream of no rows, whose map and settings come from this sample."""
        with data_view(sample) as data:
            arguments = (params, data, view(classes), total_rows, mode)
            return cls(_new_model(lib.basis_stream_start, arguments, n_jobs))

    @classmethod
    def load(cls, payload: memoryview, intervals: str | None) -> "Handle":
        model = ffi.new("basis_model **")
        text = ffi.NULL if intervals is None else intervals.encode()
        check(lib.basis_load(ffi.from_buffer("uint8_t[]", payload), len(payload), text, model))
        return cls(ffi.gc(model[0], lib.basis_model_free))

    def add(self, rows: Rows, n_jobs: int | None) -> "Handle":
        with data_view(rows) as data:
            return Handle(_new_model(lib.basis_stream_add, (self.pointer, data), n_jobs))

    def merge(self, other: "Handle", n_jobs: int | None) -> "Handle":
        return Handle(_new_model(lib.basis_stream_merge, (self.pointer, other.pointer), n_jobs))

    def without_state(self, n_jobs: int | None) -> "Handle":
        if not self.has_state:
            return self
        payload = read_bytes(lib.basis_save, self._solved(n_jobs), False)
        return Handle.load(memoryview(payload), self.intervals)

    def payload(self) -> bytes:
        return read_bytes(lib.basis_save, self.pointer, True)

    def manifest(self) -> dict[str, Any]:
        manifest: dict[str, Any] = read_json(lib.basis_manifest, self.pointer, True)
        return manifest

    def interval(self, x: Array, coverage: float, n_jobs: int | None) -> tuple[Floats, Floats]:
        bounds = allocate((2, len(x), *self._row_shapes[PREDICTIONS]))
        lower, upper = (ffi.from_buffer(DOUBLES, bound) for bound in bounds)
        model = self._solved(n_jobs)
        run_monitored(
            lambda run: lib.basis_predict_interval(model, view(x), coverage, run, lower, upper),
            n_jobs,
        )
        return bounds[0], bounds[1]

    def importances(self, x: Array, n_jobs: int | None) -> Floats:
        result = allocate((self.n_features,))
        model, out = self._solved(n_jobs), ffi.from_buffer(DOUBLES, result)
        run_monitored(lambda run: lib.basis_feature_importances(model, view(x), run, out), n_jobs)
        return result

    def coefficients(self, n_jobs: int | None) -> Floats:
        result = allocate((self.output_cols + 1, self.n_outputs))
        model, out = self._solved(n_jobs), ffi.from_buffer(DOUBLES, result)
        run_monitored(lambda run: lib.basis_coefficients(model, run, out), n_jobs)
        return result

    def _solved(self, n_jobs: int | None) -> Pointer:
        # Threads that race here compute equal solutions, and each keeps its own alive.
        solution = self._solution
        if solution is None:
            solution = self._solution = _new_model(lib.basis_stream_solve, (self.pointer,), n_jobs)
        return solution
