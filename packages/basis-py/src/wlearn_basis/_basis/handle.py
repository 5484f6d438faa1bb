"""One immutable basis model in the engine, and the calls that read it."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._engine.calls import KINDS, Floats, Pointer, allocate, check, read_bytes, read_json
from .._engine.document import document
from .._engine.handle import (
    DOUBLES,
    FEATURES,
    GRADIENTS,
    PREDICTIONS,
    PROBABILITIES,
    SCORES,
    BaseHandle,
)
from .._engine.monitor import PassRunner, Progress, new_object, pass_arguments, run_monitored
from .._engine.table import Data, Matrix, data_view, view
from .._model.params import json_value, params_document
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
        self._adapts: bool = facts["adapts"]
        self.iterations: int = facts["iterations"]
        self.converged: bool = facts["converged"]
        self.given: dict[str, Any] = facts["given"]
        self.score_shape = () if facts["n_scores"] == 1 else (facts["n_scores"],)
        self.threshold: float | None = facts["threshold"]
        self.has_state: bool = facts["has_state"]
        self.has_importances: bool = facts["has_importances"]
        self._is_solved: bool = facts["solved"]
        self._solution: Handle | None = None

        outputs = () if self.n_outputs == 1 else (self.n_outputs,)
        self._row_shapes = {
            PREDICTIONS: () if self.classes else outputs,
            SCORES: (self.n_outputs,),
            PROBABILITIES: (self.n_outputs,),
            FEATURES: (self.output_cols,),
            GRADIENTS: (*outputs, self.n_features),
        }
        row_work = (self.output_cols + 1) * (self.n_features + self.n_outputs)
        self._brief_rows = _BRIEF_WORK // row_work

    @classmethod
    def fit(cls, kind: str, params: Mapping[str, Any], data: Data, progress: Progress) -> "Handle":
        with data_view(data) as rows:
            arguments = KINDS[kind], params_document(params), rows
            return cls(_new_model(lib.basis_fit, arguments, params["n_jobs"], progress))

    @classmethod
    def start(
        cls, kind: str, params: Mapping[str, Any], sample: Data, classes: Matrix | None
    ) -> "Handle":
        """A stream of no rows and unknown length, whose columns come from this sample."""
        with data_view(sample) as rows, view(classes) as labels:
            arguments = KINDS[kind], params_document(params), rows, labels, 0, STABLE
            return cls(_new_model(lib.basis_stream_start, arguments, params["n_jobs"]))

    @classmethod
    def from_survey(
        cls, kind: str, params: Mapping[str, Any], survey: bytes, mode: int, passes: PassRunner
    ) -> "Handle":
        """The default model, or else a stream of no rows to add the partitions to."""
        arguments = KINDS[kind], params_document(params), survey, len(survey), mode
        runner = pass_arguments(passes)
        return cls(_new_model(lib.basis_survey_fit_all, (*arguments, *runner), params["n_jobs"]))

    @classmethod
    def load(cls, manifest: Mapping[str, Any], payload: bytes | memoryview) -> "Handle":
        model = ffi.new("basis_model **")
        # Released at once: CPython crashes if it collects a cycle with a view that is still lent.
        with ffi.from_buffer("uint8_t[]", payload) as start:
            check(lib.basis_load(document(manifest), start, len(payload), model))
        return cls(ffi.gc(model[0], lib.basis_model_free))

    def add(self, data: Data, n_jobs: int | None) -> "Handle":
        # A solved stream may keep its fit through a small batch.
        stream = self._solution or self
        with data_view(data) as rows:
            return Handle(_new_model(lib.basis_stream_add, (stream.pointer, rows), n_jobs))

    def merge(self, other: "Handle", n_jobs: int | None) -> "Handle":
        return Handle(_new_model(lib.basis_stream_merge, (self.pointer, other.pointer), n_jobs))

    def without_state(self, n_jobs: int | None) -> "Handle":
        return Handle.load(*_saved(self._solved(n_jobs), False)) if self.has_state else self

    def saved(self) -> tuple[dict[str, Any], bytes]:
        """The manifest and the payload, with any state."""
        return _saved(self.pointer, True)

    def settled(self, n_jobs: int | None) -> "Handle":
        """One whose sizes and settings are known. For a stream that adapts, that takes a fit."""
        return self._solved_handle(n_jobs) if self._adapts else self

    def evaluate(self, output: int, x: Matrix, n_jobs: int | None) -> Floats:
        return BaseHandle.evaluate(self.settled(n_jobs), output, x, n_jobs)

    def intervals(self, x: Matrix, coverages: Floats, n_jobs: int | None) -> Floats:
        """Shaped as the predictions, then as the coverages, then lower and upper."""
        return self._at_levels(lib.basis_predict_interval, x, coverages, (2,), n_jobs)

    def quantiles(self, x: Matrix, levels: Floats, n_jobs: int | None) -> Floats:
        return self._at_levels(lib.basis_predict_quantiles, x, levels, (), n_jobs)

    def sets(self, x: Matrix, coverage: float, n_jobs: int | None) -> NDArray[np.bool_]:
        result = allocate((len(x), self.n_outputs), np.bool_)
        model, out = self._solved(n_jobs), ffi.from_buffer("uint8_t[]", result)
        with view(x) as matrix:
            run_monitored(
                lambda run: lib.basis_predict_set(model, matrix, coverage, run, out), n_jobs
            )
        return result

    @property
    def column_names(self) -> list[str]:
        return list(self.feature_names or (f"x{at}" for at in range(self.n_features)))

    def explain(self, x: Matrix, n_jobs: int | None) -> tuple[Floats, Floats]:
        """The contributions and the base values."""
        values = allocate((len(x), self.n_features, *self.score_shape))
        bases = allocate((len(x), *self.score_shape))
        model, out = self._solved(n_jobs), [ffi.from_buffer(DOUBLES, to) for to in (values, bases)]
        with view(x) as matrix:
            run_monitored(lambda run: lib.basis_explain(model, matrix, run, *out), n_jobs)
        return values, bases

    def word_shares(self, x: Matrix, n_jobs: int | None) -> Any:
        return self._reply(lib.basis_explain_words, (), x, n_jobs)

    def read_cells(self, x: Matrix, cells: Floats, n_jobs: int | None) -> None:
        """Overwrites the columns that have no levels with the values that the model reads."""
        with view(x) as matrix:
            check(
                lib.basis_read_cells(self._solved(n_jobs), matrix, ffi.from_buffer(DOUBLES, cells))
            )

    def effect(self, column: object, x: Matrix | None, n_jobs: int | None) -> dict[str, Any]:
        listed = column if isinstance(column, list | tuple) and len(column) > 1 else [column]
        wanted = document([json_value("", each) for each in listed])
        return self._reply(lib.basis_effect, (wanted,), x, n_jobs)

    def check(self, x: Matrix, n_jobs: int | None) -> dict[str, Any]:
        return self._reply(lib.basis_check, (), x, n_jobs)

    def report(self, n_jobs: int | None) -> dict[str, Any]:
        report: dict[str, Any] = read_json(lib.basis_report, self._solved(n_jobs))
        return report

    def importances(self, x: Matrix | None, n_jobs: int | None) -> Floats:
        result = allocate((self.n_features,))
        model, out = self._solved(n_jobs), ffi.from_buffer(DOUBLES, result)
        with view(x) as matrix:
            run_monitored(
                lambda run: lib.basis_feature_importances(model, matrix, run, out), n_jobs
            )
        return result

    def coefficients(self, n_jobs: int | None) -> Floats:
        result = allocate((self.settled(n_jobs).output_cols + 1, self.n_outputs))
        model, out = self._solved(n_jobs), ffi.from_buffer(DOUBLES, result)
        run_monitored(lambda run: lib.basis_coefficients(model, run, out), n_jobs)
        return result

    def _reply(
        self, function: Any, asked: tuple[Pointer, ...], x: Matrix | None, n_jobs: int | None
    ) -> dict[str, Any]:
        """The JSON of a call that reads rows, and so may be long."""
        model = self._solved(n_jobs)
        with view(x) as matrix:
            # run_monitored raises any failure itself, so read_json is left with a success.
            def call(text: Pointer) -> int:
                run_monitored(lambda run: function(model, *asked, matrix, run, text), n_jobs)
                return int(lib.BASIS_OK)

            reply: dict[str, Any] = read_json(call)
        return reply

    def _at_levels(
        self, call: Any, x: Matrix, levels: Floats, each: tuple[int, ...], n_jobs: int | None
    ) -> Floats:
        result = allocate((len(x), *self._row_shapes[PREDICTIONS], *levels.shape, *each))
        model, out = self._solved(n_jobs), ffi.from_buffer(DOUBLES, result)
        asked = ffi.from_buffer(DOUBLES, levels)
        with view(x) as matrix:
            run_monitored(lambda run: call(model, matrix, asked, levels.size, run, out), n_jobs)
        return result

    def _solved(self, n_jobs: int | None) -> Pointer:
        return self._solved_handle(n_jobs).pointer

    def _solved_handle(self, n_jobs: int | None) -> "Handle":
        # Threads that race here compute equal solutions, and each keeps its own alive.
        solution = self if self._is_solved else self._solution
        if solution is None:
            pointer = _new_model(lib.basis_stream_solve, (self.pointer,), n_jobs)
            solution = self._solution = Handle(pointer)
        return solution


def _saved(model: Pointer, with_state: bool) -> tuple[dict[str, Any], bytes]:
    payload = read_bytes(lib.basis_save, model, with_state)
    return read_json(lib.basis_manifest, model, with_state), payload
