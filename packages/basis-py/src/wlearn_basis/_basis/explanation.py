"""What ``explain`` and ``effect`` return."""

from dataclasses import InitVar, dataclass
from typing import Any, NamedTuple

import numpy as np

from .._engine.calls import Array, Floats
from .._engine.table import BOOLEANS, INTEGERS, LOCAL_TIMES, TIMES, Column, Matrix, Table


class Outcomes(NamedTuple):
    """What the explained scores come to, and what their words add."""

    values: Floats  # a regressor's predictions, or a classifier's probabilities
    classes: Array | None
    words: list[list[dict[str, Any]]] | None = None


class _WithOutcomes:
    # In a slot, since shap would refuse a keyword that it does not know among ``vars``.
    __slots__ = ("_outcomes",)
    _outcomes: Outcomes | None


@dataclass(frozen=True, eq=False)
class Explanation(_WithOutcomes):
    """Each column's contribution to each row's score. ``shap.Explanation(**vars(it))`` takes it.

    Attributes
    ----------
    values : ndarray of shape (rows, columns), or (rows, columns, outputs) for several scores
    base_values : ndarray of shape (rows,), or (rows, outputs)
        A row's values and its base add up to its score.
    feature_names : list of str
    data : ndarray of shape (rows, columns)
        The cells as floats, with NaN for a gap. A time is its seconds since 1970, and a level is
        its position among the sorted texts of its column in these rows.
    display_data : ndarray of shape (rows, columns)
        The cells as they were given, but with times as ISO 8601 text in UTC.
    words : list, or None unless it was asked for
        For each row, a list of each distinct word's ``column``, ``word`` and ``value``. The values
        of one text add up to its contribution.
    """

    values: Floats
    base_values: Floats
    feature_names: list[str]
    data: Floats
    display_data: Array
    outcomes: InitVar[Outcomes | None] = None

    def __post_init__(self, outcomes: Outcomes | None) -> None:
        object.__setattr__(self, "_outcomes", outcomes)

    @property
    def words(self) -> list[list[dict[str, Any]]] | None:
        return self._outcomes.words if self._outcomes else None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (*vars(self).values(), self._outcomes)


@dataclass(frozen=True, eq=False)
class Effect:
    """How the mean score follows one column.

    Attributes
    ----------
    name : str
    kind : {"number", "category", "time", "duration", "words"}
    points : ndarray of shape (points,)
        Numbers, levels as text, times in UTC, or durations in seconds. A gap is NaN, None or NaT.
    shares : ndarray of shape (points,)
        The share of the rows that each point stands for.
    values : ndarray of shape (points,), or (points, outputs) for several scores
        Their mean by those shares is 0. A word has its mean contribution where it occurs.
    lower, upper : ndarray shaped as ``values``, or None
        A 95% band. Only the default model has one.
    """

    name: str
    kind: str
    points: Array
    shares: Floats
    values: Floats
    lower: Floats | None
    upper: Floats | None


@dataclass(frozen=True, eq=False)
class JointEffect:
    """How the mean score follows two columns together, their own effects included.

    Attributes
    ----------
    names, kinds, points : pairs
        As in ``Effect``, for each column. One with very many levels has only its 65 commonest.
    shares : ndarray of shape (first points, second points)
        The share of the rows of X nearest to each. Without X, the columns count as independent.
    values : ndarray shaped as ``shares``, with a last axis for several scores
        Their mean by those shares is 0.
    """

    names: tuple[str, ...]
    kinds: tuple[str, ...]
    points: tuple[Array, ...]
    shares: Floats
    values: Floats


def effect_of(
    reply: dict[str, Any], names: list[str], score_shape: tuple[int, ...]
) -> Effect | JointEffect:
    axes = reply.get("axes", [reply])
    own, kinds, points = zip(
        *((names[axis["column"]], axis["kind"], _points(axis)) for axis in axes), strict=True
    )
    shape = tuple(map(len, points))

    def shaped(key: str) -> Any:
        return None if reply[key] is None else np.reshape(reply[key], (*shape, *score_shape))

    shares = np.array(reply["shares"], float).reshape(shape)
    if len(axes) == 2:
        return JointEffect(own, kinds, points, shares, shaped("values"))
    return Effect(own[0], kinds[0], points[0], shares, *map(shaped, ("values", "lower", "upper")))


def _points(axis: dict[str, Any]) -> Array:
    points = np.array(axis["points"], object if axis["kind"] in ("category", "words") else float)
    return times_of(points) if axis["kind"] == "time" else points


def cells_of(x: Matrix) -> tuple[Floats, Array]:
    """Copies of the cells, as an explanation's ``data`` and ``display_data``."""
    if not isinstance(x, Table):
        return np.array(x, float, order="C"), np.array(x, float)
    numbers, shown = zip(*(_column_cells(column, x.rows) for column in x.columns), strict=True)
    return np.stack(numbers, axis=1), np.stack(shown, axis=1)


def _column_cells(column: Column, rows: int) -> tuple[Floats, Array]:
    numbers = np.full(rows, np.nan) if column.numbers is None else column.numbers.astype(float)
    gaps, shown = np.isnan(numbers), numbers
    if column.type in (TIMES, LOCAL_TIMES):
        shown = np.where(gaps, np.array(None), np.datetime_as_string(times_of(numbers), "auto"))
    elif column.type == BOOLEANS:
        shown = np.where(gaps, np.array(None), numbers != 0)
    if column.codes is None or column.type == INTEGERS:
        return numbers, shown
    codes, is_text = np.maximum(column.codes, -1), column.codes >= 0
    texts = np.array([*column.texts, None], object)
    ranks = np.append(np.argsort(np.argsort(texts[:-1])), np.nan)
    shown = texts[codes] if column.numbers is None else np.where(is_text, texts[codes], shown)
    return np.where(is_text, ranks[codes], numbers), shown


def times_of(seconds: Array) -> Array:
    return np.round(seconds * 1000).astype("datetime64[ms]")
