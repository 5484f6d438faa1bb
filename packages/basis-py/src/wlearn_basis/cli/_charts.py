"""The effects of a model's main columns, as pictures for its HTML report."""

import base64
import io
import warnings
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from .. import plot
from .._basis.estimator import BasisEstimator
from ..errors import ValidationError

# As in examples/table/src/model.js. More would not be looked at.
_CHARTS = 9
# Without a salt, the ids in a picture are random.
_STYLE: Any = {"svg.fonttype": "none", "svg.hashsalt": "basis"}


def effect_charts(model: BasisEstimator, columns: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The largest effects. With several scores, a column has one effect on each."""
    found = []
    for column in columns[:_CHARTS]:
        try:
            effect = model.effect(column["name"])
        except ValidationError:
            continue  # one map keeps too little for it, and not every kind of column has one
        if not len(effect.points):
            continue  # such as a column of names, which has no levels
        sizes = effect.shares @ np.abs(effect.values.reshape(len(effect.points), -1))
        labels = getattr(model, "classes_", [f"output {at + 1}" for at in range(len(sizes))])
        for at, size in enumerate(sizes):
            # Two classes have one score, which is the second's.
            label = labels[at - len(sizes)] if len(labels) > 1 else None
            found.append((size, column["name"], at, label))
    found.sort(key=lambda each: -each[0])
    return [
        {"column": name, "label": label, "image": _picture(model, name, at)}
        for size, name, at, label in found[:_CHARTS]
        if size > 0
    ]


def _picture(model: BasisEstimator, column: str | int, output: int) -> str:
    figure, svg = Figure((3.6, 2.5), layout="constrained"), io.BytesIO()
    axes = plot.effects(model, column, output=output, ax=figure.add_subplot())
    axes.set_title("")
    # The browser draws the letters, so it does not matter which of them Matplotlib's font lacks.
    with rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure.savefig(svg, format="svg", metadata={"Date": None}, transparent=True)
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"
