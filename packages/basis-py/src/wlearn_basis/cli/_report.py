"""``wlearn-basis report``, and the words in which the other commands tell of a model."""

import json
from argparse import Namespace
from typing import Any

from ..errors import ValidationError
from ..sym._estimator import SymbolicEstimator
from ._files import check_output, created, load_model, shown
from ._terminal import printable, show
from ._view import render, view_of, words

_LISTED_COLUMNS, _LISTED_CLASSES = 30, 12


def run(options: Namespace) -> None:
    check_output(options.html, options.model)
    model = load_model(options.model)
    if isinstance(model, SymbolicEstimator) and (options.html or options.json):
        raise ValidationError(f"{shown(options.model)} holds a formula, whose report is plain text")
    if options.json:
        print(json.dumps(model.report(), indent=2))
    elif options.html:
        from ._charts import effect_charts

        view = view_of(model)
        charts = effect_charts(model, view["columns"])
        page = render("page.html", **view, charts=charts, title=shown(options.model))
        with created(options.html) as file:
            file.write(page.encode(errors="replace"))
    else:
        show(report_lines(model))


def report_lines(model: Any, target: str = "y") -> list[str]:
    if isinstance(model, SymbolicEstimator):
        return _formula_lines(model, target)
    view, say = view_of(model), words()
    lines = [" ".join(say.score(view["metric"], each).split()) for each in view["scores"]]
    # A slip such as "Yes" beside "yes" is a class of its own, and shows here.
    if labels := list(map(str, getattr(model, "classes_", []))):
        more = len(labels) - _LISTED_CLASSES
        listed = ", ".join(labels[:_LISTED_CLASSES]) + (f" and {more:,} more" if more > 0 else "")
        lines.insert(0, f"Classes: {listed}.")
    table = [("Column", "Importance", "Read as")]
    for column in view["columns"][:_LISTED_COLUMNS]:
        table.append((printable(column["name"]), say.share(column["share"]), say.kind(column)))
    width = max(len(name) for name, _, _ in table)
    lines += ["", *(f"{name:{width}}  {share:>10}  {kind}" for name, share, kind in table)]
    if (more := len(view["columns"]) - _LISTED_COLUMNS) > 0:
        lines.append(f"and {more:,} more")
    return lines + [""] * bool(view["notes"]) + list(map(note_line, view["notes"]))


def note_line(note: dict[str, Any]) -> str:
    about = "" if note["column"] is None else f" on {note['column']}"
    return f"Note{about}: {note['message']}"


def _formula_lines(model: SymbolicEstimator, target: str) -> list[str]:
    labels = list(getattr(model, "classes_", []))
    # Two classes have one formula, which scores the second.
    sides = [f"score of {label}" for label in (labels[1:] if len(labels) == 2 else labels)]
    lines = [f"{side} = {model.formula('text', at)}" for at, side in enumerate(sides or [target])]
    return [*lines, "", *repr(model.frontier()).splitlines()]
