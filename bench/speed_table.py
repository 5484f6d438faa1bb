"""Speed results as Markdown."""

from itertools import groupby

from environment import describe
from speed_results import Entry, Results, RowResult, ratio, speed
from text_tables import duration, table
from timing import spread

WORK = "Work (rows × inputs, components)"
COLUMNS = [WORK, "Peer", "Ours", "Peer's", "Ratio", "Extra MB", "Difference"]
BESIDE_COLUMNS = [WORK, "Package", "Ours", "Theirs", "Ratio", "Extra MB", "Held-out R²"]
LEGEND = (
    "Times are the best of the repeats, and +x% is how far their median lies above it. "
    "Ratio is our speed over the peer's. Pairs are ours / theirs. "
    "Extra MB is the peak growth in resident memory. "
    "Difference is the largest relative one between the two sides' results."
)


def _time(entry: Entry) -> str:
    if entry["error"]:
        return "did not run"
    if entry["operations"]:
        text = f"{speed(entry) / 1e9:.1f} GFLOP/s"
    else:
        text = duration(min(entry["seconds"]))
    return (
        f"{text} +{spread(entry['seconds']):.0%}" if len(entry["seconds"]) > 1 else f"{text} once"
    )


def _comparison(work: str, ours: Entry, other: Entry) -> list[str]:
    times = "" if ours["error"] or other["error"] else f"{ratio(ours, other):.2f}×"
    return [work, other["name"], _time(ours), _time(other), times]


def _memory(*entries: Entry) -> str:
    return " / ".join("–" if e["error"] else f"{e['extra_bytes'] / 1e6:.1f}" for e in entries)


def _peer_cells(row: RowResult) -> list[str]:
    return [
        *_comparison(row["work"], row["ours"], row["peer"]),
        _memory(row["ours"], row["peer"]),
        "–" if row["difference"] is None else f"{row['difference']:.1g}",
    ]


def _beside_cells(row: RowResult, other: Entry) -> list[str]:
    pair = row["ours"], other
    scores = " / ".join("–" if entry["r2"] is None else f"{entry['r2']:.3f}" for entry in pair)
    return [*_comparison(row["work"], *pair), _memory(*pair), scores]


def _notes(results: Results) -> list[str]:
    notes = [f"- {key} was skipped: it {reason}." for key, reason in results["skipped"].items()]
    for row in results["rows"]:
        if row["verdict"] == "UNEQUAL":
            notes.append(f"- The results of {row['key']} differ, so its ratio means nothing.")
        for entry in [row["ours"], row["peer"], *row["beside"]]:
            if entry["error"]:
                notes.append(f"- {entry['name']} did not run {row['key']}: {entry['error']}")
    if results["shrink"] > 1:
        notes.append(f"- Sizes were divided by {results['shrink']}: the ratios mean nothing.")
    return notes


def markdown(results: Results) -> str:
    parts = []
    for section, rows in groupby(results["rows"], key=lambda row: row["section"]):
        parts += [f"### {section}", table(COLUMNS, [_peer_cells(row) for row in rows])]
    if beside := [_beside_cells(row, other) for row in results["rows"] for other in row["beside"]]:
        parts += ["### Beside other ELM packages", table(BESIDE_COLUMNS, beside)]
    parts += ["\n".join(_notes(results)), LEGEND, describe(results["environment"])]
    return "\n\n".join(filter(None, parts)) + "\n"
