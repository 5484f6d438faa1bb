"""Recovery of laws and accuracy on real tables: the default tree search against Operon."""

import argparse
import json
import re
from pathlib import Path
from statistics import mean, median
from typing import Any

import numpy as np

import symbolic_contenders
from symbolic_problems import NOISE, SI_NOISE, Floats, Problem, all_problems

Record = dict[str, Any]
Results = dict[str, dict[str, Record]]  # by contender, then by "suite/name"

CONTENDERS = ["basis", "operon"]
# The test RMSE, over the target's spread, below which a law counts as recovered.
RECOVERED = {"development": 1e-4, "rescaled": 1e-4, "noisy": NOISE / 5}
EXACT = 1e-9  # beyond an approximation


def relative_error(predictions: Floats, problem: Problem) -> float:
    error = np.sqrt(np.mean((predictions - problem.test_y) ** 2)) / problem.test_y.std()
    return float(error) if np.isfinite(error) else float("inf")


def si_verdicts(fit: symbolic_contenders.Fit, problem: Problem) -> Record:
    """Found: within the noise, or 1e-6, on 95% of new rows. Short: about twice the law at most."""
    import sympy

    errors = np.abs(fit.predictions / problem.test_y - 1)
    found = bool(np.mean(errors < max(1e-6, SI_NOISE[problem.suite])) >= 0.95)
    limit = 2 * sympy.count_ops(sympy.sympify(problem.formula)) + 4
    return {"found": found, "short": found and bool(sympy.count_ops(fit.expression()) <= limit)}


def measure(contender: str, problem: Problem, operon_seconds: float) -> Record:
    if contender == "basis":
        fit = symbolic_contenders.fit_basis(problem)
    else:
        fit = symbolic_contenders.fit_operon(problem, operon_seconds)
    return (si_verdicts(fit, problem) if problem.suite in SI_NOISE else {}) | {
        "error": relative_error(fit.predictions, problem),
        "size": fit.size,
        "cpu_seconds": fit.cpu_seconds,
        "formula": fit.formula,
        "frontier": [[size, relative_error(values, problem)] for size, values in fit.frontier],
    }


def within_operons_size(results: Results) -> dict[str, Record]:
    """For each table, the frontier's best on the training rows that is no larger than Operon's."""
    matched = {}
    for key, ours in results.get("basis", {}).items():
        if key.startswith("tables/") and (theirs := results.get("operon", {}).get(key)):
            size, error = [entry for entry in ours["frontier"] if entry[0] <= theirs["size"]][-1]
            matched[key] = ours | {"size": size, "error": error}
    return matched


def summary(results: Results) -> list[str]:
    """A Markdown row for each suite of laws or table, and each contender."""
    groups: dict[tuple[str, str], list[Record]] = {}
    for contender, records in (results | {"basis, capped": within_operons_size(results)}).items():
        for key, record in records.items():
            suite, name = key.split("/")
            for group in [f"table {name.split()[0]}", suite] if suite == "tables" else [suite]:
                groups.setdefault((group, contender), []).append(record)
    lines = ["| Problems | Contender | Result | Median size | Mean CPU s |", "|" + " --- |" * 5]
    for (group, contender), members in sorted(groups.items()):
        errors = [record["error"] for record in members]
        if group in RECOVERED:
            result = f"{sum(error < RECOVERED[group] for error in errors)} of {len(errors)}"
            result += f", {sum(error < EXACT for error in errors)} exactly"
        elif group in SI_NOISE:
            found, short = (sum(record[key] for record in members) for key in ("found", "short"))
            result = f"{found} of {len(errors)} found, {short} also short"
            result += f", {sum(error**2 < 1e-3 for error in errors)} with R² above 0.999"
        else:
            result = f"R² {median(1 - error**2 for error in errors):.4f}"
        size = median(record["size"] for record in members)
        seconds = mean(record["cpu_seconds"] for record in members)
        lines.append(f"| {group} | {contender} | {result} | {size:g} | {seconds:.2f} |")
    return lines


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder of tables and si-laws.json")
    parser.add_argument("--only", default="", help="a pattern for the keys, which are suite/name")
    parser.add_argument("--contenders", nargs="+", choices=CONTENDERS, default=CONTENDERS)
    parser.add_argument("--operon-seconds", type=float, default=3, help="CPU time per fit")
    parser.add_argument("--json", type=Path, help="keeps the results; those in it are not rerun")
    options = parser.parse_args(arguments)

    results: Results = {}
    if options.json and options.json.exists():
        results = json.loads(options.json.read_text())
    for problem in all_problems(options.data):
        key = f"{problem.suite}/{problem.name}"
        for contender in options.contenders:
            records = results.setdefault(contender, {})
            if key in records or not re.search(options.only, key):
                continue
            record = records[key] = measure(contender, problem, options.operon_seconds)
            print(f"{key:40}{contender:8}error {record['error']:.1e}, size {record['size']}")
            if options.json:
                options.json.write_text(json.dumps(results, indent=1))
    print(*summary(results), sep="\n")


if __name__ == "__main__":
    main()
