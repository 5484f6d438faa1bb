"""Lazy predictions, a partition at a time."""

from typing import Any

import dask
import dask.array as da
import numpy as np

from .._basis.estimator import BasisEstimator
from .._basis.fit import Fit
from .._engine.calls import Array
from .._inputs.tables import read_features
from ._partitions import TASK_THREADS, naming_partition, require_estimator, whole_rows


def predict(model: BasisEstimator, X: Any) -> Any:
    """The lazy predictions of the model as it is now, partitioned like X.

    A Dask array gives a Dask array. A Dask DataFrame gives a Series with its index, or a
    DataFrame for a regressor with several outputs.
    """
    require_estimator(model)
    fit, X = model._fitted().without_state(model.n_jobs), whole_rows(X)
    # One key in the graph, so that each worker receives the model once.
    shared, empty = dask.delayed(fit, traverse=False), _no_predictions(fit)
    if not isinstance(X, da.Array):
        meta = _indexed(empty, X._meta.index)
        return X.map_partitions(_predict_frame, shared, meta=meta, enforce_metadata=False)
    return X.map_blocks(
        _predict_block,
        shared,
        chunks=(X.chunks[0], *empty.shape[1:]),
        drop_axis=1 if empty.ndim == 1 else [],
        meta=empty,
    )


def _predict_block(X: Any, fit: Fit, block_id: tuple[int, ...]) -> Array:
    if not len(X):
        return _no_predictions(fit)
    with naming_partition(block_id[0]):
        return fit.predict(read_features(X, fit.handle.feature_names), TASK_THREADS)


def _predict_frame(X: Any, fit: Fit, partition_info: Any = None) -> Any:
    return _indexed(_predict_block(X, fit, (partition_info["number"],)), X.index)


def _no_predictions(fit: Fit) -> Array:
    if fit.handle.classes:
        return fit.decode([])
    return np.empty((0, fit.handle.n_outputs) if fit.handle.n_outputs > 1 else 0)


def _indexed(predictions: Array, index: Any) -> Any:
    import pandas as pd

    container = pd.Series if predictions.ndim == 1 else pd.DataFrame
    # Arrow cannot tell from an empty column of objects that they will be text.
    dtype = "string" if predictions.dtype == object else predictions.dtype
    return container(predictions, index=index, dtype=dtype)
