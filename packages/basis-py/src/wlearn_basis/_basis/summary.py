"""A fitted model as HTML, for notebooks."""

import html
from collections.abc import Iterable, Sequence
from typing import Any

from .handle import Handle

_UNFOLDED_ROWS, _MAX_ROWS = 20, 200
# Notebooks would typeset whatever lies between two dollar signs.
_NO_MATHEMATICS = "tex2jax_ignore mathjax_ignore"


def summary_html(title: str, handle: Handle) -> str:
    columns = [
        (name, *_describe(facts))
        for name, facts in zip(handle.column_names, handle.columns, strict=True)
    ]
    unfolded = ' open=""' if len(columns) <= _UNFOLDED_ROWS else ""
    return (
        f'<div class="{_NO_MATHEMATICS}"><strong>{_text(title)}</strong>'
        f"{_table(('Part', 'Share of the score'), _parts(handle))}"
        f"{_table(('Out of sample', 'Error'), _errors(handle))}"
        f"<details{unfolded}><summary>{len(columns)} columns</summary>"
        f"{_table(('Column', 'Kind', 'Gaps in training'), columns)}</details></div>"
    )


def _describe(column: dict[str, Any]) -> tuple[str, str]:
    levels = f", {column['levels']} levels" if column["kind"] == "category" else ""
    return column["kind"] + levels, "yes" if column["gaps"] else "no"


def _parts(handle: Handle) -> list[tuple[str, str]]:
    parts = handle.parts or {f"{handle.params['method']}, {handle.n_components} components": 1.0}
    return [(name, f"{share:.0%}") for name, share in parts.items()]


def _errors(handle: Handle) -> list[tuple[str, str]]:
    errors = handle.held_out_errors or []
    name = "Log loss" if handle.classes else "RMSE" if len(errors) == 1 else "RMSE of output {}"
    return [
        (name.format(at), "too few rows to tell" if error is None else _rounded(error))
        for at, error in enumerate(errors)
    ]


def _rounded(error: float) -> str:
    return f"{error:,.0f}" if 1000 <= error < 1e12 else f"{error:.4g}"


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [_row("td", row) for row in rows[:_MAX_ROWS]]
    if len(rows) > _MAX_ROWS:
        lines.append(_row("td", [f"and {len(rows) - _MAX_ROWS} more"]))
    head = _row("th", header)
    return f"<table><thead>{head}</thead><tbody>{''.join(lines)}</tbody></table>" if rows else ""


def _row(tag: str, cells: Iterable[str]) -> str:
    joined = "".join(f'<{tag} style="text-align: left">{_text(cell)}</{tag}>' for cell in cells)
    return f"<tr>{joined}</tr>"


def _text(text: str) -> str:
    """No renderer pairs dollar signs that stand in elements of their own."""
    return html.escape(text.encode(errors="replace").decode()).replace("$", "<span>$</span>")
