"""The engine's side of work that is done elsewhere: a search's batches, and a refinement."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from .._engine.calls import KINDS, Array, Floats, Pointer, check, read_json
from .._engine.monitor import new_object, run_monitored
from .._engine.table import Data, data_view
from .._model.params import params_document
from .._native import ffi, lib
from ._handle import Handle


class _Problem:
    """The engine's copy of the data, with the training rows first."""

    def __init__(self, pointer: Pointer, read: Callable[..., int], facts: dict[str, Any]) -> None:
        self._pointer, self._read, self.facts = pointer, read, facts

    def inputs(self) -> Floats:
        """Of shape (features, rows)."""
        return self._array(lib.BASIS_SYM_INPUTS).reshape(-1, self.facts["rows"])

    def weights(self) -> Floats:
        return self._array(lib.BASIS_SYM_WEIGHTS)

    def targets(self) -> Floats:
        return self._array(lib.BASIS_SYM_TARGETS)

    def _array(self, which: int) -> Floats:
        values, count = ffi.new("double **"), ffi.new("size_t *")
        check(self._read(self._pointer, which, values, count))
        # A copy, since a traceback can keep an array for longer than the engine does.
        return np.frombuffer(ffi.buffer(values[0], 8 * count[0])).copy()


class FamilySearch(_Problem):
    def __init__(
        self, kind: str, params: Mapping[str, Any], data: Data, n_jobs: int | None
    ) -> None:
        with data_view(data) as rows:
            arguments = KINDS[kind], params_document(params), rows
            pointer = new_object("basis_sym_search", lib.basis_sym_search_new, arguments, n_jobs)
        facts = read_json(lib.basis_sym_search_describe, pointer)
        super().__init__(pointer, lib.basis_sym_search_array, facts)
        self._n_jobs = n_jobs

    def propose(self) -> bool:
        """Move ``facts`` on to the next batch. False at the end."""
        search, batch = self._pointer, ffi.new("uint32_t *")
        run_monitored(lambda run: lib.basis_sym_search_propose(search, run, batch), self._n_jobs)
        self.facts = read_json(lib.basis_sym_search_describe, search)
        return bool(batch[0])

    def candidates(self) -> Floats:
        """Of shape (candidates, terms, 5): source a, source b, op, p0 and p1."""
        return self._array(lib.BASIS_SYM_CANDIDATES).reshape(-1, self.facts["terms"], 5)

    def solve(self, means: Floats, triangles: Floats) -> Floats:
        """A row of results per candidate, in which the two losses are still to be written."""
        factors = np.hstack([means, triangles.reshape(len(means), -1)])
        results = np.zeros((len(means), self.facts["terms"] + 3))
        check(lib.basis_sym_search_solve(self._pointer, *_doubles(factors), *_doubles(results)))
        return results

    def accept(self, results: Floats) -> None:
        batch = self.facts["batch"]["id"]
        check(lib.basis_sym_search_accept(self._pointer, batch, *_doubles(results)))

    def finish(self) -> Handle:
        model = ffi.new("basis_sym_model **")
        check(lib.basis_sym_search_finish(self._pointer, model))
        return Handle(ffi.gc(model[0], lib.basis_sym_model_free))


class Measures(NamedTuple):
    loss: float
    valid_loss: float
    objective: float


class Refinement(_Problem):
    def __init__(
        self, handle: Handle, params: Mapping[str, Any], index: int, data: Data, n_jobs: int | None
    ) -> None:
        with data_view(data) as rows:
            arguments = handle.pointer, params_document(params), index, rows
            pointer = new_object(
                "basis_sym_refinement", lib.basis_sym_refinement_new, arguments, n_jobs
            )
        facts = read_json(lib.basis_sym_refinement_describe, pointer)
        super().__init__(pointer, lib.basis_sym_refinement_array, facts)
        self._model = handle  # which must outlive the refinement
        self.before = Measures(**facts["before"])

    def constants(self, field: str) -> Array:
        """One of value, low, high, float32 and priced, for every constant."""
        return np.array([constant[field] for constant in self.facts["constants"]])

    def commit(self, constants: Floats, tolerance: float) -> tuple[Handle | None, Measures]:
        """A new model if the engine keeps these constants, and its measures of them."""
        after = ffi.new("double[3]")

        def judge(run: Pointer, place: Pointer) -> Any:
            given = *_doubles(constants), tolerance
            return lib.basis_sym_refinement_commit(self._pointer, *given, run, after, place)

        pointer = new_object("basis_sym_model", judge, (), None)
        return Handle(pointer) if pointer else None, Measures(*after)


def _doubles(array: Floats) -> tuple[Pointer, int]:
    return ffi.from_buffer("double[]", array), array.size
