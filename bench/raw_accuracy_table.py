"""The records of the benchmark on raw tables, as Markdown."""

from collections import defaultdict
from itertools import combinations
from statistics import fmean, geometric_mean
from typing import Any

from text_tables import duration, table

Records = list[dict[str, Any]]
# The records of each contender's splits, for each table.
Grid = dict[str, dict[str, Records]]


def markdown(records: Records) -> str:
    grid: Grid = defaultdict(lambda: defaultdict(list))
    failures = []
    for record in records:
        setup = record["setup"]
        name, contender = setup["spec"]["table"], setup["contender"]
        grid[name][contender].append(record)
        if "failure" in record:
            where = f"{name}, split {setup['split']}"
            failures.append(f"- {contender} failed on {where}: {record['failure']}")
    contenders = list(dict.fromkeys(record["setup"]["contender"] for record in records))
    parts = [_tables(grid, contenders), _summary(grid, contenders)]
    return "\n\n".join([*parts, "\n".join(failures) or "No fit failed."])


def _mean(records: Records, key: str) -> float | None:
    """Over the splits; None unless all of them have the figure."""
    return fmean(r[key] for r in records) if all(key in r for r in records) else None


def _figure(error: float | None, best: float | None) -> str:
    if error is None:
        return "failed"
    return f"**{error:.5g}**" if error == best else f"{error:.5g}"


def _tables(grid: Grid, contenders: list[str]) -> str:
    rows = []
    for name, results in grid.items():
        errors = [_mean(results[contender], "error") for contender in contenders]
        best = min((error for error in errors if error is not None), default=None)
        times = [_mean(results[contender], "seconds") for contender in contenders]
        size = _mean(results["basis"], "bytes") if "basis" in contenders else None
        rows.append([
            name,
            "{:,} × {}".format(*results[contenders[0]][0]["shape"]),
            *(_figure(error, best) for error in errors),
            *("" if seconds is None else duration(seconds) for seconds in times),
            "" if size is None else f"{size / 1000:,.0f} kB",
        ])  # fmt: skip
    cpu = [f"CPU, {contender}" for contender in contenders]
    return table(["Table", "Training", *contenders, *cpu, "Our file"], rows)


def _summary(grid: Grid, contenders: list[str]) -> str:
    rows = []
    for one, other in combinations(contenders, 2):
        errors, times = (_ratios(grid, one, other, key) for key in ("error", "seconds"))
        if errors:
            worst = max(errors, key=errors.__getitem__)
            rows.append([
                f"{one} ÷ {other}",
                f"{geometric_mean(errors.values()):.3f}",
                f"{sum(ratio < 1 for ratio in errors.values())} of {len(errors)}",
                f"{errors[worst]:.2f}, {worst}",
                f"{geometric_mean(times.values()):.3g}",
            ])  # fmt: skip
    return table(["Ratio", "Error, geometric mean", "Wins", "Worst", "CPU, geometric mean"], rows)


def _ratios(grid: Grid, one: str, other: str, key: str) -> dict[str, float]:
    means = {name: (_mean(r[one], key), _mean(r[other], key)) for name, r in grid.items()}
    return {name: above / below for name, (above, below) in means.items() if above and below}
