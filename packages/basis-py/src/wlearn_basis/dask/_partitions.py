"""Dask collections as partitions of whole rows, and work over those partitions."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Any, TypeVar

import dask
import dask.array as da
import numpy as np
from dask.delayed import Delayed

from .._basis.estimator import BasisEstimator
from ..errors import ValidationError

Result = TypeVar("Result")

# Dask already runs a task on each of a worker's cores.
TASK_THREADS = 1
_FAN_IN = 4


def require_estimator(model: object) -> None:
    if not isinstance(model, BasisEstimator):
        raise ValidationError(
            f"model must be a BasisRegressor or a BasisClassifier; got {type(model).__name__}"
        )


def whole_rows(X: Any) -> Any:
    """X with every column of a row in one partition."""
    if isinstance(X, da.Array):
        if X.ndim != 2:
            raise ValidationError(f"X must be 2-D (rows by columns); got shape {X.shape}")
        return X.rechunk({1: -1})
    if dask.is_dask_collection(X) and hasattr(type(X), "columns"):
        return X
    raise ValidationError(f"X must be a Dask array or DataFrame; got {type(X).__name__}")


def split(X: Any, y: Any, sample_weight: Any) -> list[tuple[Delayed, Delayed, Delayed | None]]:
    """The X, y and weights of each partition."""
    X = whole_rows(X)
    xs, ys = _delayed_parts(X), _parts_beside(X, y, "y")
    if sample_weight is None:
        return [(x, target, None) for x, target in zip(xs, ys, strict=True)]
    return list(zip(xs, ys, _parts_beside(X, sample_weight, "sample_weight"), strict=True))


def merge_in_tree(merge: Callable[..., object], parts: Sequence[Delayed]) -> Delayed:
    """The tree depends only on the count, so timing and retries cannot change the rounding."""
    while len(parts) > 1:
        groups = (parts[start : start + _FAN_IN] for start in range(0, len(parts), _FAN_IN))
        parts = [dask.delayed(merge)(*group) if len(group) > 1 else group[0] for group in groups]
    return parts[0]


def reduce_in_tree(merge: Callable[..., Result], parts: Sequence[Delayed]) -> Result:
    result: Result = merge_in_tree(merge, parts).compute()
    return result


@contextmanager
def naming_partition(index: int) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise ValidationError(f"in partition {index}, {error}") from None


def _parts_beside(X: Any, values: Any, name: str) -> list[Delayed]:
    if not isinstance(values, da.Array | Delayed) and hasattr(values, "to_delayed"):
        parts = _delayed_parts(values)
    elif isinstance(values, da.Array) and values.ndim in (1, 2):
        parts = _delayed_parts(_chunked_like(X, values, name))
    else:
        got = f"shape {values.shape}" if isinstance(values, da.Array) else type(values).__name__
        raise ValidationError(
            f"{name} must be a Dask array, Series or DataFrame with an entry per row; got {got}"
        )
    return parts if len(parts) == X.npartitions else _cut_like(_delayed_parts(X), parts, name)


def _cut_like(xs: list[Delayed], parts: list[Delayed], name: str) -> list[Delayed]:
    """Dask regroups the columns of one table that are persisted apart, but keeps their order."""
    if not all(part.key in part.dask for part in (*xs, *parts)):
        raise ValidationError(
            f"Dask has lost partitions of X or {name}, as it may when some columns of a Parquet "
            f"table are persisted: persist the whole table, then take X and {name} from it"
        )
    lengths = dask.compute(*([dask.delayed(len)(part) for part in each] for each in (xs, parts)))
    wanted, starts = (np.cumsum([0, *each]).tolist() for each in lengths)
    if wanted[-1] != starts[-1]:
        raise ValidationError(f"{name} has {starts[-1]} rows, but X has {wanted[-1]}")
    cut = []
    for index, (x, (first, end)) in enumerate(zip(xs, pairwise(wanted), strict=True)):
        pieces = [
            dask.delayed(_rows_of)(part, max(first - start, 0), end - start)
            for part, (start, stop) in zip(parts, pairwise(starts), strict=True)
            if start < end and first < stop
        ]
        empty = dask.delayed(_rows_of)(parts[0], 0, 0)
        cut.append(dask.delayed(_joined_beside)(index, x, name, *(pieces or [empty])))
    return cut


def _rows_of(part: Any, first: int, end: int) -> Any:
    return getattr(part, "iloc", part)[first:end]


def _joined_beside(index: int, x: Any, name: str, *pieces: Any) -> Any:
    if isinstance(pieces[0], np.ndarray):
        return np.concatenate(pieces)
    # Only Dask's DataFrames need pandas.
    from dask.dataframe.dispatch import concat

    joined = concat(list(pieces))
    if hasattr(x, "iloc") and not x.index.equals(joined.index):
        raise ValidationError(
            f"in partition {index}, X and {name} are partitioned differently and differ in their "
            f"index: persist the whole table, then take X and {name} from it"
        )
    return joined


def _chunked_like(X: Any, values: da.Array, name: str) -> Any:
    chunks = {1: -1} if values.ndim == 2 else {}
    # A length that Dask does not know is NaN.
    if isinstance(X, da.Array) and X.shape[0] >= 0 and values.shape[0] >= 0:
        if values.shape[0] != X.shape[0]:
            raise ValidationError(f"{name} has {values.shape[0]} rows, but X has {X.shape[0]}")
        chunks[0] = X.chunks[0]
    return values.rechunk(chunks)


def _delayed_parts(values: Any) -> list[Delayed]:
    # Optimised apart, X and y from one table could be partitioned or shuffled differently.
    parts = values.to_delayed(optimize_graph=False)
    return list(parts.ravel() if isinstance(values, da.Array) else parts)
