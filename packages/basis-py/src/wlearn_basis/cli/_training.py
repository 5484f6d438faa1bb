"""What ``fit`` and ``formula`` share: from a file and the options to a fitted model."""

import json
import sys
from argparse import Namespace
from collections.abc import Collection, Mapping
from typing import Any

from .._basis.params import describe_kind
from .._basis.target import inspect_target
from ..errors import ValidationError
from ._files import check_output, created, shown
from ._reading import read
from ._rows import Rows, as_list, is_empty
from ._terminal import counted, show, tell


def train(options: Namespace, classes: Mapping[str, Any]) -> tuple[Any, str]:
    """Fits and saves a model of the task's class. Returns it, and a line on what was fitted."""
    check_output(options.output, options.file)
    extras = {"sample_weight": options.weight, "groups": options.groups}
    extras = {keyword: column for keyword, column in extras.items() if column is not None}
    apart = [options.target, *extras.values(), *options.ignore]
    with read(options, apart) as parts:
        rows = next(parts)
    if not rows.numbers:
        raise ValidationError(f"{shown(options.file)} has a header, but no rows")

    with rows.placing_errors():
        target = inspect_target(rows.named()[options.target])
    if target["gaps"]:
        tell(f"Left out {counted(len(target['gaps']), 'row')} with no {options.target}.")
        rows = rows.without(target["gaps"])
    task = options.task or target["task"]
    model = classes[task].create(_params(options.set))

    columns, X = rows.named(), _inputs(rows, apart)
    given = {keyword: columns[column] for keyword, column in extras.items()}
    y = (task == target["task"] and target["labels"]) or columns[options.target]
    with rows.placing_errors():
        model.fit(X, y, **given, progress=sys.stderr.isatty())
    if options.output:
        with created(options.output) as file:
            file.write(model.save())
    size = f"{counted(len(rows.numbers), 'row')} and {counted(len(X), 'column')}"
    return model, f"{task.capitalize()} of {options.target}, from {size}."


def print_result(options: Namespace, lines: list[str]) -> None:
    show(lines, sys.stderr if options.output == "-" else sys.stdout)


def _inputs(rows: Rows, apart: Collection[str]) -> dict[str, Any]:
    for at, (name, cells) in enumerate(zip(rows.names, rows.columns, strict=True), 1):
        if not name and not all(map(is_empty, as_list(cells))):
            tell(f"Left out column {at}, which has no name.")
    X = {name: cells for name, cells in rows.named().items() if name not in apart}
    if not X:
        raise ValidationError("no column is left to predict from")
    return X


def _params(settings: list[tuple[str, str]]) -> dict[str, Any]:
    """A value is JSON if it can be, and otherwise text, or a list of texts where one is due."""
    rules = describe_kind("regressor")["params"]
    lists = {rule["name"] for rule in rules if rule["type"] == "list"}
    params = {}
    for name, text in settings:
        try:
            value = json.loads(text)
        except ValueError:
            value = text
        if name in lists and not isinstance(value, list | dict | None):
            value = [each.strip() for each in text.split(",")]
        params[name] = value
    return params
