"""Intervals and quantiles in the form of wlearn's Prediction."""

import reprlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from wlearn.prediction import Prediction

from .._engine.calls import Floats
from .._engine.values import is_number
from ..errors import ValidationError


@dataclass(kw_only=True)
class IntervalPrediction(Prediction):
    """wlearn's Prediction, which is also the pair ``(lower, upper)``.

    Each is shaped as ``predict``, with one more axis at the end for a list of coverages.
    """

    lower: Floats = field(repr=False)
    upper: Floats = field(repr=False)

    def __iter__(self) -> Iterator[Floats]:
        return iter((self.lower, self.upper))

    def __len__(self) -> int:
        return 2

    def __getitem__(self, index: int) -> Floats:
        return (self.lower, self.upper)[index]


def read_probabilities(given: object, name: str) -> Floats:
    """A number as an array of no axes, or a list as one of one. The engine checks the values."""
    values = np.array(given, object)
    if values.ndim > 1 or not all(map(is_number, values.flat)):
        raise ValidationError(
            f"{name} must be a number or a list of numbers; got {reprlib.repr(given)}"
        )
    return values.astype(float)


def interval_prediction(bounds: Floats, coverages: Floats, outputs: int) -> IntervalPrediction:
    return IntervalPrediction(
        **_axes(len(bounds), outputs),
        interval=bounds.ravel(),
        coverage_levels=coverages.ravel(),
        lower=bounds[..., 0].copy(),
        upper=bounds[..., 1].copy(),
    )


def quantile_prediction(quantiles: Floats, levels: Floats, outputs: int) -> Prediction:
    return Prediction(
        **_axes(len(quantiles), outputs),
        quantiles=quantiles.ravel(),
        quantile_levels=levels.ravel(),
    )


def _axes(rows: int, outputs: int) -> dict[str, Any]:
    kind = "multioutput" if outputs > 1 else "regression"
    return {"task_kind": kind, "rows": rows, "target_count": outputs}
