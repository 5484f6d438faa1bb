"""The accuracy benchmark's records as Markdown."""

from collections.abc import Callable
from statistics import fmean, geometric_mean
from typing import Any, TypedDict

from environment import Environment, describe
from generated_tables import GENERATED
from real_tables import PUBLISHED_RMSE
from text_tables import duration, table

Records = list[dict[str, Any]]


class Run(TypedDict):
    environment: Environment
    records: Records


Results = dict[str, Run]


def distinct(records: Records, key: str) -> list[str]:
    return list(dict.fromkeys(record[key] for record in records))


def values(records: Records, name: str, contender: str, key: str) -> list[Any]:
    return [
        r[key] for r in records if (r["table"], r["contender"]) == (name, contender) and key in r
    ]


def mean(records: Records, name: str, contender: str, key: str = "error") -> float:
    """Over the splits; NaN if there is no such figure."""
    return fmean(values(records, name, contender, key) or [float("nan")])


def _ranked(records: Records, name: str, key: str = "error") -> list[str]:
    means = [mean(records, name, contender, key) for contender in distinct(records, "contender")]
    return [f"**{value:#.3g}**" if value == min(means) else f"{value:#.3g}" for value in means]


def _shape(records: Records, name: str) -> str:
    first = next(record for record in records if record["table"] == name)
    return f"{first['rows']:,} × {first['inputs']}"


def _errors(records: Records, names: list[str]) -> str:
    rows = []
    for name in names:
        covered = values(records, name, "basis", "coverage")
        rows.append([
            name,
            _shape(records, name),
            str(len(values(records, name, "basis", "error"))),
            *_ranked(records, name),
            f"{mean(records, name, 'basis') / mean(records, name, 'HistGB'):.2f}",
            f"{PUBLISHED_RMSE[name]:.2f}" if name in PUBLISHED_RMSE else "",
            f"{fmean(covered):.1%}" if covered else "",
        ])  # fmt: skip
    header = ["Table", "Training", "Splits", *distinct(records, "contender")]
    return table([*header, "÷ HistGB", "Published", "Coverage"], rows)


def _defaults(records: Records) -> list[str]:
    names, contenders = distinct(records, "table"), distinct(records, "contender")
    parts = []
    for title, generated in [("Real tables", False), ("Generated tables", True)]:
        if group := [name for name in names if (name in GENERATED) == generated]:
            parts += [f"### {title}", _errors(records, group)]
    if labelled := [name for name in names if values(records, name, "basis", "log_loss")]:
        rows = [[name, *_ranked(records, name, "log_loss")] for name in labelled]
        if real := [name for name in labelled if name not in GENERATED]:
            means = (
                geometric_mean(mean(records, n, c, "log_loss") for n in real) for c in contenders
            )
            rows.append(["Geometric mean, real tables", *(f"{value:#.3g}" for value in means)])
        parts += ["### Log loss", table(["Table", *contenders], rows)]
    return parts


def _grid(records: Records) -> list[str]:
    rows = []
    for r in records:
        stopped = "over " * (r["grid_error"] is None)
        rows.append([
            r["table"],
            str(r["width"]),
            duration(r["seconds"]),
            stopped + duration(r["grid_seconds"]),
            f"{stopped}{r['grid_seconds'] / r['seconds']:.1f}×",
            f"{r['error']:#.3g}",
            "" if stopped else f"{r['grid_error']:#.3g}",
        ])  # fmt: skip
    header = ["Table", "Width", "Default fit", "Grid search", "Ratio", "Our error", "Its error"]
    return ["### Time against a grid search", table(header, rows)]


def _tuned(records: Records) -> list[str]:
    rows = [[name, *_ranked(records, name)] for name in distinct(records, "table")]
    return [
        "### Each family, tuned by search",
        table(["Table", *distinct(records, "contender")], rows),
    ]


def _with_times(title: str) -> Callable[[Records], list[str]]:
    def section(records: Records) -> list[str]:
        contenders = distinct(records, "contender")
        rows = [
            [name]
            + [
                f"{mean(records, name, c):#.3g} in {duration(mean(records, name, c, 'seconds'))}"
                for c in contenders
            ]
            for name in distinct(records, "table")
        ]
        return [f"### {title}", table(["Table", *contenders], rows)]

    return section


SECTIONS = {
    "defaults": _defaults,
    "grid": _grid,
    "tuned": _tuned,
    "fusion": _with_times("Fused ridge against a transformer"),
    "node": _with_times("Python and Node"),
}


def markdown(results: Results) -> str:
    parts, failures = [], []
    for study in filter(results.__contains__, SECTIONS):
        records = results[study]["records"]
        if succeeded := [record for record in records if "failure" not in record]:
            parts += SECTIONS[study](succeeded)
        failures += [
            f"- {r['contender']} failed on {r['table']}, split {r['split']}: {r['failure']}"
            for r in records
            if "failure" in r
        ]
    machines = dict.fromkeys(describe(run["environment"]) for run in results.values())
    return "\n\n".join([*parts, "\n".join(failures) or "No fit failed.", *machines]) + "\n"
