"""The results of the scale benchmark, and their Markdown."""

from typing import TypedDict

from contenders import Settings
from environment import Environment, describe
from scale_routes import Measurement
from text_tables import duration, table

NAMES = {
    "fit": "`fit`",
    "classifier": "`fit`, 3 classes",
    "partial_fit": "`partial_fit`",
    "dask": "Dask",
}
COSTS = ["Rows", "Time", "Rows per second", "Extra MiB"]


class Run(TypedDict):
    route: str
    rows: int
    measured: Measurement
    difference: float | None  # from the predictions of fit, where they should agree


class Results(TypedDict):
    environment: Environment
    inputs: int
    part_rows: int
    settings: Settings
    runs: list[Run]
    automatic: list[Run]


def markdown(results: Results) -> str:
    settings = ", ".join(f"{name}={value!r}" for name, value in results["settings"].items())
    default_cells = [
        ["Defaults", *_costs(run), f"{run['measured']['score']:.4f}"]
        for run in results["automatic"]
    ]
    parts = [
        f"{results['inputs']} float32 inputs, with `{settings}`. `fit` and `partial_fit` read a "
        "memory map. Dask has a worker process per core, with its partitions in memory. A batch "
        f"or partition has {results['part_rows']:,} rows. Times are the best of the repeats. Extra "
        "MiB is the peak growth in resident memory beyond the input, summed over all processes.",
        table(["Route", *COSTS, "Difference from `fit`"], list(map(_route_cells, results["runs"]))),
        table(["`fit` with", *COSTS, "Held-out R²"], default_cells),
        describe(results["environment"]),
    ]
    return "\n\n".join(parts) + "\n"


def _seconds_per_row(run: Run) -> float:
    return min(run["measured"]["seconds"]) / run["rows"]


def _mebibytes(run: Run) -> float:
    return run["measured"]["extra_bytes"] / 2**20


def _costs(run: Run) -> list[str]:
    time, rate = min(run["measured"]["seconds"]), float(f"{1 / _seconds_per_row(run):.3g}")
    return [f"{run['rows']:,}", duration(time), f"{rate:,.0f}", f"{_mebibytes(run):.1f}"]


def _route_cells(run: Run) -> list[str]:
    difference = "" if run["difference"] is None else f"{run['difference']:.0e}"
    return [NAMES[run["route"]], *_costs(run), difference]


def verdicts(runs: list[Run]) -> str:
    small, large = (
        {run["route"]: run for run in runs if run["rows"] == rows}
        for rows in sorted({run["rows"] for run in runs})
    )
    targets = [
        (
            f"Extra MiB of {NAMES[route]}, {large[route]['rows']:,} rows",
            _mebibytes(large[route]),
            100.0,
        )
        for route in ("fit", "classifier")
    ]
    growth = _seconds_per_row(large["fit"]) / _seconds_per_row(small["fit"])
    targets.append(("Time per row of `fit`, larger table over smaller", growth, 1.1))
    for size in (small, large):
        ratio = _seconds_per_row(size["dask"]) / _seconds_per_row(size["fit"])
        targets.append((f"Time of Dask over `fit`, {size['fit']['rows']:,} rows", ratio, 1.3))
    rows = [
        [name, f"{value:.2f}", f"{limit:g}", "met" if value <= limit else "missed"]
        for name, value, limit in targets
    ]
    return table(["Target", "Measured", "Limit", "Verdict"], rows)
