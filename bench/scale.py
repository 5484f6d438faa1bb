"""Measure rows per second and peak memory at 1 and 10 million rows, locally and on Dask.

Fails if a route cannot run or its model differs from that of fit. The targets go to stderr.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

import environment
import scale_levels
import scale_routes
from contenders import Settings
from problems import Synthetic
from scale_table import Results, Run, markdown, verdicts

SMALL_ROWS, LARGE_ROWS, PART_ROWS, INPUTS = 1_000_000, 10_000_000, 250_000, 32
GIVEN = {"method": "rff", "n_components": 256, "gamma": 0.01, "alpha": 1.0, "readout": "ridge"}
SMALL_REPEATS = {"fit": 2, "partial_fit": 1, "dask": 2}
LARGE_REPEATS = {"fit": 1, "classifier": 1, "dask": 1}
LEVEL_ROUTES = ["fit", "dask", "lightgbm"]
TOLERANCE = 1e-9


def run_route(
    env: dict[str, str],
    part_rows: int,
    folder: str,
    route: str,
    rows: int,
    settings: Settings,
    repeats: int = 1,
) -> Run:
    print(f"{route}, {rows:,} rows, {settings or 'defaults'}", file=sys.stderr)
    job = scale_routes.Job(
        route=route, data=folder, rows=rows, part_rows=part_rows, settings=settings, repeats=repeats
    )
    command = [sys.executable, scale_routes.__file__, json.dumps(job)]
    measured = json.loads(subprocess.check_output(command, env=env))
    return {"route": route, "rows": rows, "measured": measured, "difference": None}


def compare_levels(case: scale_levels.Case, routes: list[str], shrink: int) -> str:
    rows = max(case.rows // shrink, 1)
    run = partial(run_route, environment.variables(), min(PART_ROWS, -(-rows // 4)))
    with tempfile.TemporaryDirectory() as folder:
        case.make(rows).save(Path(folder))
        runs = [run(folder, route, rows, {"categorical": [0]}) for route in routes]
        return scale_levels.markdown(runs, Path(folder))


def measure(shrink: int) -> Results:
    env = environment.variables()
    small, large, part = (rows // shrink for rows in (SMALL_ROWS, LARGE_ROWS, PART_ROWS))

    run = partial(run_route, env, part)

    with tempfile.TemporaryDirectory() as folder:
        Synthetic(large, INPUTS, dtype="float32").make().save(Path(folder))
        runs: list[Run] = []
        for rows, repeats in ((small, SMALL_REPEATS), (large, LARGE_REPEATS)):
            routes = {name: run(folder, name, rows, GIVEN, repeats[name]) for name in repeats}
            for name in routes.keys() & {"partial_fit", "dask"}:
                routes[name]["difference"] = difference(routes[name], routes["fit"])
            runs += routes.values()
        automatic = [run(folder, "fit", rows, {}) for rows in (small, large)]
    return {
        "environment": environment.record(env),
        "inputs": INPUTS,
        "part_rows": part,
        "settings": GIVEN,
        "runs": runs,
        "automatic": automatic,
    }


def difference(run: Run, reference: Run) -> float:
    ours, theirs = (np.array(each["measured"]["answers"]) for each in (run, reference))
    return float(np.max(np.abs(ours - theirs) / np.maximum(1, np.abs(theirs))))


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--shrink", type=int, default=1, metavar="N", help="divide rows by N, to try the harness")
    add("--json", type=Path, metavar="FILE", help="also write every timing")
    add("--levels", choices=scale_levels.CASES, help="instead, fit a table of many levels")
    add("--routes", nargs="+", choices=LEVEL_ROUTES, default=LEVEL_ROUTES, help="for --levels")
    args = parser.parse_args(argv)

    # Found now rather than minutes into the run.
    if not 1 <= args.shrink <= PART_ROWS:
        parser.error(f"--shrink must be from 1 to {PART_ROWS}, not {args.shrink}")
    if args.json and not args.json.parent.exists():
        parser.error(f"{args.json.parent} does not exist")

    if args.levels:
        if args.json:
            parser.error("--json does not apply to --levels")
        print(compare_levels(scale_levels.CASES[args.levels], args.routes, args.shrink), end="")
        return 0
    results = measure(args.shrink)
    if args.json:
        args.json.write_text(json.dumps(results, indent=1) + "\n")
    print(verdicts(results["runs"]), file=sys.stderr)
    print(markdown(results), end="")
    return int(not all((run["difference"] or 0) <= TOLERANCE for run in results["runs"]))


if __name__ == "__main__":
    sys.exit(main())
