"""A model's report as HTML, for notebooks."""

import html
from collections.abc import Iterable, Sequence
from typing import Any

_UNFOLDED_ROWS, _MAX_ROWS = 20, 200
# Notebooks would typeset whatever lies between two dollar signs.
_NO_MATHEMATICS = "tex2jax_ignore mathjax_ignore"


def summary_html(title: str, report: dict[str, Any]) -> str:
    metric = {"rmse": "RMSE", "log_loss": "Log loss"}[report["metric"]]
    columns = [_column(facts) for facts in report["columns"]]
    members = [_member(facts, isinstance(report["score"], list)) for facts in report["members"]]
    unfolded = ' open=""' if len(columns) <= _UNFOLDED_ROWS else ""
    return (
        f'<div class="{_NO_MATHEMATICS}"><strong>{_text(title)}</strong>'
        f"{_table(('Held out', 'Model', 'A constant'), _errors(report, metric))}"
        f"{_table(('Member', 'Weight', metric), members)}"
        f"{_table(('Note', 'Column'), [_note(note) for note in report['notes']])}"
        f"<details{unfolded}><summary>{len(columns)} columns</summary>"
        f"{_table(('Column', 'Kind', 'Gaps in training'), columns)}</details></div>"
    )


def _name(column: str | int) -> str:
    return column if isinstance(column, str) else f"x{column}"


def _column(facts: dict[str, Any]) -> tuple[str, str, str]:
    levels = f", {facts['levels']} levels" if facts["levels"] else ""
    return _name(facts["name"]), facts["kind"] + levels, "yes" if facts["gaps"] else "no"


def _member(facts: dict[str, Any], several_outputs: bool) -> tuple[str, str, str]:
    name = facts["name"] + (f", output {facts['output']}" if several_outputs else "")
    name += ", forecasting" if facts["forecasts"] else ""
    return name, f"{facts['weight']:.0%}", _rounded(facts["error"])


def _note(note: dict[str, Any]) -> tuple[str, str]:
    return note["message"], "" if note["column"] is None else _name(note["column"])


def _errors(report: dict[str, Any], metric: str) -> list[tuple[str, str, str]]:
    scores, baselines = report["score"], report["baseline"]
    if not isinstance(scores, list):
        return [] if scores is None else [(metric, _rounded(scores), _rounded(baselines))]
    return [
        (f"{metric} of output {at}", _rounded(score), _rounded(baselines and baselines[at]))
        for at, score in enumerate(scores)
    ]


def _rounded(error: float | None) -> str:
    if error is None:
        return "unknown"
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
