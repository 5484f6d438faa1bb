"""Measure 90% intervals on raw tables beside conformalised LightGBM, and print the tables."""

import sys
from collections import defaultdict
from statistics import fmean, geometric_mean
from typing import Any

import numpy as np

import trials
from raw_tables import TABLES
from scoring import Split
from suites import SUITES, Peer
from table_contenders import for_trees
from text_tables import table
from trials import Records
from wlearn_basis import BasisRegressor

MISS_RATE = 0.1
MAX_ROWS = 20_000
# The targets.
SCORE_RATIO = 0.9
FIFTH_COVERAGE, TABLES_COVERED = 0.8, 18
COVERAGE_RANGE, ROWS_TO_JUDGE = (0.87, 0.93), 1000


def basis(split: Split, params: dict[str, Any]) -> dict[str, Any]:
    model = BasisRegressor(**{"n_jobs": 1, **params}).fit(split.X, split.y)
    lower, upper = model.predict_interval(split.X_test, 1 - MISS_RATE)
    return measured(split.y_test, model.predict(split.X_test), lower, upper)


def lightgbm(split: Split) -> dict[str, Any]:
    """Conformalised quantile regression (Romano, Patterson and Candès, 2019)."""
    from lightgbm import LGBMRegressor

    split, _ = for_trees(split)
    # The rows are already shuffled.
    X, y, cut = split.X, np.asarray(split.y, float), len(split.X) * 3 // 4
    low, high = (
        LGBMRegressor(objective="quantile", alpha=level, n_jobs=1, verbose=-1).fit(X[:cut], y[:cut])
        for level in (MISS_RATE / 2, 1 - MISS_RATE / 2)
    )
    misses = np.sort(np.maximum(low.predict(X[cut:]) - y[cut:], y[cut:] - high.predict(X[cut:])))
    margin = misses[min(int(np.ceil((len(misses) + 1) * (1 - MISS_RATE))), len(misses)) - 1]
    lower, upper = low.predict(split.X_test) - margin, high.predict(split.X_test) + margin
    mean = LGBMRegressor(n_jobs=1, verbose=-1).fit(X, y).predict(split.X_test)
    return measured(split.y_test, mean, lower, upper)


def measured(truth: Any, predictions: Any, lower: Any, upper: Any) -> dict[str, Any]:
    """The interval score, the coverage, and that of each fifth of the predictions."""
    y = np.asarray(truth, float)
    miss = np.maximum(lower - y, 0) + np.maximum(y - upper, 0)
    fifths = np.array_split(np.argsort(predictions, kind="stable"), 5)
    return {
        "score": float(np.mean(upper - lower + 2 / MISS_RATE * miss)),
        "coverage": float(np.mean(miss == 0)),
        "fifths": [float(np.mean(miss[rows] == 0)) for rows in fifths],
        "test_rows": len(y),
    }


def markdown(records: Records) -> str:
    splits: dict[str, dict[str, Records]] = defaultdict(lambda: defaultdict(list))
    for record in records:
        if "failure" not in record:
            splits[record["contender"]][record["table"]].append(record)
    means = {
        contender: {name: _averaged(each) for name, each in tables.items()}
        for contender, tables in splits.items()
    }
    rows = [
        [name, contender, f"{m['score']:.5g}", f"{m['coverage']:.3f}", _spaced(m["fifths"])]
        for name in TABLES
        for contender, tables in means.items()
        if (m := tables.get(name))
    ]
    header = ["Table", "Contender", "Interval score", "Coverage", "By fifth of the predictions"]
    targets = f"The targets are at most {SCORE_RATIO}, at least {TABLES_COVERED}, and all."
    return "\n\n".join([table(header, rows), _summary(means), targets])


def _spaced(shares: list[float]) -> str:
    return " ".join(f"{share:.2f}" for share in shares)


def _averaged(splits: Records) -> dict[str, Any]:
    first = splits[0]
    random = "split" not in TABLES[first["table"]]
    return {
        "score": fmean(each["score"] for each in splits),
        "coverage": fmean(each["coverage"] for each in splits),
        "fifths": np.mean([each["fifths"] for each in splits], axis=0),
        "judged": random and first["shape"][0] + first["test_rows"] > ROWS_TO_JUDGE,
    }


def _summary(means: dict[str, dict[str, dict[str, Any]]]) -> str:
    low, high = COVERAGE_RANGE
    peer = means.get("lightgbm", {})
    rows = []
    for contender, tables in means.items():
        ratios = [m["score"] / peer[name]["score"] for name, m in tables.items() if name in peer]
        covered = sum(min(m["fifths"]) >= FIFTH_COVERAGE for m in tables.values())
        within = [low <= m["coverage"] <= high for m in tables.values() if m["judged"]]
        rows.append([
            contender,
            f"{geometric_mean(ratios):.3f}" if ratios else "",
            f"{covered} of {len(tables)}",
            f"{sum(within)} of {len(within)}",
        ])  # fmt: skip
    header = [
        "",
        "Score ÷ lightgbm's, geometric mean",
        f"Tables with every fifth at {FIFTH_COVERAGE}",
        f"Random splits above {ROWS_TO_JUDGE} rows within {low}–{high}",
    ]
    return table(header, rows)


def main(argv: list[str]) -> int:
    args = trials.parser(__doc__).parse_args(argv)
    regressions = {
        name: spec
        for name, spec in TABLES.items()
        if spec["task"] == "regression" and spec["rows"] <= MAX_ROWS
    }
    records = []
    for case in trials.cases(SUITES["raw"]._replace(tables=lambda data: regressions), args):
        records += trials.ours(case, "basis", basis, args)
        records += trials.theirs(case, {"lightgbm": Peer("lightgbm", lightgbm)}, args.cache)
    return trials.finish(markdown(records), records, args)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
