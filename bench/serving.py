"""Time the default model after its fit, beside CatBoost and LightGBM, and print the tables."""

import argparse
import base64
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

import environment
import serving_models
from scoring import Split
from suites import SUITES
from table_contenders import for_catboost, for_trees
from text_tables import duration, table

# A batch of the widest table would otherwise take gigabytes.
MAX_CELLS = 10_000_000
EXPLAINED_ROWS = 384
SINGLE_ROWS = 30
NODE_SCRIPT = Path(__file__).with_suffix(".mjs")
NODE_RECORDS = 100


class Target(NamedTuple):
    work: str
    peer: str
    most: float  # our time over the peer's


TARGETS = [
    Target("Predict", "CatBoost", 1),
    Target("One row", "LightGBM", 0.25),
    Target("Explain", "LightGBM", 0.1),
]


def cpu_seconds(calls: list[Callable[[], object]], repeats: int) -> list[float]:
    """The best time of each call. They take turns, so that a busy spell falls on all alike."""
    best = [np.inf] * len(calls)
    for _ in range(repeats):
        for at, call in enumerate(calls):
            start = time.process_time()
            call()
            best[at] = min(best[at], time.process_time() - start)
    return best


def capped(split: Split, rows: int) -> Split:
    kept = split.X.sample(min(rows, len(split.X)), random_state=0).index.sort_values()
    return split._replace(X=split.X.loc[kept].reset_index(drop=True), y=split.y[kept])


def drawn(frame: Any, rows: int) -> Any:
    return frame.sample(rows, replace=True, random_state=0).reset_index(drop=True)


def measure(name: str, split: Split, args: argparse.Namespace) -> list[list[float]]:
    """For each target, our seconds per row and the peer's."""
    ours = serving_models.basis(split)
    catboost, lightgbm = (
        serving_models.cached(fit, split, name, args.cache)
        for fit in (serving_models.catboost, serving_models.lightgbm)
    )
    method = "predict_proba" if split.classes else "predict"
    predict = getattr(ours, method)
    as_text, categories = for_catboost(split)
    # CatBoost reads categories several times as fast as it reads their text.
    for_cat = as_text.X_test.astype(dict.fromkeys(categories, "category"))
    for_light = for_trees(split)[0].X_test

    def singly(call: Callable[[Any], object], frame: Any) -> Callable[[], object]:
        rows = [frame.iloc[[at % len(frame)]].copy() for at in range(SINGLE_ROWS)]
        return lambda: [call(row) for row in rows]

    batch = min(args.rows, MAX_CELLS // split.X.shape[1])
    explained = min(EXPLAINED_ROWS, args.rows)
    races: list[tuple[int, list[Callable[[], object]]]] = [
        (
            batch,
            [
                partial(predict, drawn(split.X_test, batch)),
                partial(getattr(catboost, method), drawn(for_cat, batch), thread_count=1),
            ],
        ),
        (
            SINGLE_ROWS,
            [singly(predict, split.X_test), singly(getattr(lightgbm, method), for_light)],
        ),
        (
            explained,
            [
                partial(ours.explain, drawn(split.X_test, explained)),
                partial(lightgbm.predict, drawn(for_light, explained), pred_contrib=True),
            ],
        ),
    ]
    return [[each / rows for each in cpu_seconds(calls, args.repeats)] for rows, calls in races]


def in_node(name: str, split: Split, args: argparse.Namespace) -> list[str]:
    """A row of the table of records with free text."""
    model = serving_models.basis(split)
    rows = drawn(split.X_test, NODE_RECORDS)
    request = {
        "file": base64.b64encode(model.save()).decode(),
        "records": json.loads(rows.to_json(orient="records", date_format="iso")),
    }
    reply = subprocess.check_output(["node", NODE_SCRIPT], input=json.dumps(request), text=True)
    texts = rows[split.spec["text_columns"]].fillna("").astype(str)
    words = len(" ".join(texts.to_numpy().ravel()).split()) / len(rows)
    return [name, f"{words:.0f}", *map(duration, json.loads(reply))]


def markdown(found: dict[str, list[list[float]]]) -> str:
    means = [
        [geometric_mean(each[at][side] for each in found.values()) for side in range(2)]
        for at in range(len(TARGETS))
    ]
    summary = [
        [
            goal.work,
            goal.peer,
            duration(ours),
            duration(theirs),
            f"{ours / theirs:.2f}",
            f"{goal.most:g}",
            "yes" if ours <= goal.most * theirs else "no",
        ]
        for goal, (ours, theirs) in zip(TARGETS, means, strict=True)
    ]
    each_table = [
        [name, *(duration(seconds) for race in races for seconds in race)]
        for name, races in found.items()
    ]
    return "\n\n".join(
        [
            table(["Work, per row", "Peer", "Ours", "Peer's", "Ratio", "Target", "Met"], summary),
            table(["Table", *(word for goal in TARGETS for word in goal[:2])], each_table),
        ]
    )


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, metavar="DIR", help="the folder of the suites' tables")
    add("--tables", default="", metavar="REGEX", help="run only these tables")
    add("--rows", type=int, default=50_000, metavar="N", help="in a batch (default: %(default)s)")
    add("--training-rows", type=int, default=10_000, metavar="N", help="default: %(default)s")
    add("--repeats", type=int, default=3, metavar="N", help="keep the best of N")
    add(
        "--cache",
        type=Path,
        default=Path("build/serving"),
        metavar="DIR",
        help="where the peers' models are kept and reused (default: %(default)s)",
    )
    args = parser.parse_args(argv)

    def chosen(suite: str) -> Iterator[tuple[str, Split]]:
        for name, spec in SUITES[suite].tables(args.data).items():
            if re.search(args.tables, name):
                print(name, file=sys.stderr, flush=True)
                yield name, capped(SUITES[suite].split(spec, 0), args.training_rows)

    with threadpool_limits(1):
        found = {name: measure(name, split, args) for name, split in chosen("arena")}
        records = [in_node(*each, args) for each in chosen("text")] if args.data else []
    if not found and not records:
        sys.exit(f"No table matches {args.tables!r}.")
    if found:
        print(markdown(found), end="\n\n")
    if records:
        header = ["Table", "Words", "One record in Node", "With @wlearn/basis/score"]
        print(table(header, records), end="\n\n")
    print(environment.describe(environment.record(dict(os.environ))))


if __name__ == "__main__":
    main(sys.argv[1:])
