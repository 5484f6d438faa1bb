"""The passes over every partition that the engine asks for while it fits the default model."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import dask
from dask.delayed import Delayed
from dask.utils import parse_bytes

from .._engine.calls import read_bytes
from .._engine.table import data_view
from .._native import lib
from ._partitions import merge_in_tree, naming_partition, reduce_in_tree
from ._survey import TASK_RUN, read_partition

_LARGE_GRAPH = "distributed.admin.large-graph-warning-threshold"
# Each task answers with sums for every coefficient, however few rows it has. Sending and merging
# those costs about as much as summing kept rows of this many times the request's size.
_KEPT_PER_REQUEST = 16


class Passes:
    """Runs them. What a partition keeps between passes stays on its worker."""

    def __init__(self, kind: str, partitions: Sequence[tuple[int, tuple[Any, ...]]]) -> None:
        self._kind, self._partitions = kind, partitions
        self._kept: Sequence[Delayed] = ()
        self._is_joined = False

    def __call__(self, which: int, request: bytes) -> bytes:
        # A request holds a model, and is in the graph so that a lost worker's rows can be kept
        # again. Dask's advice against large graphs is nothing that the caller could follow.
        usual = parse_bytes(dask.config.get(_LARGE_GRAPH, "10MB"))
        with dask.config.set({_LARGE_GRAPH: usual + len(request)}):
            return self._run(which, request)

    def _run(self, which: int, request: bytes) -> bytes:
        shared = dask.delayed(request)
        if which == lib.BASIS_PASS_SUMS:
            if not self._is_joined:
                self._kept = _joined(self._kept, _KEPT_PER_REQUEST * len(request))
                self._is_joined = True
            answers = [dask.delayed(_sum)(shared, kept) for kept in self._kept]
        else:
            read = dask.delayed(partial(_read, self._kind))
            answers = [read(shared, index, *parts) for index, parts in self._partitions]
        if which != lib.BASIS_PASS_KEEP:
            return reduce_in_tree(partial(_merge, which), answers)
        self._kept, self._is_joined = dask.persist(*answers), False
        return b""


def _joined(kept: Sequence[Delayed], least_size: int) -> Sequence[Delayed]:
    """Neighbours merged until each but the last has this many bytes."""
    groups: list[list[Delayed]] = []
    missing = 0
    for part, size in zip(kept, dask.compute(*map(dask.delayed(len), kept)), strict=True):
        if missing <= 0:
            groups.append([])
            missing = least_size
        groups[-1].append(part)
        missing -= size
    merge = partial(_merge, lib.BASIS_PASS_KEEP)
    joined: Sequence[Delayed] = dask.persist(*(merge_in_tree(merge, group) for group in groups))
    return joined


def _read(kind: str, request: bytes, index: int, X: Any, y: Any, sample_weight: Any) -> bytes:
    with naming_partition(index), data_view(read_partition(kind, X, y, sample_weight)) as rows:
        return read_bytes(lib.basis_pass_read, request, len(request), rows, TASK_RUN)


def _sum(request: bytes, kept: bytes) -> bytes:
    return read_bytes(lib.basis_pass_sum, request, len(request), kept, len(kept), TASK_RUN)


def _merge(which: int, merged: bytes, *others: bytes) -> bytes:
    for other in others:
        merged = read_bytes(lib.basis_pass_merge, which, merged, len(merged), other, len(other))
    return merged
