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
from .._engine.table import Column, Matrix, Table
from .._inputs.labels import as_label, labels_in
from .._inputs.tables import read_columns, read_features, read_labels
from ..errors import ValidationError
from ._partitions import naming_partition
from ._rows import bytes_of, join, take

_ROWS_PER_CLASS = 8


@dataclass(frozen=True)
class Plan:
    size: int
    seed: int
    classify: bool


class Rows(NamedTuple):
    x: Matrix
    y: Matrix
    classes: Array  # positions among the survey's labels; all 0 without labels
    weights: Floats
    priorities: Floats  # logarithms, which no weight can overflow
    origins: Array  # the partition of each row, and its position there

    def take(self, chosen: Array) -> "Rows":
        rows = np.flatnonzero(chosen)
        return Rows(take(self.x, rows), take(self.y, rows), *(array[rows] for array in self[2:]))


class Label(NamedTuple):
    cell: Any  # a table of one row, which holds it as y did
    origin: tuple[int, int]
    total: float  # of its rows' weights


@dataclass(frozen=True)
class Survey:
    count: int  # of the rows of positive weight
    labels: dict[Any, Label]
    candidates: Rows  # the sample, and the rows that set its thresholds, in their first order

    def __sizeof__(self) -> int:
        # Dask's scheduler asks this.
        x, y = self.candidates[:2]
        return bytes_of(x) + bytes_of(y) + sum(array.nbytes for array in self.candidates[2:])


def survey_partition(plan: Plan, index: int, X: Any, y: Any, sample_weight: Any) -> Survey:
    with naming_partition(index):
        x = read_features(X)
        target = read_labels(y) if plan.classify else read_columns(y, "y")
        weights = np.ones(len(x)) if sample_weight is None else _read_weights(sample_weight)
        for name, length in (("y", len(target)), ("sample_weight", len(weights))):
            if length != len(x):
                raise ValidationError(f"{name} has {length} rows, but X has {len(x)}")

    kept = np.flatnonzero(weights > 0)
    labels, classes = (
        _count_labels(target, weights, index) if plan.classify else ({}, np.zeros(len(x), int))
    )
    weights, classes = weights[kept], classes[kept]
    # Minus the logarithm of a uniform number is exponential.
    random = np.random.default_rng([plan.seed, index])
    priorities = np.log(weights) + random.standard_exponential(len(kept))
    chosen = priorities >= _thresholds(plan, priorities, classes)
    sampled = kept[chosen]
    origins = np.column_stack([np.full(len(sampled), index), sampled])
    per_row = classes[chosen], weights[chosen], priorities[chosen], origins
    return Survey(len(kept), labels, Rows(take(x, sampled), take(target, sampled), *per_row))


def merge_surveys(plan: Plan, *surveys: Survey) -> Survey:
    labels: dict[Any, Label] = {}
    for key, label in (item for survey in surveys for item in survey.labels.items()):
        first = labels.get(key, label._replace(total=0.0))
        labels[key] = first._replace(total=first.total + label.total)
    parts = [_relabelled(survey, list(labels)) for survey in surveys if survey.count]
    if not parts:
        return replace(surveys[0], labels=labels)
    xs, ys, *arrays = zip(*parts, strict=True)
    rows = Rows(join(xs, "X"), join(ys, "y"), *map(np.concatenate, arrays))
    candidates = rows.take(rows.priorities >= _thresholds(plan, rows.priorities, rows.classes))
    return Survey(sum(survey.count for survey in surveys), labels, candidates)


def class_totals(survey: Survey) -> Table:
    """Each label beside its total weight."""
    cells, _, weights = zip(*survey.labels.values(), strict=True)
    labels, totals = join(cells, "y"), Column(numbers=np.array(weights))
    assert isinstance(labels, Table)
    return Table(len(labels), [*labels.columns, totals])


def draw_sample(plan: Plan, survey: Survey) -> Rows:
    """A sample whose mean weight estimates that of all the rows. If they are few, it is them."""
    rows = survey.candidates
    thresholds = _thresholds(plan, rows.priorities, rows.classes)
    chosen = rows.priorities > thresholds
    share = chosen.sum() / survey.count
    weights = np.maximum(rows.weights * share, np.exp(thresholds + np.log(share)))
    return rows._replace(weights=weights).take(chosen)


def _read_weights(sample_weight: Any) -> Floats:
    """Sampling needs them before the engine has seen them."""
    matrix = read_columns(sample_weight, "sample_weight")
    if matrix.shape[1] != 1:
        raise ValidationError(f"sample_weight must be a vector; it has {matrix.shape[1]} columns")
    numbers = matrix.columns[0].numbers if isinstance(matrix, Table) else matrix[:, 0]
    weights = np.full(len(matrix), np.nan) if numbers is None else numbers.astype(np.float64)
    if not np.isfinite(weights).all():
        row = np.isfinite(weights).argmin()
        raise ValidationError(f"sample_weight has no finite number at row {row}")
    return weights


def _count_labels(y: Any, weights: Floats, index: int) -> tuple[dict[Any, Label], Array]:
    """The distinct cells of a column, gaps being one, and each row's position among them."""
    _, numbers, codes, _ = y.columns[0]
    keys = np.zeros(len(y), int) if numbers is None else np.unique(numbers, return_inverse=True)[1]
    if codes is not None:
        keys = np.where(codes < 0, -1 - keys, codes)
    _, rows, positions = np.unique(keys, return_index=True, return_inverse=True)
    labels = {}
    for row, total in zip(rows.tolist(), np.bincount(positions, weights).tolist(), strict=True):
        cell: Any = take(y, np.array([row]))
        labels[_key(labels_in(cell)[0])] = Label(cell, (index, row), total)
    return labels, positions


def _key(label: Any) -> Any:
    # NaN equals nothing, and True equals 1.
    return (str(label),) if isinstance(label, bool) or as_label(label) is None else label


def _thresholds(plan: Plan, priorities: Floats, classes: Array) -> Floats:
    """The priority that each row must exceed to be sampled."""
    overall = _highest_left_out(priorities, plan.size)
    if not plan.classify:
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


def _relabelled(survey: Survey, labels: list[Any]) -> Rows:
    rows = survey.candidates
    if not labels:
        return rows
    position = {label: index for index, label in enumerate(labels)}
    new = np.array([position[label] for label in survey.labels])
    return rows._replace(classes=new[rows.classes])
