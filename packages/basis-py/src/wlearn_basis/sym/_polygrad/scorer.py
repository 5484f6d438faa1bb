"""A family search whose candidates are scored on the device."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..._engine.calls import Floats
from ..._engine.monitor import Progress, reporter
from ..._engine.table import Data
from .._handle import Handle
from .._params import lookup
from .._stepping import FamilySearch
from .device import Device, Tiling, open_device
from .graphs import Graphs

PHASE_SPACING = 2e-6
_UNUSABLE = np.finfo(np.float64).max


def fit_family(
    kind: str,
    params: Mapping[str, Any],
    data: Data,
    n_jobs: int | None,
    progress: Progress,
    runtime: Any,
) -> Handle:
    search = FamilySearch(kind, params, data, n_jobs)
    with reporter(progress) as report, open_device(runtime, search.facts["scorer_dtype"]) as device:
        scorer = Scorer(device, search, bool(lookup(params, "hierarchical")))
        while True:
            pending = search.propose()
            if report is not None:
                report("searching", search.facts["progress"])
            if not pending:
                return search.finish()
            search.accept(scorer.score())


class Scorer:
    """Keeps a search's rows on the device, and scores its pending batch."""

    def __init__(self, device: Device, search: FamilySearch, hierarchical: bool) -> None:
        self._device, self._search = device, search
        terms, width = search.facts["terms"], search.facts["batch_size"]
        rows, self._train_rows = search.facts["rows"], search.facts["train_rows"]
        self._tiling = tiling = Tiling(rows, width * (terms + 2))
        training = np.arange(rows) < self._train_rows
        roots = np.sqrt(search.weights() * np.array([training, ~training]))
        self._inputs = list(map(device.upload, tiling.values(search.inputs())))
        self._roots = list(map(device.upload, tiling.weights(roots)))
        self._targets = [device.empty(tiling.length) for _ in self._inputs]
        self._aim: tuple[int, bool] | None = None
        # Polishing can ask for one candidate at a time, which is not worth a whole batch's work.
        self._single = Graphs(device, 1, terms, hierarchical)
        self._batched = Graphs(device, width, terms, hierarchical)

    def score(self) -> Floats:
        self._load_targets()
        candidates = self._search.candidates()
        count, terms, _ = candidates.shape
        graphs = self._single if count == 1 else self._batched
        graphs.load(candidates)
        training = range(-(-self._train_rows // self._tiling.step))
        with np.errstate(all="ignore"):  # candidates may overflow
            means, triangles = self._factor(graphs, training)
            results = self._search.solve(means[:count], triangles[:count])
            losses, phases = self._measure(graphs, results[:, : terms + 1], training[-1])
            usable = np.isfinite(losses.sum(1) + triangles.sum((1, 2)))[:count]
        if self._train_rows == self._search.facts["rows"]:
            losses[:, 1] = losses[:, 0]
        _check_phases(phases[:count][usable], self._device.dtype)
        results[:, -2:] = np.where(usable[:, None], losses[:count], _UNUSABLE)
        return results

    def _load_targets(self) -> None:
        batch = self._search.facts["batch"]
        aim = batch["head"], batch["standardised"]
        if aim != self._aim:
            tiles = self._tiling.values(self._search.targets())
            for tensor, tile in zip(self._targets, tiles, strict=True):
                self._device.write(tensor, tile)
            self._aim = aim

    def _factor(self, graphs: Graphs, tiles: range) -> tuple[Floats, Floats]:
        merged = None
        for tile in tiles:
            graphs.evaluate(self._inputs[tile])
            origin, triangle = graphs.factor(self._targets[tile], self._roots[tile])
            both = None if merged is None else np.concatenate([merged, triangle], 1)
            merged = triangle if both is None else np.linalg.qr(both, "r")
        assert merged is not None
        return origin + merged[:, 0, 1:] / merged[:, 0, :1], merged[:, 1:, 1:]

    def _measure(self, graphs: Graphs, readouts: Floats, present: int) -> tuple[Floats, Floats]:
        """Starts with the tile whose terms are still on the device."""
        graphs.load_readouts(readouts)
        losses, phases = graphs.measure(self._targets[present], self._roots[present])
        for tile in range(self._tiling.count):
            if tile != present:
                graphs.evaluate(self._inputs[tile])
                more, others = graphs.measure(self._targets[tile], self._roots[tile])
                losses, phases = losses + more, np.maximum(phases, others)
        return losses, phases


def _check_phases(phases: Floats, dtype: str) -> None:
    largest = phases.max(initial=0)
    if np.spacing(np.dtype(dtype).type(largest)) > PHASE_SPACING:
        wider = "scorer_dtype='float64' or " if dtype == "float32" else ""
        raise FloatingPointError(
            f"a cos term has a phase of {largest:.3g}, which {dtype} cannot resolve to "
            f"{PHASE_SPACING:g}; use {wider}backend='c', standardise the columns of X, "
            "or leave cos out of the operators"
        )
