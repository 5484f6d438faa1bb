"""Measure accuracy with default settings beside boosted trees, and print the tables."""

import argparse
import json
import os
import re
import sys
import warnings
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

import environment
from accuracy_studies import STUDIES, Study
from accuracy_table import Results, markdown
from generated_tables import GENERATED
from real_tables import SPLIT_COUNTS, Split, real_splits

GENERATED_SPLITS, GENERATED_TEST_ROWS = 3, 5000


def generated_splits(name: str) -> Iterator[Split]:
    make, rows, classes = GENERATED[name]
    for seed in range(GENERATED_SPLITS):
        X, y = make(np.random.default_rng(seed), rows + GENERATED_TEST_ROWS)
        target = y.astype(int) if classes else y
        yield Split(X[:rows], target[:rows], X[rows:], target[rows:], classes)


def run_study(study: Study, args: argparse.Namespace) -> Iterator[dict[str, Any]]:
    """A record per table, split and contender. A failure is a record too."""
    names = [*(SPLIT_COUNTS if args.data else []), *(GENERATED if study.generated else [])]
    for name in filter(re.compile(args.tables).search, names):
        print(name, file=sys.stderr, flush=True)
        splits = generated_splits(name) if name in GENERATED else real_splits(args.data, name)
        for index, whole in enumerate(islice(splits, study.splits or args.splits)):
            split = whole._replace(X=whole.X[: study.max_rows], y=whole.y[: study.max_rows])
            for contender, trial in study.trials.items():
                try:
                    found = trial(split)
                except Exception as error:
                    found = {"failure": repr(error)}
                rows, inputs = split.X.shape
                yield {
                    "table": name,
                    "split": index,
                    "contender": contender,
                    "rows": rows,
                    "inputs": inputs,
                } | found


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, metavar="DIR", help="the real tables, as NAME.csv.gz")
    parser.add_argument("--studies", nargs="*", choices=STUDIES, default=list(STUDIES))
    parser.add_argument("--tables", default="", metavar="REGEX", help="run only these tables")
    parser.add_argument("--splits", type=int, metavar="N", help="use at most this many splits")
    parser.add_argument(
        "--json",
        type=Path,
        metavar="FILE",
        help="keep the records; other studies already in it stay",
    )
    args = parser.parse_args(argv)

    warnings.simplefilter("ignore")  # Nystroem warns whenever a fold has fewer rows than landmarks
    results: Results = json.loads(args.json.read_text()) if args.json and args.json.exists() else {}
    machine = environment.record(dict(os.environ))
    for name in args.studies:
        records: list[dict[str, Any]] = []
        for record in run_study(STUDIES[name], args):
            records.append(record)
            results[name] = {"environment": machine, "records": records}
            if args.json:  # at once, so that an interrupted run keeps what it has
                args.json.write_text(json.dumps(results))
    print(markdown(results), end="")
    return any("failure" in record for run in results.values() for record in run["records"])


if __name__ == "__main__":
    if environment.variables() != dict(os.environ):
        os.execve(sys.executable, [sys.executable, *sys.argv], environment.variables())
    sys.exit(main(sys.argv[1:]))
