"""Pictures of a fitted model. Each function draws on the Matplotlib axes that it is given, or on a
new figure, and returns them. Names and levels are drawn as text, whatever characters they hold.
"""

import math
import numbers
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ._basis.estimator import BasisEstimator
from ._basis.explanation import Effect, Explanation, JointEffect, times_of
from ._basis.regressor import BasisRegressor
from ._engine.calls import Array, Floats
from ._inputs.tables import TableLike
from .errors import ValidationError
from .sym._base import SymbolicModel

try:
    from matplotlib import colors, dates, pyplot
except ImportError as error:
    raise ImportError('plots need Matplotlib: pip install "wlearn-basis[plot]"') from error

__all__ = ["effects", "explanation", "forecast", "frontier", "importances"]

Axes: TypeAlias = Any

# From Okabe and Ito's palette, which stays distinct under colour blindness.
_BLUE, _ORANGE, _GREY = "#0072B2", "#D55E00", "#777777"
_AS_TEXT = {"parse_math": False, "usetex": False}
_INCHES_PER_BAR = 0.3
_PANELS_ACROSS = 3
_MAX_LEVELS = 12
_MAX_DOTS = 8
_POINTS_NEAR = 5


def importances(
    model: BasisEstimator, X: TableLike | None = None, *, top: int = 20, ax: Axes = None
) -> Axes:
    """Bars of ``feature_importances(X)``: the ``top`` largest, and one for all the others."""
    shares = model.feature_importances(X)
    labels, sizes = _largest([_short(name, 40) for name in _names(model)], shares, top)
    ax = ax or _bar_axes(len(labels))
    bars = ax.barh(range(len(labels)), sizes, color=_BLUE)
    if len(labels) < len(shares):
        bars[-1].set_color(_GREY)
    ax.bar_label(bars, [f"{size:.1%}" for size in sizes], padding=3)
    ax.margins(x=0.12)
    ax.xaxis.set_major_formatter("{x:.0%}")
    ax.set_xlabel("Share of the mean absolute contribution")
    _label_bars(ax, labels)
    return ax


def explanation(
    explained: Explanation,
    row: int = 0,
    *,
    output: int | None = None,
    top: int = 12,
    ax: Axes = None,
) -> Axes:
    """A waterfall from one row's base value to its score, for the result of ``explain``.

    Its title has the prediction, or the class and its probability. With several outputs or more
    than two classes, ``output`` says which to draw; for classes, the likeliest is the default.
    """
    outcomes = explained._outcomes
    if output is None and outcomes and outcomes.classes is not None and len(outcomes.classes) > 2:
        output = int(outcomes.values[row].argmax())
    values = _one_output(explained.values[row], output)
    base = float(_one_output(explained.base_values[row][None], output)[0])
    pairs = zip(explained.feature_names, explained.display_data[row], strict=True)
    names = [f"{_short(name, 32)} = {_short(_cell(cell), 22)}" for name, cell in pairs]
    labels, steps = _largest(names, values, top)
    ends = base + np.cumsum(steps[::-1])[::-1]
    ax = ax or _bar_axes(len(labels))
    colours = [_ORANGE if step > 0 else _BLUE for step in steps]
    ax.use_sticky_edges = False
    bars = ax.barh(range(len(labels)), steps, left=ends - steps, color=colours)
    ax.bar_label(bars, [_signed(step) for step in steps], padding=3)
    ax.axvline(base, color=_GREY, linestyle=":", linewidth=1, zorder=0)
    ax.axvline(ends[0], color=_GREY, linewidth=1, zorder=0)
    ax.margins(x=0.2)
    ax.locator_params(axis="x", nbins=5)
    ax.set_xlabel(f"From the base value {base:.5g} to the score {ends[0]:.5g}")
    if outcomes:
        ax.set_title(_outcome(np.ravel(outcomes.values[row]), outcomes.classes, output), **_AS_TEXT)
    _label_bars(ax, labels)
    return ax


def effects(
    model: BasisEstimator,
    columns: str | int | Sequence[str | int | tuple[str | int, str | int]] | None = None,
    X: TableLike | None = None,
    *,
    output: int | None = None,
    top: int = 9,
    ax: Axes | Sequence[Axes] = None,
) -> Axes:
    """``effect(column, X)`` with its band, in a panel per column.

    One column takes and returns one axes, and a list of them an array of axes. Without
    ``columns``, the ``top`` largest effects are drawn, or one for each of the axes given.
    A pair in the list, as in ``[("longitude", "latitude")]``, gets a map of its joint effect.
    With several outputs or more than two classes, ``output`` says which to draw.
    """
    panels = None if ax is None else np.ravel(ax)
    single = isinstance(columns, str | numbers.Integral)
    every = model._fitted().handle.feature_names or range(model.n_features_in_)
    listed: Any = every if columns is None else columns
    found = [model.effect(column, X) for column in ([listed] if single else listed)]
    if columns is None:
        found.sort(key=lambda each: -each.shares @ np.abs(_one_output(each.values, output)))
        del found[_checked_top(top) if panels is None else len(panels) :]
    if not found:
        raise ValidationError("columns is empty; give at least one")
    if panels is None:
        panels = _panels(len(found))
    if len(panels) < len(found):
        raise ValidationError(f"ax has {len(panels)} axes, but there are {len(found)} columns")
    for panel, effect in zip(panels, found, strict=False):
        if isinstance(effect, JointEffect):
            _draw_map(panel, effect, output)
            continue
        listed = effect.kind in ("category", "words")
        (_draw_levels if listed else _draw_curve)(panel, effect, output)
        panel.set_title(_short(effect.name, 34), fontsize="medium", **_AS_TEXT)
        panel.spines[["top", "right"]].set_visible(False)
    return panels[0] if single else panels


def forecast(
    model: BasisRegressor,
    X: TableLike,
    y: ArrayLike,
    future: TableLike,
    *,
    coverage: float = 0.9,
    ax: Axes = None,
) -> Axes:
    """One series' history ``X`` and ``y``, and its forecast with a band for the rows ``future``."""
    time = model.report()["time"]
    if time is None:
        raise ValidationError("this model found no time order; name the column with time=")
    predicted = model.predict(future)
    if predicted.ndim > 1:
        raise ValidationError("a forecast is drawn for one output, but this model has several")
    (past, before), (times, after) = (_in_time_order(model, rows, time) for rows in (X, future))
    low, high = np.asarray(model.predict_interval(future, coverage))[:, after]
    ax = ax or pyplot.subplots(figsize=(9, 3.8), layout="constrained")[1]
    ax.plot(past, np.asarray(y, float)[before], color=_GREY, linewidth=1, label="History")
    ax.plot(times, predicted[after], color=_BLUE, linewidth=1.2, label="Forecast")
    band = f"{100 * coverage:g}% interval"
    ax.fill_between(times, low, high, color=_BLUE, alpha=0.2, linewidth=0, label=band)
    _space_ticks(ax.xaxis, "time" if past.dtype.kind == "M" else "number")
    ax.legend(frameon=False)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _in_time_order(model: BasisRegressor, X: TableLike, time: str | int) -> tuple[Array, Array]:
    """The rows' times in order, and the rows' positions."""
    column = time if isinstance(time, int) else _names(model).index(time)
    cells = model.explain(X).data[:, column]
    order = np.argsort(cells)
    if np.any(np.diff(cells[order]) == 0):
        raise ValidationError("several rows have the same time; give the rows of one series")
    is_date = model.report()["columns"][column]["kind"] == "time"
    return times_of(cells[order]) if is_date else cells[order], order


def frontier(model: SymbolicModel, *, ax: Axes = None) -> Axes:
    """Each formula's loss against its complexity.

    Those that no simpler one beats are labelled with their positions in ``frontier()``.
    """
    entries = [{**entry, "place": place} for place, entry in enumerate(model.frontier())]
    entries.sort(key=lambda each: (each["complexity"], each["validLoss"]))
    best: list[dict[str, Any]] = []
    for entry in entries:
        if not best or entry["validLoss"] < best[-1]["validLoss"]:
            best.append(entry)
    ax = ax or pyplot.subplots(figsize=(9, 4.5), layout="constrained")[1]
    ax.plot(*_complexities_and_losses(entries), ".", color=_GREY)
    ax.step(*_complexities_and_losses(best), where="post", color=_BLUE)
    marks = []
    for entry in best:
        at = entry["complexity"], entry["validLoss"]
        marks += ax.plot(*at, "o", color=_BLUE)
        ax.annotate(str(entry["place"]), at, xytext=(4, 4), textcoords="offset points")
    texts = [f"{entry['place']}: {_short(entry['text'], 56)}" for entry in best]
    legend = ax.legend(
        marks, texts, loc="upper left", bbox_to_anchor=(1, 1), fontsize="small", frameon=False
    )
    pyplot.setp(legend.get_texts(), **_AS_TEXT)
    if best and best[-1]["validLoss"] > 0:
        ax.set_yscale("log")
    ax.set(xlabel="Complexity", ylabel="Loss")
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _outcome(values: Floats, classes: Array | None, output: int | None) -> str:
    if classes is None:
        value = values[output or 0]
        return (
            f"Prediction: {value:,.0f}" if 1e4 <= abs(value) < 1e12 else f"Prediction: {value:.5g}"
        )
    at = 1 if len(classes) == 2 else output or 0
    return f"Probability of {_short(str(classes[at]), 40)}: {100 * values[at]:.3g}%"


def _complexities_and_losses(entries: list[dict[str, Any]]) -> list[list[float]]:
    return [[entry[key] for entry in entries] for key in ("complexity", "validLoss")]


def _band(effect: Effect, output: int | None) -> list[Floats]:
    """The values, and the two edges, which without a band are the values again."""
    each = (effect.values, effect.lower, effect.upper)
    return [_one_output(effect.values if edge is None else edge, output) for edge in each]


def _draw_curve(ax: Axes, effect: Effect, output: int | None) -> None:
    values, lower, upper = _band(effect, output)
    known = ~np.isnan(effect.points)
    points = effect.points[known]
    ax.axhline(0, color=_GREY, linewidth=0.5)
    if len(points) <= _MAX_DOTS:
        ax.vlines(points, lower[known], upper[known], color=_BLUE)
        ax.plot(points, values[known], "o:", color=_BLUE)
    else:
        ax.fill_between(points, lower[known], upper[known], color=_BLUE, alpha=0.2, linewidth=0)
        ax.plot(points, values[known], color=_BLUE)
    if not known.all():
        ax.axhspan(lower[-1], upper[-1], color=_ORANGE, alpha=0.1, linewidth=0)
        ax.axhline(values[-1], color=_ORANGE, linestyle="--", linewidth=1, label="missing")
        ax.legend(frameon=False, fontsize="small")
    _space_ticks(ax.xaxis, effect.kind)
    if effect.kind == "number" and not np.any(points % 1):
        ax.locator_params(axis="x", integer=True)  # there is no year 2007.5
    ax.set_ylabel("Effect on the score")


def _space_ticks(axis: Any, kind: str) -> None:
    if kind == "time":
        locator = dates.AutoDateLocator(minticks=3, maxticks=6)
        axis.set(major_locator=locator, major_formatter=dates.ConciseDateFormatter(locator))
    else:
        axis.get_major_locator().set_params(nbins=5)


def _draw_map(ax: Axes, effect: JointEffect, output: int | None) -> None:
    """The first column runs across. Combinations that no row of X is near are left blank."""
    sides = [_map_side(axis, effect, side) for side, axis in enumerate((ax.xaxis, ax.yaxis))]
    (across, x), (up, y) = sides
    if not (len(across) and len(up)):
        return
    flat = effect.values.reshape(effect.shares.size, -1)
    values = _one_output(flat, output).reshape(effect.shares.shape)
    shown = np.ma.masked_where(~_near_rows(effect), values)[np.ix_(across, up)].T
    reach = np.abs(shown.filled(0)).max() or 1
    palette = colors.LinearSegmentedColormap.from_list("effect", [_BLUE, "#E8E8E8", _ORANGE])
    mesh = ax.pcolormesh(x, y, shown, cmap=palette, vmin=-reach, vmax=reach)
    ax.figure.colorbar(mesh, ax=ax, label="Effect on the score")


def _near_rows(effect: JointEffect) -> Array:
    """A fine grid has holes by chance, so a row also counts for the points beside its own."""
    near = effect.shares > 0
    for side, kind in enumerate(effect.kinds):
        if kind != "category" and near.shape[side] > _MAX_DOTS:
            near = np.apply_along_axis(np.convolve, side, near, np.ones(_POINTS_NEAR), "same") > 0
    return near


def _map_side(axis: Any, effect: JointEffect, side: int) -> tuple[Array, Array]:
    """Labels one axis. Returns the points that it shows, and the edges of their cells."""
    kind, points = effect.kinds[side], effect.points[side]
    axis.set_label_text(_short(effect.names[side], 34), **_AS_TEXT)
    if kind == "category":
        shown = np.sort(np.argsort(-effect.shares.sum(axis=1 - side), kind="stable")[:_MAX_LEVELS])
        labels = [_short(_cell(level), 20) for level in points[shown]]
        style = {} if side else {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
        axis.set_ticks(range(len(shown)), labels, fontsize="small", **style, **_AS_TEXT)
        return shown, np.arange(len(shown) + 1) - 0.5
    shown = np.flatnonzero(~np.isnan(points))
    at = dates.date2num(points[shown]) if kind == "time" else points[shown]
    _space_ticks(axis, kind)
    # A few values, such as 0 and 1, each get a whole cell. A range ends where its values do.
    margin = 0 if len(at) > _MAX_DOTS else np.diff(at).min(initial=np.ptp(at) or 1) / 2
    return shown, np.r_[at[0] - margin, (at[:-1] + at[1:]) / 2, at[-1] + margin]


def _draw_levels(ax: Axes, effect: Effect, output: int | None) -> None:
    values, lower, upper = _band(effect, output)
    words = effect.kind == "words"
    merits = np.abs(values) * np.sqrt(effect.shares) if words else effect.shares
    shown = np.argsort(-merits, kind="stable")[:_MAX_LEVELS]
    shown = shown[np.argsort(-values[shown], kind="stable")]
    places = np.arange(len(shown))
    ax.axvline(0, color=_GREY, linewidth=0.5)
    ax.hlines(places, lower[shown], upper[shown], color=_BLUE)
    ax.plot(values[shown], places, "o", color=_BLUE)
    ax.locator_params(axis="x", nbins=5)
    omitted = f"\n({len(shown)} commonest of {len(values)} levels)" * (len(shown) < len(values))
    ax.set_xlabel("Effect on the score" + ("\n(the strongest words)" if words else omitted))
    _label_bars(ax, [_short(_cell(level), 20) for level in effect.points[shown]], "small")


def _panels(count: int) -> Array:
    across = min(count, _PANELS_ACROSS)
    down = math.ceil(count / across)
    figure = pyplot.figure(figsize=(4.2 * across, 3.1 * down), layout="constrained")
    return np.array([figure.add_subplot(down, across, place + 1) for place in range(count)])


def _bar_axes(bars: int) -> Axes:
    return pyplot.subplots(figsize=(9, 1 + _INCHES_PER_BAR * bars), layout="constrained")[1]


def _label_bars(ax: Axes, labels: list[str], size: str = "medium") -> None:
    ax.set_yticks(range(len(labels)), labels, fontsize=size, **_AS_TEXT)
    ax.set_ylim(max(len(labels), 1) - 0.4, -0.6)
    ax.spines[["top", "right"]].set_visible(False)


def _largest(names: list[str], values: Floats, top: int) -> tuple[list[str], Floats]:
    order = np.argsort(-np.abs(values), kind="stable")
    if len(order) <= _checked_top(top) + 1:
        return [names[at] for at in order], values[order]
    labels = [*(names[at] for at in order[:top]), f"{len(order) - top} other columns"]
    return labels, np.append(values[order[:top]], values[order[top:]].sum())


def _checked_top(top: int) -> int:
    if not isinstance(top, numbers.Integral) or top < 1:
        raise ValidationError(f"top must be an integer from 1 on; got {top!r}")
    return top


def _one_output(values: Floats, output: int | None) -> Floats:
    table = values[:, None] if values.ndim == 1 else values
    count = table.shape[1]
    if output not in range(count) and not (output is None and count == 1):
        raise ValidationError(
            f"output must be the position of a score, from 0 to {count - 1}; got {output!r}"
        )
    return table[:, output or 0]


def _names(model: BasisEstimator) -> list[str]:
    return model._fitted().handle.column_names


def _cell(cell: Any) -> str:
    if cell is None or cell == "" or cell != cell:
        return "missing"
    if isinstance(cell, float):
        return f"{cell:.0f}" if cell.is_integer() and abs(cell) < 1e12 else f"{cell:.6g}"
    return str(cell)


def _signed(value: float) -> str:
    return f"{value:+,.0f}" if 100 <= abs(value) < 1e9 else f"{value:+.3g}"


def _short(text: str, length: int) -> str:
    """On one line. Long names often differ only at their ends, so it is the middle that is cut."""
    text = "".join(char if char.isprintable() else " " for char in text)
    tail = length // 3
    return text if len(text) <= length else f"{text[: length - tail - 1]}…{text[-tail:]}"
