"""``wlearn-basis predict``."""

from argparse import Namespace
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from .._engine.calls import Array
from ..errors import ValidationError
from ._files import check_output, created, format_of, load_model, shown
from ._reading import read
from ._report import note_line
from ._rows import Rows, as_list
from ._terminal import tell
from ._writing import write

# As Python objects, a part of this many cells takes about 80 MB.
PART_CELLS = 250_000


def run(options: Namespace) -> None:
    check_output(options.output, options.model, options.file)
    model = load_model(options.model)
    for option, method, needs in [
        ("interval", "predict_interval", "a regression"),
        ("probabilities", "predict_proba", "a classification"),
        ("reasons", "explain", "a model from fit"),
    ]:
        value = getattr(options, option)
        if value is not None and value is not False and not hasattr(model, method):
            raise ValidationError(f"--{option} needs {needs}")

    notes = _Notes()
    wanted = list(getattr(model, "feature_names_in_", []))
    with read(options, wanted, PART_CELLS) as parts, created(options.output) as file:
        kind = options.output_format or format_of(options.output)
        write((_scored(model, part, options, notes) for part in parts), kind, file)
    for line in notes.lines():
        tell(line)


class _Notes:
    """``check`` sees one part at a time, so each of its notes is told for the first that has it."""

    def __init__(self) -> None:
        self._parts = 0
        self._found: dict[tuple[str, Any], list[tuple[dict[str, Any], Rows]]] = {}

    def add(self, notes: Iterable[dict[str, Any]], part: Rows) -> None:
        self._parts += 1
        for note in notes:
            ends = Rows([], [], [part.numbers[0], part.numbers[-1]])
            self._found.setdefault((note["kind"], note["column"]), []).append((note, ends))

    def lines(self) -> Iterator[str]:
        for found in self._found.values():
            note, part = found[0]
            where = (
                f" (Those are rows {part.numbers[0]:,} to {part.numbers[-1]:,}. This holds for"
                f" {len(found)} of the file's {self._parts} parts.)"
            )
            yield note_line(note) + (where if self._parts > 1 else "")


def _scored(model: Any, part: Rows, options: Namespace, notes: _Notes) -> Rows:
    X = part.named()
    with part.placing_errors():
        added = {options.name + suffix: cells for suffix, cells in _results(model, X, options)}
        if hasattr(model, "check") and part.numbers:
            notes.add(model.check(X)["notes"], part)
    for name in added:
        if name in part.names:
            raise ValidationError(
                f"{shown(options.file)} already has a column {name!r}; give another --name"
            )
    return Rows([*part.names, *added], [*part.columns, *added.values()], part.numbers)


def _results(model: Any, X: dict[str, Any], options: Namespace) -> Iterator[tuple[str, Any]]:
    """Each new column, after the end of its name."""
    predictions = model.predict(X)
    yield from _by_output("", predictions)
    if options.interval is not None:
        lower, upper = model.predict_interval(X, options.interval)
        yield from _by_output("_lower", lower)
        yield from _by_output("_upper", upper)
    if options.probabilities:
        for label, shares in zip(model.classes_, model.predict_proba(X).T, strict=True):
            yield f"_probability_{label}", shares
    if options.reasons:
        yield from _reasons(model, X, predictions, options.reasons)


def _by_output(suffix: str, values: Array) -> Iterator[tuple[str, Any]]:
    if values.ndim == 1:
        yield suffix, as_list(values) if values.dtype == object else values
    else:
        yield from ((f"_{at}{suffix}", each) for at, each in enumerate(values.T, 1))


def _reasons(
    model: Any, X: dict[str, Any], predictions: Array, count: int
) -> Iterator[tuple[str, Any]]:
    """The largest contributions. For a class, a positive one speaks for the predicted class."""
    if predictions.ndim > 1:
        raise ValidationError("--reasons needs a model of one target")
    why, rows = model.explain(X), np.arange(len(predictions))
    values = why.values
    if hasattr(model, "classes_"):
        by_class = np.stack([-values, values], axis=2) if values.ndim == 2 else values
        values = by_class[rows, :, (predictions[:, None] == model.classes_).argmax(axis=1)]
    ranked = np.argsort(-np.abs(values), axis=1, kind="stable")[:, :count]
    for rank, columns in enumerate(ranked.T, 1):
        sizes = values[rows, columns]
        pairs = zip(columns, sizes, strict=True)
        yield f"_reason_{rank}", [why.feature_names[at] if size else None for at, size in pairs]
        yield f"_contribution_{rank}", sizes
