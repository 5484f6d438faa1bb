"""The engine's survey of a partition: a bounded sample of its rows, which merges with others."""

from collections.abc import Mapping
from typing import Any

from .._engine.calls import KINDS, read_bytes
from .._engine.table import Data, data_view
from .._inputs.tables import read_columns, read_features, read_labels, read_optional
from .._model.params import params_document
from .._native import ffi, lib
from ._partitions import TASK_THREADS, naming_partition

TASK_RUN = ffi.new("basis_run *", {"threads": TASK_THREADS})


def read_partition(kind: str, X: Any, y: Any, sample_weight: Any) -> Data:
    target = read_labels(y) if kind == "classifier" else read_columns(y, "y")
    return Data(read_features(X), target, read_optional(sample_weight, "sample_weight"))


def survey_partition(
    kind: str, params: Mapping[str, Any], index: int, X: Any, y: Any, sample_weight: Any
) -> bytes:
    with naming_partition(index), data_view(read_partition(kind, X, y, sample_weight)) as rows:
        return read_bytes(lib.basis_survey, KINDS[kind], params_document(params), rows, TASK_RUN)


def merge_surveys(kind: str, params: Mapping[str, Any], merged: bytes, *others: bytes) -> bytes:
    for other in others:
        pair = merged, len(merged), other, len(other)
        merged = read_bytes(
            lib.basis_survey_merge, KINDS[kind], params_document(params), *pair, TASK_RUN
        )
    return merged
