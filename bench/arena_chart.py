"""Draw error against time on the arena tables, from results files of arena.py."""

import argparse
import json
from pathlib import Path
from statistics import geometric_mean

import matplotlib
from matplotlib.figure import Figure

from arena_table import means, ratios
from scoring import clipped_mean
from speed_chart import STYLE
from trials import Records

REFERENCE = "bagged_lightgbm"
PEERS = {"default_lightgbm": "Default LightGBM", REFERENCE: "Bagged LightGBM"}
OURS, THEIRS = "#2a6fb0", "0.35"


def points(runs: list[Records]) -> dict[str, tuple[float, float]]:
    """Seconds and error by name. The first run must have fitted the peers."""
    reference = means(runs[0], REFERENCE, "error")

    def point(records: Records, contender: str) -> tuple[float, float]:
        errors = ratios(means(records, contender, "error"), reference)
        seconds = means(records, contender, "seconds")
        return geometric_mean(seconds.values()), clipped_mean(errors.values())

    found = {name: point(runs[0], contender) for contender, name in PEERS.items()}
    for records in runs:
        found[f'basis, "{records[0]["params"].get("effort", "balanced")}"'] = point(
            records, "basis"
        )
    return found


def draw(found: dict[str, tuple[float, float]]) -> Figure:
    figure = Figure(figsize=(6.4, 3.4), layout="constrained")
    axes = figure.subplots()
    ours = sorted(place for name, place in found.items() if name not in PEERS.values())
    axes.plot(*zip(*ours, strict=True), color=OURS, linewidth=1)
    for name, place in found.items():
        colour = THEIRS if name in PEERS.values() else OURS
        axes.plot(*place, "o", color=colour)
        axes.annotate(name, place, (6, 4), textcoords="offset points", color=colour)
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:g} s")
    axes.margins(0.28, 0.1)
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_title("Error against time on tables of TabArena", loc="left", weight="bold")
    axes.set_xlabel("CPU time of a fit, geometric mean")
    axes.set_ylabel("Error ÷ bagged LightGBM's, clipped mean")
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chart", type=Path, help="the .svg or .png file to write")
    parser.add_argument(
        "results",
        type=Path,
        nargs="+",
        help="one for each effort, written by arena.py --json; the first with --peers fitted",
    )
    args = parser.parse_args()
    found = points([json.loads(path.read_text()) for path in args.results])
    with matplotlib.rc_context(STYLE):
        draw(found).savefig(args.chart, metadata={"Date": None})


if __name__ == "__main__":
    main()
