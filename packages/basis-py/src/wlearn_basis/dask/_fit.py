"""Fitting: survey the partitions, and fit the default model on the survey and by passes.

For one map, the survey fixes that map; then each partition is summarised, and the summaries merged
and solved. Surveys and summaries travel as bytes, whose size Dask can see and which it can spill.
"""

from functools import partial
from typing import Any, TypeVar

import dask

from .._basis.estimator import BasisEstimator
from .._basis.fit import Fit
from .._basis.handle import FAST, STABLE, Handle
from .._engine.calls import IllConditionedError
from .._engine.table import Data
from .._inputs.tables import read_features, read_optional
from ._partitions import TASK_THREADS, naming_partition, reduce_in_tree, require_estimator, split
from ._passes import Passes
from ._survey import merge_surveys, survey_partition

Estimator = TypeVar("Estimator", bound=BasisEstimator)


def fit(model: Estimator, X: Any, y: Any, sample_weight: Any = None) -> Estimator:
    """Fit a model on partitioned rows, and return it. After an error it is as it was.

    A large seeded sample chooses the default model's structure, and passes over all rows then find
    its levels and correct its effects. For one map, such a sample fixes the levels, the map and the
    automatic settings, and the readout is then fitted on all rows. Either way the partitions are
    computed more than once.

    Parameters
    ----------
    model : BasisRegressor or BasisClassifier
    X : Dask array or DataFrame of shape (rows, features)
    y, sample_weight : Dask array, Series or DataFrame
        In the order of X. With another number of partitions, they are cut to match it.
    """
    require_estimator(model)
    model._check_alive()
    started_with, params = model._fit_params(), model._engine_params()
    model._check_params(params)
    partitions = list(enumerate(split(X, y, sample_weight)))

    look = dask.delayed(partial(survey_partition, model._kind, params))
    surveys = [look(index, *parts) for index, parts in partitions]
    survey = reduce_in_tree(partial(merge_surveys, model._kind, params), surveys)

    passes = Passes(model._kind, partitions)

    def solved(mode: int) -> Fit:
        stream = Fit(Handle.from_survey(model._kind, params, survey, mode, passes))
        if not stream.handle.has_state:
            return stream
        start = dask.delayed(stream.to_bytes())
        summaries = [dask.delayed(_summarise)(start, index, *parts) for index, parts in partitions]
        return Fit.from_bytes(reduce_in_tree(_merge, summaries)).without_state(params["n_jobs"])

    try:
        result = solved(FAST)
    except IllConditionedError:
        result = solved(STABLE)
    return model._adopt(result, started_with)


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
