"""One immutable symbolic model in the engine, and the calls that read it."""

import json
import math
from collections.abc import Mapping
from typing import Any

from .._engine.calls import (
    KINDS,
    Floats,
    Pointer,
    allocate,
    check,
    read_bytes,
    read_json,
    read_text,
)
from .._engine.document import document
from .._engine.handle import DOUBLES, FEATURES, PREDICTIONS, PROBABILITIES, SCORES, BaseHandle
from .._engine.monitor import Progress, new_object, run_monitored
from .._engine.table import Data, Matrix, data_view, view
from .._engine.values import c_text
from .._model.params import params_document
from .._native import ffi, lib
from ..errors import ValidationError
from ._reports import Constant


class Handle(BaseHandle):
    """A basis_sym_model."""

    _evaluate = lib.basis_sym_evaluate
    _score = lib.basis_sym_score

    def __init__(self, pointer: Pointer) -> None:
        facts = read_json(lib.basis_sym_model_describe, pointer)
        super().__init__(pointer, facts)
        self.strategy: str = facts["strategy"]
        self.backend: str = facts["backend"]
        self.legacy: bool = facts["legacy"]
        self.n_formulas: int = facts["n_formulas"]
        self.n_frontier: int = facts["n_frontier"]
        self.converged: bool = facts["converged"]
        self.warning: str = facts["warning"]
        self._row_shapes = {
            PREDICTIONS: (self.n_outputs,) if self.kind == "transformer" else (),
            SCORES: (self.n_outputs,),
            FEATURES: (self.n_outputs,),
            PROBABILITIES: (len(self.classes),),
        }

    @classmethod
    def fit(
        cls,
        kind: str,
        params: Mapping[str, Any],
        data: Data,
        n_jobs: int | None,
        progress: Progress,
    ) -> "Handle":
        with data_view(data) as rows:
            arguments = KINDS[kind], params_document(params), rows
            pointer = new_object("basis_sym_model", lib.basis_sym_fit, arguments, n_jobs, progress)
        return cls(pointer)

    @classmethod
    def load(cls, manifest: Mapping[str, Any], media_type: str, payload: memoryview) -> "Handle":
        stated, media = document(manifest), c_text(media_type)
        parsed = _legacy_document(payload) if lib.basis_sym_is_legacy(stated, media) else ffi.NULL
        model = ffi.new("basis_sym_model **")
        # Released at once: CPython crashes if it collects a cycle with a view that is still lent.
        with ffi.from_buffer("uint8_t[]", payload) as start:
            check(lib.basis_sym_load(stated, media, start, len(payload), parsed, model))
        return cls(ffi.gc(model[0], lib.basis_sym_model_free))

    def payload(self) -> bytes:
        return read_bytes(lib.basis_sym_save, self.pointer)

    def manifest(self) -> dict[str, Any]:
        manifest: dict[str, Any] = read_json(lib.basis_sym_manifest, self.pointer)
        return manifest

    def intervals(self, x: Matrix, coverages: Floats, n_jobs: int | None) -> Floats:
        """A row per row of x, shaped as the coverages, then lower and upper."""
        result, call = allocate((len(x), *coverages.shape, 2)), lib.basis_sym_predict_interval
        asked, out = ffi.from_buffer(DOUBLES, coverages), ffi.from_buffer(DOUBLES, result)
        with view(x) as rows:
            run_monitored(
                lambda run: call(self.pointer, rows, asked, coverages.size, run, out), n_jobs
            )
        return result

    def formula_text(self, index: int) -> str:
        form = lib.BASIS_SYM_FORMAT_TEXT
        return read_text(lib.basis_sym_formula, self.pointer, index, form, ffi.NULL)

    def formula_json(self, index: int) -> dict[str, Any]:
        form = lib.BASIS_SYM_FORMAT_JSON
        return dict(read_json(lib.basis_sym_formula, self.pointer, index, form, ffi.NULL))

    def frontier(self) -> list[dict[str, Any]]:
        return list(read_json(lib.basis_sym_frontier, self.pointer, ffi.NULL))

    def frontier_table(self) -> str:
        return read_text(lib.basis_sym_frontier_table, self.pointer, ffi.NULL)

    def constants(self, index: int) -> dict[str, Constant]:
        listed = read_json(lib.basis_sym_constants, self.pointer, index)
        return {
            name: Constant(value, math.nan if error is None else error)
            for name, value, error in listed
        }

    def constant_units(self, index: int, params: Mapping[str, Any]) -> dict[str, str]:
        stated = params_document(params)
        return dict(read_json(lib.basis_sym_constant_units, self.pointer, index, stated))

    def select(self, index: int) -> "Handle":
        model = ffi.new("basis_sym_model **")
        check(lib.basis_sym_model_select(self.pointer, index, model))
        return Handle(ffi.gc(model[0], lib.basis_sym_model_free))


def _legacy_document(payload: memoryview) -> Pointer:
    try:
        parsed = json.loads(str(payload, "utf-8"), parse_constant=_refuse_constant)
    except (ValueError, RecursionError) as error:
        raise ValidationError(f"the legacy payload is not valid JSON: {error}") from None
    return document(parsed)


def _refuse_constant(name: str) -> None:
    raise ValueError(f"it has {name}")
