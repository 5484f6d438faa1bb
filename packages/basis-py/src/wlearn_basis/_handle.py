"""One immutable engine model, and the calls that read it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ._engine import Array, Floats, Pointer, allocate, check, read_json, view
from ._monitor import Progress, run_monitored
from ._native import ffi, lib

PREDICTIONS: int = lib.BASIS_PREDICTIONS
SCORES: int = lib.BASIS_SCORES
PROBABILITIES: int = lib.BASIS_PROBABILITIES
FEATURES: int = lib.BASIS_FEATURES
GRADIENTS: int = lib.BASIS_GRADIENTS

_DOUBLES = ffi.typeof("double[]")
# An evaluation of fewer multiplications ends before threads or a monitor could help.
_BRIEF_WORK = 1 << 17
_BRIEF_RUN = ffi.new("basis_run *", {"threads": 1})


class Handle:
    """Owns a basis_model, which lives until the last call that uses it has returned.

    Every array argument is 2-D, of a type that the engine reads in place.
    """

    def __init__(self, pointer: Pointer) -> None:
        self._pointer = ffi.gc(pointer, lib.basis_model_free)
        facts = read_json(lib.basis_model_describe, self._pointer)
        self.kind: str = facts["kind"]
        self.n_features: int = facts["n_features"]
        self.n_components: int = facts["n_components"]
        self.output_cols: int = facts["output_cols"]
        self.n_outputs: int = facts["n_outputs"]
        self.classes: list[int] = facts["classes"]
        self.params: dict[str, Any] = facts["params"]
        self.iterations: int = facts["iterations"]
        self.converged: bool = facts["converged"]
        self.intervals: str | None = facts["intervals"]

        outputs = () if self.n_outputs == 1 else (self.n_outputs,)
        self._row_shapes: dict[int, tuple[int, ...]] = {
            PREDICTIONS: () if self.classes else outputs,
            SCORES: (self.n_outputs,),
            PROBABILITIES: (self.n_outputs,),
            FEATURES: (self.output_cols,),
            GRADIENTS: (*outputs, self.n_features),
        }
        self._brief_rows = _BRIEF_WORK // (self.output_cols * (self.n_features + self.n_outputs))

    @classmethod
    def fit(
        cls,
        params: Pointer,
        x: Array,
        y: Array | None,
        weights: Array | None,
        n_jobs: int | None,
        progress: Progress,
    ) -> "Handle":
        model = ffi.new("basis_model **")
        try:
            with _data(x, y, weights) as data:
                run_monitored(lambda run: lib.basis_fit(params, data, run, model), n_jobs, progress)
        except BaseException:
            # Ctrl-C can arrive after the engine has succeeded.
            if model[0]:
                lib.basis_model_free(model[0])
            raise
        return cls(model[0])

    @classmethod
    def load(cls, payload: memoryview, intervals: str | None) -> "Handle":
        model = ffi.new("basis_model **")
        text = ffi.NULL if intervals is None else intervals.encode()
        check(lib.basis_load(ffi.from_buffer("uint8_t[]", payload), len(payload), text, model))
        return cls(model[0])

    def payload(self) -> bytes:
        payload, size = ffi.new("uint8_t **"), ffi.new("size_t *")
        check(lib.basis_save(self._pointer, True, payload, size))
        try:
            return bytes(ffi.buffer(payload[0], size[0]))
        finally:
            lib.basis_free(payload[0])

    def manifest(self) -> dict[str, Any]:
        manifest: dict[str, Any] = read_json(lib.basis_manifest, self._pointer, True)
        return manifest

    def evaluate(self, output: int, x: Array, n_jobs: int | None) -> Floats:
        rows = len(x)
        result = allocate((rows, *self._row_shapes[output]))
        model, matrix, out = self._pointer, view(x), ffi.from_buffer(_DOUBLES, result)
        if rows <= self._brief_rows:
            check(lib.basis_evaluate(model, output, matrix, _BRIEF_RUN, out))
        else:
            run_monitored(lambda run: lib.basis_evaluate(model, output, matrix, run, out), n_jobs)
        return result

    def interval(self, x: Array, coverage: float, n_jobs: int | None) -> tuple[Floats, Floats]:
        bounds = allocate((2, len(x), *self._row_shapes[PREDICTIONS]))
        lower, upper = (ffi.from_buffer(_DOUBLES, bound) for bound in bounds)
        run_monitored(
            lambda run: lib.basis_predict_interval(
                self._pointer, view(x), coverage, run, lower, upper
            ),
            n_jobs,
        )
        return bounds[0], bounds[1]

    def importances(self, x: Array, n_jobs: int | None) -> Floats:
        result = allocate((self.n_features,))
        out = ffi.from_buffer(_DOUBLES, result)
        run_monitored(
            lambda run: lib.basis_feature_importances(self._pointer, view(x), run, out), n_jobs
        )
        return result

    def coefficients(self, n_jobs: int | None) -> Floats:
        result = allocate((self.output_cols + 1, self.n_outputs))
        out = ffi.from_buffer(_DOUBLES, result)
        run_monitored(lambda run: lib.basis_coefficients(self._pointer, run, out), n_jobs)
        return result

    def score(self, x: Array, y: Array, weights: Array | None, n_jobs: int | None) -> float:
        score = ffi.new("double *")
        with _data(x, y, weights) as data:
            run_monitored(lambda run: lib.basis_score(self._pointer, data, run, score), n_jobs)
        return float(score[0])


@contextmanager
def _data(x: Array, y: Array | None, weights: Array | None) -> Iterator[Pointer]:
    # A struct does not keep what it points to alive; this frame does.
    views = view(x), view(y), view(weights)
    yield ffi.new("basis_data *", views)
