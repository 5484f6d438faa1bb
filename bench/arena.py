"""Measure the default model on suites of raw tables beside their peers, and print the tables."""

import argparse
import sys

import trials
from arena_table import markdown
from suites import DEFAULT_LIGHTGBM, SUITES, YARDSTICK, Suite
from table_contenders import basis
from trials import Records


def run(suite: Suite, args: argparse.Namespace) -> Records:
    records = []
    for case in trials.cases(suite, args):
        records += trials.ours(case, "basis", basis, args)
        # A list with stored errors leaves out the peers that do not apply to a table.
        stored = case.split.spec.get("error", {}) if args.peers == "stored" else {}
        for name, error in stored.items():
            contender = "stored basis" if name == "basis" else name
            records.append(trials.record(case, contender, {"error": error, "stored": True}))
        if args.peers != "none":
            peers = {**({} if stored else suite.peers), YARDSTICK: DEFAULT_LIGHTGBM}
            records += trials.theirs(case, peers, args.cache)
    return records


def main(argv: list[str]) -> int:
    parser = trials.parser(__doc__)
    parser.add_argument("--suites", nargs="+", choices=list(SUITES), default=["arena"])
    parser.add_argument(
        "--peers",
        choices=["stored", "fitted", "none"],
        default="stored",
        help="stored, the default, fits them only where a table's list has no errors",
    )
    args = parser.parse_args(argv)
    parts, records = [], []
    for name in args.suites:
        suite = SUITES[name]
        found = run(suite, args)
        parts += [f"## {name}", markdown(found, list(suite.peers))]
        if args.folds and args.folds < (suite.folds or 0) and any("stored" in r for r in found):
            parts.append(f"Stored errors are over all {suite.folds} folds, so ratios are rough.")
        records += [each | {"suite": name} for each in found]
    return trials.finish("\n\n".join(parts), records, args)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
