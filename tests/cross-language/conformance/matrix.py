"""The results as two tables: each model by check, and each check by runtime."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple


class Result(NamedTuple):
    check: str
    model: str | None
    writer: str | None
    runtime: str
    outcome: str  # "passed", "failed" or "skipped"


def tables(results: list[Result]) -> Iterator[str]:
    by_model = [(each.model, each.check, each.outcome) for each in results if each.model]
    yield from _table("model", by_model)
    by_check = [
        (
            each.check + (f", file from {each.writer}" if each.writer else ""),
            each.runtime,
            each.outcome,
        )
        for each in results
    ]
    yield from _table("check", by_check)


def _table(corner: str, entries: Iterable[tuple[str, str, str]]) -> Iterator[str]:
    cells: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    columns: dict[str, None] = {}
    for row, column, outcome in entries:
        cells[row][column][outcome] += 1
        columns[column] = None
    if not cells:
        return
    lines = [[corner, *columns]]
    lines += [[row, *(_cell(counts[name]) for name in columns)] for row, counts in cells.items()]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for first, *others in lines:
        yield "  ".join([first.ljust(widths[0]), *map(str.rjust, others, widths[1:])])
    yield ""


def _cell(counts: Counter[str]) -> str:
    if counts["failed"]:
        return f"FAILED {counts['failed']}/{counts.total()}"
    if counts["passed"]:
        return f"{counts['passed']}/{counts.total()}"
    return "skipped" if counts else "-"
