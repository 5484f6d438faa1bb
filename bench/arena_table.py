"""The records of one suite of raw tables, as Markdown."""

from collections import defaultdict
from statistics import fmean, geometric_mean
from typing import Any

from scoring import clipped_mean
from suites import YARDSTICK
from table_contenders import COVERAGE
from text_tables import duration, table
from trials import Records

# A figure for each table.
Figures = dict[str, float]
# A ratio of errors above this is a clear loss, and an interval that covers less has failed.
CLEAR_LOSS, POOR_COVERAGE = 1.1, 0.8
RATIO_HEADER = ["Clipped mean", "Unclipped", "Wins", f"Above {CLEAR_LOSS}", "Worst"]


def markdown(records: Records, peers: list[str]) -> str:
    """The headline, in the summary's first row, is against the best of `peers` on each table."""
    contenders = dict.fromkeys(["basis", *peers, *(each["contender"] for each in records)])
    errors = {name: found for name in contenders if (found := means(records, name, "error"))}
    best: Figures = {}
    for peer in peers:
        for name, error in errors.get(peer, {}).items():
            best[name] = min(error, best.get(name, error))
    reference = peers[0] if len(peers) == 1 else "best peer"
    parts = [
        _tables(records, errors, reference, best),
        _summary(records, {"basis": {}, reference: best} | errors, reference),
        _coverage(means(records, "basis", "coverage")),
    ]
    return "\n\n".join(filter(None, parts))


def means(records: Records, contender: str, key: str) -> Figures:
    """Over folds and seeds, for the tables on which all of them have the figure."""
    tables: dict[str, list[Any]] = defaultdict(list)
    for record in records:
        if record["contender"] == contender:
            tables[record["table"]].append(record.get(key))
    return {name: fmean(found) for name, found in tables.items() if None not in found}


def ratios(above: Figures, below: Figures) -> Figures:
    return {name: above[name] / below[name] for name in above if above[name] and below.get(name)}


def ratio_cells(found: Figures) -> list[str]:
    """The cells under RATIO_HEADER."""
    if not found:
        return [""] * len(RATIO_HEADER)
    worst = max(found, key=found.__getitem__)
    return [
        f"{clipped_mean(found.values()):.3f}",
        f"{geometric_mean(found.values()):.3f}",
        f"{sum(ratio < 1 for ratio in found.values())} of {len(found)}",
        str(sum(ratio > CLEAR_LOSS for ratio in found.values())),
        f"{found[worst]:.2f}, {worst}",
    ]


def cpu_cell(records: Records, one: str, other: str) -> str:
    found = ratios(means(records, one, "seconds"), means(records, other, "seconds"))
    return f"{geometric_mean(found.values()):.3g}" if found else ""


def _tables(records: Records, errors: dict[str, Figures], reference: str, best: Figures) -> str:
    firsts = {record["table"]: record for record in records if record["fold"] == 0}
    columns = {"Training": {name: "{:,} × {}".format(*r["shape"]) for name, r in firsts.items()}}
    for contender, found in errors.items():
        columns[contender] = {name: f"{error:.5g}" for name, error in found.items()}
    for title, found, text in [
        (f"basis ÷ {reference}", ratios(errors.get("basis", {}), best), "{:.3f}".format),
        ("Coverage", means(records, "basis", "coverage"), "{:.3f}".format),
        ("Our CPU", means(records, "basis", "seconds"), duration),
        ("LightGBM's CPU", means(records, YARDSTICK, "seconds"), duration),
        ("Our file", means(records, "basis", "bytes"), lambda size: f"{size / 1000:,.0f} kB"),
    ]:
        columns[title] = {name: text(figure) for name, figure in found.items()}
    columns["Traits"] = {name: ", ".join(r["traits"]) for name, r in firsts.items() if r["traits"]}
    columns = {title: cells for title, cells in columns.items() if cells}
    rows = [[name, *(cells.get(name, "") for cells in columns.values())] for name in firsts]
    return table(["Table", *columns], rows)


def _summary(records: Records, errors: dict[str, Figures], reference: str) -> str:
    others = [name for name in errors if name not in ("basis", reference)]
    pairs = [("basis", name) for name in [reference, *others]]
    pairs += [(name, reference) for name in others]
    rows = [
        [f"{one} ÷ {other}", *ratio_cells(found), cpu_cell(records, one, other)]
        for one, other in pairs
        if (found := ratios(errors[one], errors[other]))
    ]
    return table(["Error", *RATIO_HEADER, "CPU, geometric mean"], rows) if rows else ""


def _coverage(found: Figures) -> str:
    if not found:
        return ""
    poor = sum(share < POOR_COVERAGE for share in found.values())
    worst = min(found, key=found.__getitem__)
    return (
        f"The {COVERAGE:.0%} interval covers {fmean(found.values()):.3f} on average, and under "
        f"{POOR_COVERAGE} on {poor} of {len(found)} regressions. "
        f"The least is {found[worst]:.3f}, on {worst}."
    )
