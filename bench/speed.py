"""Time basis beside its peers and the machine's limit, and print the ratios.

Fails if a row could not run or its results differ. Each row's target and verdict go to stderr.
"""

import argparse
import json
import re
import sys
from pathlib import Path

import environment
from race import race
from speed_results import Results, judge
from speed_rows import Row, Skipped, all_rows
from speed_table import markdown


def measure(rows: list[Row | Skipped], isa: str, shrink: int, patience: float) -> Results:
    env = environment.variables(isa)
    results: Results = {
        "environment": environment.record(env),
        "shrink": shrink,
        "rows": [],
        "skipped": {row.key: row.reason for row in rows if isinstance(row, Skipped)},
    }
    runnable = [row for row in rows if isinstance(row, Row)]
    for number, row in enumerate(runnable, 1):
        print(f"[{number}/{len(runnable)}] {row.key}", end=" ", file=sys.stderr, flush=True)
        outcomes = race([row.ours, row.peer, *row.beside], env, patience)
        results["rows"].append(judge(row, outcomes))
        print(f"{results['rows'][-1]['verdict']}, target {row.target:g}×", file=sys.stderr)
    return results


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--only", default="", metavar="REGEX", help="run the rows whose keys match")
    add("--list", action="store_true", help="print the keys of the rows and stop")
    add("--isa", choices=environment.ISAS, default="best", help="avx2 holds both sides to AVX2")
    add("--data", type=Path, metavar="DIR", help="a folder with letter.csv.gz")
    add("--published", type=Path, metavar="PYTHON", help="an interpreter with wlearn-basis 0.1.0")
    add("--shrink", type=int, default=1, metavar="N", help="divide sizes by N, to try the harness")
    add("--patience", type=float, default=5, metavar="SECONDS", help="for a contender's repeats")
    add("--json", type=Path, metavar="FILE", help="also write every timing, for speed_chart.py")
    args = parser.parse_args(argv)

    # Found now rather than minutes into the run.
    if args.shrink < 1:
        parser.error(f"--shrink must be at least 1, not {args.shrink}")
    letter = args.data and args.data / "letter.csv.gz"
    for path in (letter, args.published, args.json and args.json.parent):
        if path and not path.exists():
            parser.error(f"{path} does not exist")
    rows = all_rows(args.shrink, args.data, args.published)
    rows = [row for row in rows if re.search(args.only, row.key)]
    if not rows:
        parser.error(f"no key matches {args.only!r}; --list prints them")
    if args.list:
        print(*(row.key for row in rows), sep="\n")
        return 0

    results = measure(rows, args.isa, args.shrink, args.patience)
    if args.json:
        args.json.write_text(json.dumps(results, indent=1) + "\n")
    print(markdown(results), end="")
    return int(any(row["verdict"] in ("UNEQUAL", "FAILED") for row in results["rows"]))


if __name__ == "__main__":
    sys.exit(main())
