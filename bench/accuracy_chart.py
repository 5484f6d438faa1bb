"""Draw each table's error over HistGradientBoosting's, from a results file of accuracy.py."""

import argparse
import json
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from accuracy_table import Records, distinct, mean
from generated_tables import GENERATED
from speed_chart import STYLE

LEAST_SHOWN = 0.1


def draw(records: Records) -> Figure:
    names = distinct(records, "table")
    figure = Figure(figsize=(8, 1.3 + 0.26 * len(names)), layout="constrained")
    axes = figure.subplots()

    def ratios(contender: str) -> list[float]:
        return [mean(records, name, contender) / mean(records, name, "HistGB") for name in names]

    ours, places = ratios("basis"), range(len(names))
    colours = ["#5b9bd5" if ratio < 1 else "#d9534f" for ratio in ours]
    axes.barh(places, [max(r, LEAST_SHOWN) - 1 for r in ours], 0.7, left=1, color=colours)
    for contender, marker in [("XGBoost", "x"), ("LightGBM", "+")]:
        axes.plot(ratios(contender), places, f"k{marker}", markersize=5, label=contender)
    axes.axvline(1, color="0.4", linewidth=0.8)

    axes.set_xscale("log")
    ticks = [LEAST_SHOWN, 0.2, 0.5, 1, 2]
    axes.set_xticks(ticks, [f"{tick:g}×" for tick in ticks])
    axes.minorticks_off()
    axes.set_xlim(LEAST_SHOWN, 2)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.set_yticks(places, [name + " (generated)" * (name in GENERATED) for name in names])
    figures = axes.secondary_yaxis("right")
    figures.set_yticks(places, [f"{ratio:.2f}×" for ratio in ours])
    for side in (axes, figures):
        side.tick_params(axis="y", length=0)
        side.spines[:].set_visible(False)
    axes.set_title("Test error of basis over HistGradientBoosting's", loc="left", weight="bold")
    axes.set_xlabel("Default settings, raw inputs. Left of 1× is better.")
    axes.legend(loc="lower left", frameon=False)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="written by accuracy.py --json")
    parser.add_argument("chart", type=Path, help="the .svg or .png file to write")
    args = parser.parse_args()
    records = json.loads(args.results.read_text())["defaults"]["records"]
    with matplotlib.rc_context(STYLE):
        draw(records).savefig(args.chart, metadata={"Date": None})


if __name__ == "__main__":
    main()
