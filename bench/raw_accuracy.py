"""Measure accuracy on raw tables beside default CatBoost and LightGBM, and print the tables.

With --data DIR, `make bench-accuracy` runs accuracy.py, for the numeric tables, instead.
"""

import argparse
import json
import os
import re
import sys
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import environment
from raw_accuracy_table import Records, markdown
from raw_contenders import PEERS, basis
from raw_tables import TABLES, RawSplit, raw_split


class Benchmark(NamedTuple):
    name: str
    description: str
    tables: Collection[str]
    basis: Callable[..., Mapping[str, Any]]  # of a split and `params`
    peers: Mapping[str, Callable[[RawSplit], Mapping[str, Any]]]
    markdown: Callable[[Records], str]


ACCURACY = Benchmark("raw-accuracy", __doc__, TABLES, basis, PEERS, markdown)


def run(benchmark: Benchmark, args: argparse.Namespace, kept: Records) -> Iterator[dict[str, Any]]:
    """A record per table, split and contender. A failure is a record too."""
    trials: dict[str, Any] = {
        "basis": partial(benchmark.basis, params=args.params),
        **benchmark.peers,
    }
    for name in filter(re.compile(args.tables).search, benchmark.tables):
        spec = TABLES[name] | {"rows": min(TABLES[name]["rows"], args.rows)}
        for seed in range(args.splits):
            split = cache(partial(raw_split, spec, seed))
            for contender in args.contenders:
                ours = contender == "basis"
                setup = {"spec": spec, "split": seed, "contender": contender}
                setup |= {"params": args.params} if ours else {"version": version(contender)}
                earlier = [r for r in kept if r["setup"] == setup and "failure" not in r]
                if earlier and not ours:
                    yield earlier[0]
                    continue
                try:
                    found: dict[str, Any] = trials[contender](split())
                except Exception as error:
                    found = {"failure": repr(error)}
                print(name, seed, contender, found, file=sys.stderr, flush=True)
                yield {"setup": setup, "shape": split().X.shape} | found


def main(argv: list[str], benchmark: Benchmark = ACCURACY) -> int:
    contenders = ["basis", *benchmark.peers]
    parser = argparse.ArgumentParser(description=benchmark.description)
    parser.add_argument("--tables", default="", metavar="REGEX", help="run only these tables")
    parser.add_argument("--contenders", nargs="+", choices=contenders, default=contenders)
    parser.add_argument("--splits", type=int, default=1, metavar="N", help="splits of each table")
    parser.add_argument(
        "--params", type=json.loads, default={}, metavar="JSON", help="parameters for basis"
    )
    parser.add_argument(
        "--rows", type=int, default=sys.maxsize, metavar="N", help="use at most this many rows"
    )
    parser.add_argument(
        "--json",
        type=Path,
        default=Path(f"build/{benchmark.name}.json"),
        metavar="FILE",
        help="keep the records; the peers' results already in it are reused (default: %(default)s)",
    )
    args = parser.parse_args(argv)

    args.json.parent.mkdir(parents=True, exist_ok=True)
    records = []
    for record in run(benchmark, args, _read(args.json)):
        records.append(record)
        _keep(args.json, record)
    machine = environment.describe(environment.record(dict(os.environ)))
    print(benchmark.markdown(records), machine, sep="\n\n")
    return any("failure" in record for record in records)


def _read(path: Path) -> list[dict[str, Any]]:
    return list(json.loads(path.read_text())) if path.exists() else []


def _keep(path: Path, record: dict[str, Any]) -> None:
    """At once, and by renaming, so that an interrupted run loses nothing."""
    others = [other for other in _read(path) if other["setup"] != record["setup"]]
    draft = path.with_suffix(f".{os.getpid()}.tmp")
    draft.write_text(json.dumps([*others, record]))
    draft.replace(path)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
