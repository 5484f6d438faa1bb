"""Dask collections as partitions of whole rows, and work over those partitions."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import dask
import dask.array as da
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


def reduce_in_tree(merge: Callable[..., Result], parts: Sequence[Delayed]) -> Result:
    """The tree depends only on the count, so timing and retries cannot change the rounding."""
    while len(parts) > 1:
        groups = (parts[start : start + _FAN_IN] for start in range(0, len(parts), _FAN_IN))
        parts = [dask.delayed(merge)(*group) if len(group) > 1 else group[0] for group in groups]
    result: Result = parts[0].compute()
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
    if len(parts) != X.npartitions:
        raise ValidationError(
            f"{name} has {len(parts)} partitions, but X has {X.npartitions}. Dask may regroup "
            f"what is persisted apart: persist the whole table, then take X and {name} from it"
        )
    return parts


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
