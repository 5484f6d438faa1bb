"""Run basis and its peers on the tables that the command line chooses, and cache the peers."""

import argparse
import hashlib
import json
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from threadpoolctl import threadpool_limits

import environment
from scoring import Split
from suites import Peer, Suite
from table_contenders import Measures

# One for each table, fold and contender, and for basis each seed. A failure is a record too.
Records = list[dict[str, Any]]


class Case(NamedTuple):
    table: str
    fold: int
    split: Split


def parser(description: str) -> argparse.ArgumentParser:
    """The options that every benchmark on raw tables has."""
    options = argparse.ArgumentParser(description=description)
    add = options.add_argument
    add("--data", type=Path, metavar="DIR", help="the folder of the suites' tables")
    add("--tables", default="", metavar="REGEX", help="run only these tables")
    add("--folds", type=int, metavar="N", help="run only the first N folds, or N random splits")
    add("--seeds", type=int, nargs="+", metavar="SEED", help="average basis over these seeds")
    add("--effort", help="the effort of basis")
    add("--params", type=json.loads, default={}, metavar="JSON", help="other parameters of basis")
    add("--json", type=Path, metavar="FILE", help="keep every measurement")
    add(
        "--cache",
        type=Path,
        default=Path("build/peers.jsonl"),
        metavar="FILE",
        help="where the peers' results are kept and reused (default: %(default)s)",
    )
    return options


def cases(suite: Suite, args: argparse.Namespace) -> Iterator[Case]:
    tables = suite.tables(args.data)
    chosen = list(filter(re.compile(args.tables).search, tables))
    if not chosen:
        sys.exit(f"No table matches {args.tables!r}. There are: {', '.join(tables)}.")
    folds = min(args.folds or suite.folds or 1, suite.folds or sys.maxsize)
    for name in chosen:
        for fold in range(folds):
            yield Case(name, fold, suite.split(tables[name], fold))


def ours(
    case: Case,
    name: str,
    measure: Callable[[Split, dict[str, Any]], Measures],
    args: argparse.Namespace,
) -> Records:
    params = args.params | ({"effort": args.effort} if args.effort else {})
    each = [params | {"seed": seed} for seed in args.seeds] if args.seeds else [params]
    return [
        record(case, name, _attempt(partial(measure, case.split, given)) | {"params": given})
        for given in each
    ]


def theirs(case: Case, peers: Mapping[str, Peer], cache: Path) -> Records:
    """A result is reused while the peer, its package's version and the rows stay the same."""
    cache.parent.mkdir(parents=True, exist_ok=True)
    cache.touch()
    kept = dict(map(json.loads, cache.read_text().splitlines()))
    rows = _fingerprint(case.split)

    def cached(peer: Peer) -> Measures:
        function = f"{peer.measure.__module__}.{peer.measure.__name__}"
        key = f"{function} {version(peer.package)} {case.table} {rows}"
        if key not in kept:
            with threadpool_limits(1):
                kept[key] = peer.measure(case.split)
            # Each result is written at once, so that an interrupted run loses nothing.
            with cache.open("a") as file:
                print(json.dumps([key, kept[key]]), file=file)
        return dict(kept[key])

    return [record(case, name, _attempt(partial(cached, peer))) for name, peer in peers.items()]


def record(case: Case, contender: str, found: Measures) -> dict[str, Any]:
    print(case.table, case.fold, contender, found, file=sys.stderr, flush=True)
    about = {"table": case.table, "fold": case.fold, "shape": case.split.X.shape}
    return about | {"traits": case.split.spec.get("traits"), "contender": contender} | found


def finish(markdown: str, records: Records, args: argparse.Namespace) -> int:
    """Print the results, the failures and the machine. Return the command's exit status."""
    if args.json:
        args.json.parent.mkdir(parents=True, exist_ok=True)
        args.json.write_text(json.dumps(records))
    failures = [
        "- {contender} failed on {table}, fold {fold}: {failure}".format(**each)
        for each in records
        if "failure" in each
    ]
    machine = environment.describe(environment.record(dict(os.environ)))
    print(markdown, "\n".join(failures) or "No fit failed.", machine, sep="\n\n")
    return bool(failures)


def _attempt(measure: Callable[[], Measures]) -> Measures:
    try:
        return measure()
    except Exception as error:
        return {"failure": repr(error)}


def _fingerprint(split: Split) -> str:
    digest = hashlib.sha256()
    for part in (split.X, split.y, split.X_test, split.y_test):
        digest.update(pd.util.hash_pandas_object(pd.DataFrame(part), index=False).to_numpy())
    return digest.hexdigest()[:16]
