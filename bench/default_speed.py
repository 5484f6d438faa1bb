"""Time the default model of raw tables: on one thread and on two, in Node, and on one record."""

import argparse
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import environment
from raw_tables import TABLES, raw_split
from scoring import Split
from text_tables import duration, table
from timing import timed
from wlearn_basis import BasisClassifier, BasisRegressor

NODE_SCRIPT = Path(__file__).with_suffix(".mjs")
# The widest tables and some common ones, each with over 2000 training rows.
CHOSEN = "ames|check_times|loans|churn|Caravan"
HEADER = [
    "Table",
    "Training",
    "One thread",
    "Two threads",
    "Speed-up",
    "Node",
    "Node ÷ one thread",
    "One record in Node",
]


def native_seconds(split: Split, threads: int) -> float:
    model = (BasisClassifier if split.classes else BasisRegressor)(n_jobs=threads)
    return timed(lambda: model.fit(split.X, split.y))[0]


def node_seconds(split: Split) -> dict[str, float]:
    """Of the fit, and of scoring one held-out record. Node gets the rows as JSON records."""

    def plain(rows: Any) -> Any:
        return json.loads(rows.to_json(orient="records", date_format="iso", double_precision=15))

    request = {
        "X": plain(split.X),
        "y": plain(split.y),
        "heldOut": plain(split.X_test),
        "classes": split.classes,
        "categorical": list(split.X.select_dtypes("category")),
    }
    reply = subprocess.check_output(["node", NODE_SCRIPT], input=json.dumps(request), text=True)
    return dict(json.loads(reply))


def measure(split: Split, repeats: int) -> list[str]:
    turns = [
        {"one": native_seconds(split, 1), "two": native_seconds(split, 2), **node_seconds(split)}
        for _ in range(repeats)
    ]
    one, two, node, record = (
        min(turn[key] for turn in turns) for key in ("one", "two", "fit", "record")
    )
    return [
        "{:,} × {}".format(*split.X.shape),
        duration(one),
        duration(two),
        f"{one / two:.2f}",
        duration(node),
        f"{node / one:.2f}",
        duration(record),
    ]


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", default=CHOSEN, metavar="REGEX", help="default: %(default)s")
    parser.add_argument("--repeats", type=int, default=2, metavar="N", help="keep the best of N")
    parser.add_argument(
        "--rows", type=int, default=sys.maxsize, metavar="N", help="use at most this many rows"
    )
    args = parser.parse_args(argv)

    rows = []
    for name in filter(re.compile(args.tables).search, TABLES):
        spec = TABLES[name] | {"rows": min(TABLES[name]["rows"], args.rows)}
        rows.append([name, *measure(raw_split(spec, 0), args.repeats)])
        print(*rows[-1], sep=", ", file=sys.stderr, flush=True)
    machine = environment.describe(environment.record(dict(os.environ)))
    node = subprocess.check_output(["node", "--version"], text=True).strip()
    print(table(HEADER, rows), f"{machine} Node {node}.", sep="\n\n")


if __name__ == "__main__":
    main(sys.argv[1:])
