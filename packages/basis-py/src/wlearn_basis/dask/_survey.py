"""One pass that counts the rows and classes of all partitions, and samples their rows.

This is priority sampling (Duffield, Lund and Thorup). A row of weight w has priority w/u, for a
uniform u, and a sample is the rows of highest priority, so samples merge in any order. A sampled
row stands for the weight max(w, t), where t is the highest priority left out. Each class also
keeps its own best few rows, with its own t.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from .._engine.calls import Array, Floats
from .._inputs.arrays import read_columns, read_features, read_weights
from .._inputs.cells import all_finite, require_finite
from .._inputs.labels import Label, Table, distinct_labels, label_kind
from ..errors import ValidationError
from ._partitions import naming_partition

_ROWS_PER_CLASS = 8


@dataclass(frozen=True)
class Plan:
    size: int
    seed: int
    classify: bool
    names: tuple[str, ...] | None = None  # of X's columns


class Rows(NamedTuple):
    x: Array
    y: Array  # one column of positions in the survey's labels, if it has any
    weights: Floats
    priorities: Floats  # logarithms, which no weight can overflow

    def take(self, chosen: Array) -> "Rows":
        return Rows(*(array[chosen] for array in self))


@dataclass(frozen=True)
class Survey:
    count: int  # of the rows of positive weight
    totals: dict[Label, float]  # the weight of each label, in sorted order
    candidates: Rows  # the sample, and the rows that set its thresholds, in their first order

    @property
    def labels(self) -> Table:
        return tuple(self.totals)

    def __sizeof__(self) -> int:
        # Dask's scheduler asks this.
        return sum(array.nbytes for array in self.candidates)


def survey_partition(plan: Plan, index: int, X: Any, y: Any, sample_weight: Any) -> Survey:
    with naming_partition(index):
        x, given = read_features(X, plan.names), read_weights(sample_weight)
        labels, target = distinct_labels(y) if plan.classify else ((), read_columns(y, "y"))
        weights = np.ones(len(x)) if given is None else given[:, 0].astype(np.float64)
        for name, array in (("y", target), ("sample_weight", weights)):
            if len(array) != len(x):
                raise ValidationError(f"{name} has {len(array)} rows, but X has {len(x)}")
            require_finite(array, name)

        kept = np.flatnonzero(weights > 0)
        weights = weights[kept]
        # Minus the logarithm of a uniform number is exponential.
        random = np.random.default_rng([plan.seed, index])
        priorities = np.log(weights) + random.standard_exponential(len(kept))
        classes = target[kept] if plan.classify else None
        chosen = priorities >= _thresholds(priorities, classes, plan.size)
        sampled = kept[chosen]
        # The engine checks every row later, but would number these as rows of the sample.
        if not all_finite(x[sampled]):
            require_finite(x, "X")

    totals = [] if classes is None else np.bincount(classes, weights, len(labels)).tolist()
    column = target[:, np.newaxis] if plan.classify else target
    rows = Rows(x[sampled], column[sampled], weights[chosen], priorities[chosen])
    return Survey(len(kept), dict(zip(labels, totals, strict=True)), rows)


def merge_surveys(plan: Plan, *surveys: Survey) -> Survey:
    _refuse_mixture(surveys)
    labels = sorted({label for survey in surveys for label in survey.totals})
    totals = {label: sum(survey.totals.get(label, 0.0) for survey in surveys) for label in labels}
    count = sum(survey.count for survey in surveys)
    parts = [_relabelled(survey, labels) for survey in surveys if survey.count]
    if not parts:
        return replace(surveys[0], totals=totals)
    _refuse_unequal_widths(parts)
    rows = Rows(*map(np.concatenate, zip(*parts, strict=True)))
    return Survey(count, totals, rows.take(rows.priorities >= _row_thresholds(plan, rows)))


def draw_sample(plan: Plan, survey: Survey) -> Rows:
    """A sample whose mean weight estimates that of all the rows. If they are few, it is them."""
    rows = survey.candidates
    thresholds = _row_thresholds(plan, rows)
    chosen = rows.priorities > thresholds
    share = chosen.sum() / survey.count
    weights = np.maximum(rows.weights * share, np.exp(thresholds + np.log(share)))
    return rows._replace(weights=weights).take(chosen)


def _row_thresholds(plan: Plan, rows: Rows) -> Floats:
    return _thresholds(rows.priorities, rows.y[:, 0] if plan.classify else None, plan.size)


def _thresholds(priorities: Floats, classes: Array | None, size: int) -> Floats:
    """The priority that each row must exceed to be sampled."""
    overall = _highest_left_out(priorities, size)
    if classes is None:
        return np.broadcast_to(overall, priorities.shape)
    count = classes.max(initial=0) + 1
    by_class = np.full(count, overall)
    sampled = np.bincount(classes[priorities > overall], minlength=count)
    for rare in np.flatnonzero(sampled <= _ROWS_PER_CLASS):
        own = _highest_left_out(priorities[classes == rare], _ROWS_PER_CLASS)
        by_class[rare] = min(overall, own)
    return by_class[classes]


def _highest_left_out(priorities: Floats, size: int) -> float:
    if len(priorities) <= size:
        return -np.inf
    return float(np.partition(priorities, -size - 1)[-size - 1])


def _relabelled(survey: Survey, labels: list[Label]) -> Rows:
    rows = survey.candidates
    if not labels:
        return rows
    position = {label: index for index, label in enumerate(labels)}
    return rows._replace(y=np.array([position[label] for label in survey.totals])[rows.y])


def _refuse_mixture(surveys: tuple[Survey, ...]) -> None:
    examples = {label_kind(label): label for survey in surveys for label in survey.labels[:1]}
    if len(examples) > 1:
        listed = " and ".join(map(repr, examples.values()))
        raise ValidationError(f"the partitions of y mix types of label: {listed}")


def _refuse_unequal_widths(parts: list[Rows]) -> None:
    for name, arrays in (("X", [rows.x for rows in parts]), ("y", [rows.y for rows in parts])):
        widths = sorted({array.shape[1] for array in arrays})
        if len(widths) > 1:
            raise ValidationError(f"the partitions of {name} differ in their columns: {widths}")
