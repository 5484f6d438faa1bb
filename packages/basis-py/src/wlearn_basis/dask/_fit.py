"""Fitting: fix the map from a sample, summarise each partition, merge and solve.

Summaries travel as checkpoints, whose size Dask can see and which it can spill.
"""

from collections.abc import Mapping
from functools import partial
from typing import Any, TypeVar

import dask
import numpy as np

from .._basis.estimator import BasisEstimator
from .._basis.fit import Fit
from .._basis.handle import FAST, STABLE, Handle
from .._engine.calls import IllConditionedError
from .._engine.table import PLACE, Data
from .._inputs.tables import read_features, read_optional
from ..errors import ValidationError
from ._partitions import TASK_THREADS, naming_partition, reduce_in_tree, require_estimator, split
from ._survey import Plan, Survey, class_totals, draw_sample, merge_surveys, survey_partition

Estimator = TypeVar("Estimator", bound=BasisEstimator)

_SAMPLE_ROWS = 8192


def fit(model: Estimator, X: Any, y: Any, sample_weight: Any = None) -> Estimator:
    """Fit a ridge model on partitioned rows, and return it. After an error it is as it was.

    The levels, the map and the automatic settings come from a seeded sample of all the
    partitions. They are computed twice. If that is costly, persist the whole table, and take X
    and y from it afterwards.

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
    plan = Plan(size, int(params["seed"]), model._kind == "classifier")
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
    rows = draw_sample(plan, survey)
    sample = Data(rows.x, rows.y, rows.weights[:, np.newaxis])
    classes = class_totals(survey) if plan.classify else None
    try:
        return Fit(Handle.start(kind, params, sample, classes, survey.count, mode))
    except ValidationError as error:
        raise _relocated(error, rows.origins, survey) from None


def _relocated(error: ValidationError, origins: Any, survey: Survey) -> ValidationError:
    """The engine has counted the rows of the sample, or of the list of labels."""
    message = str(error)
    if message.startswith("classes "):
        places = [f"{row} of partition {at}" for _, (at, row), _ in survey.labels.values()]
        message = PLACE.sub(lambda row: places[int(row[0])], message.replace("classes", "y", 1))
    elif place := PLACE.search(message):
        partition, row = origins[int(place[0])]
        message = f"in partition {partition}, {PLACE.sub(str(row), message, count=1)}"
    return ValidationError(message)


def _summarise(start: bytes, index: int, X: Any, y: Any, sample_weight: Any) -> bytes:
    stream = Fit.from_bytes(start)
    with naming_partition(index):
        x, target = read_features(X, stream.handle.feature_names), stream.read_target(y)
        data = Data(x, target, read_optional(sample_weight, "sample_weight"))
        return stream.add(data, TASK_THREADS).to_bytes()


def _merge(first: bytes, *others: bytes) -> bytes:
    merged = Fit.from_bytes(first).handle
    for other in others:
        merged = merged.merge(Fit.from_bytes(other).handle, TASK_THREADS)
    return Fit(merged).to_bytes()
