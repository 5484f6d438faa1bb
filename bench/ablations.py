"""Turn each learner of the default model off in turn, and print what that costs."""

import os
import sys
from functools import partial
from statistics import fmean
from typing import Any
from unittest.mock import patch

import trials
from arena_table import RATIO_HEADER, cpu_cell, means, ratio_cells, ratios
from scoring import Split
from suites import SUITES
from table_contenders import Measures, measured, untrained_basis
from text_tables import table
from trials import Records

# The engine reads this variable at each fit, and leaves out the learners that it names.
SWITCH = "BASIS_WITHOUT"


def without(learner: str, split: Split, params: dict[str, Any]) -> Measures:
    model = untrained_basis(split, params)
    with patch.dict(os.environ, {SWITCH: learner}):
        found = measured(model, split)
    return found | {"members": model.report()["members"]}


def markdown(records: Records, learners: list[str]) -> str:
    whole = [each for each in records if each["contender"] == "basis" and "members" in each]
    rows = []
    for learner in learners:
        weights = [sum(m["weight"] for m in r["members"] if m["name"] == learner) for r in whole]
        name = f"without {learner}"
        found = ratios(means(records, name, "error"), means(records, "basis", "error"))
        cpu = cpu_cell(records, name, "basis")
        rows.append([learner, f"{fmean(weights):.2f}", *ratio_cells(found), cpu])
    header = ["Without", "Its mean weight", *RATIO_HEADER, "CPU, geometric mean"]
    return f"{table(header, rows)}\n\nErrors and CPU times are over those of the whole model."


def main(argv: list[str]) -> int:
    parser = trials.parser(__doc__)
    parser.add_argument("--suite", choices=list(SUITES), default="arena")
    args = parser.parse_args(argv)
    records = []
    for case in trials.cases(SUITES[args.suite], args):
        records += trials.ours(case, "basis", partial(without, ""), args)
    learners = list(dict.fromkeys(m["name"] for r in records for m in r.get("members", [])))
    for case in trials.cases(SUITES[args.suite], args):
        for learner in learners:
            records += trials.ours(case, f"without {learner}", partial(without, learner), args)
    return trials.finish(markdown(records, learners), records, args)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
