"""Draw the ratios in a results file of speed.py, and print its Markdown tables."""

import argparse
import json
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from speed_results import Results, ratio
from speed_rows import PEERS
from speed_table import markdown

# Text stays text, and the same results give the same bytes.
STYLE = {"svg.fonttype": "none", "svg.hashsalt": "basis", "font.size": 9}


def draw(results: Results) -> Figure:
    valid = [row for row in results["rows"] if row["verdict"] in ("met", "missed")]
    rows = [row for row in valid if row["section"] == PEERS]
    if not rows:
        raise SystemExit("The results hold no valid comparison with a peer.")
    ratios = [ratio(row["ours"], row["peer"]) for row in rows]
    targets = [row["target"] for row in rows]
    places = range(len(rows))

    figure = Figure(figsize=(9.5, 1.3 + 0.26 * len(rows)), layout="constrained")
    axes = figure.subplots()
    axes.barh(places, [value - 1 for value in ratios], height=0.7, left=1, color="#5b9bd5")
    axes.plot(targets, places, "k|", markersize=12, label="target")
    axes.axvline(1, color="0.4", linewidth=0.8)

    axes.set_xscale("log")
    ticks = [step * 10.0**power for power in range(-2, 4) for step in (1, 2, 5)]
    axes.set_xticks(ticks, [f"{tick:g}×" for tick in ticks])
    axes.minorticks_off()
    axes.set_xlim(min(1, *ratios) / 1.05, 1.05 * max(*ratios, *targets))
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.set_yticks(places, [row["work"] for row in rows])
    peers = axes.secondary_yaxis("right")
    names = [row["peer"]["name"] for row in rows]
    peers.set_yticks(places, [f"{r:.1f}× {name}" for r, name in zip(ratios, names, strict=True)])
    for side in (axes, peers):
        side.tick_params(axis="y", length=0)
        side.spines[:].set_visible(False)

    machine = results["environment"]
    axes.set_title("Speed of basis over each peer's", loc="left", weight="bold")
    axes.set_xlabel(f"{machine['processor']}, {machine['cores']} cores, {machine['isa']}")
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0, frameon=False)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="written by speed.py --json")
    parser.add_argument("chart", type=Path, help="the .svg or .png file to write")
    args = parser.parse_args()

    results: Results = json.loads(args.results.read_text())
    with matplotlib.rc_context(STYLE):
        draw(results).savefig(args.chart, metadata={"Date": None})
    print(markdown(results), end="")


if __name__ == "__main__":
    main()
