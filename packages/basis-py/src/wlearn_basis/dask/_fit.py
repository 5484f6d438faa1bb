"""Fitting: fix the map from a sample, summarise each partition, merge and solve.

Summaries travel as checkpoints, whose size Dask can see and which it can spill.
"""

from collections.abc import Mapping
from functools import partial
from typing import Any, TypeVar

import dask
import numpy as np

from .._basis.estimator import BasisEstimator
from .._basis.extras import Extras
from .._basis.fit import Fit
from .._basis.handle import FAST, STABLE, Handle
from .._basis.params import coded_params
from .._engine.calls import IllConditionedError
from .._inputs.arrays import read_features, read_weights
from .._inputs.frames import column_names
from .._inputs.labels import code_labels
from .._wlrn.names import Names
from ..errors import ValidationError
from ._partitions import TASK_THREADS, naming_partition, reduce_in_tree, require_estimator, split
from ._survey import Plan, Survey, draw_sample, merge_surveys, survey_partition

Estimator = TypeVar("Estimator", bound=BasisEstimator)

_SAMPLE_ROWS = 8192


def fit(model: Estimator, X: Any, y: Any, sample_weight: Any = None) -> Estimator:
    """Fit a ridge model on partitioned rows, and return it. After an error it is as it was.

    The map and the automatic settings come from a seeded sample of all the partitions. The
    partitions are computed twice, so persist them if they are costly and fit in memory.

    Parameters
    ----------
    model : BasisRegressor or BasisClassifier
    X : Dask array or DataFrame of shape (rows, features)
    y, sample_weight : Dask array, Series or DataFrame
        Partitioned like X. Arrays of known lengths are rechunked to match it.
    """
    require_estimator(model)
    model._check_alive()
    params = model._engine_params()
    model._check_params(params)
    partitions = list(enumerate(split(X, y, sample_weight)))

    width = params["n_components"]
    size = _SAMPLE_ROWS if width == "auto" else max(_SAMPLE_ROWS, int(width))
    plan = Plan(size, int(params["seed"]), model._kind == "classifier", column_names(X))
    look = dask.delayed(partial(survey_partition, plan))
    surveys = [look(index, *parts) for index, parts in partitions]
    survey = reduce_in_tree(partial(merge_surveys, plan), surveys)
    if not survey.count:
        raise ValidationError("X has no rows of positive weight; at least 1 is required")

    def solved(mode: int) -> Fit:
        stream = _start(model._kind, params, plan, survey, mode)
        start = dask.delayed(stream.to_bytes())
        summaries = [dask.delayed(_summarise)(start, index, *parts) for index, parts in partitions]
        return Fit.from_bytes(reduce_in_tree(_merge, summaries)).without_state(params["n_jobs"])

    try:
        result = solved(FAST)
    except IllConditionedError:
        result = solved(STABLE)
    return model._adopt(result)


def _start(kind: str, params: Mapping[str, Any], plan: Plan, survey: Survey, mode: int) -> Fit:
    x, y, weights, _ = draw_sample(plan, survey)
    classes = labels = None
    if plan.classify:
        codes, labels = code_labels(survey.labels)
        totals = np.array(list(survey.totals.values()))
        y, classes = codes[y], np.column_stack([codes, totals])[totals > 0]
    native, column = coded_params(kind, params, labels), weights[:, np.newaxis]
    handle = Handle.start(native, (x, y, column), classes, params["n_jobs"], survey.count, mode)
    return Fit(handle, Names(plan.names, labels), Extras.of_fit(params))


def _summarise(start: bytes, index: int, X: Any, y: Any, sample_weight: Any) -> bytes:
    stream = Fit.from_bytes(start)
    with naming_partition(index):
        x, weights = read_features(X, stream.names.features), read_weights(sample_weight)
        return stream.add((x, stream.training_target(y), weights), TASK_THREADS).to_bytes()


def _merge(first: bytes, *others: bytes) -> bytes:
    stream = Fit.from_bytes(first)
    merged = stream.handle
    for other in others:
        merged = merged.merge(Fit.from_bytes(other).handle, TASK_THREADS)
    return stream.with_handle(merged).to_bytes()
