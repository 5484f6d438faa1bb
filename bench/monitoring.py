"""Count the notes of check(X) on clean held-out rows, and on the same rows with a planted fault."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

import trials
from scoring import Split
from suites import SUITES
from text_tables import table
from trials import Records
from wlearn_basis import BasisClassifier, BasisRegressor

MAX_ROWS = 3000
SINGLE_RECORDS = 100
DATE = "planted date"


def some(column: Any) -> Any:
    """A fifth of the rows."""
    return np.arange(len(column)) % 5 == 0


def upper_half(column: Any) -> Any:
    """The values drawn again from those above the median, so that none is unusual by itself."""
    return np.resize(column[column > column.median()].to_numpy(), len(column))


# A fault's name: the kind of column that gets it, and the new cells.
FAULTS: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "all missing": ("number", lambda column: np.nan),
    "some missing": ("number", lambda column: column.mask(some(column))),
    "other unit": ("number", lambda column: column * 1000.0),
    "shifted": ("number", upper_half),
    "new levels": ("category", lambda c: c.astype(object).mask(some(c), "planted")),
    "later dates": ("time", lambda c: pd.to_datetime(c) + pd.DateOffset(years=5)),
}


def with_dates(X: Any, seed: int) -> Any:
    """Few of the tables have a date, so each gets one, at random within a year."""
    days = np.random.default_rng(seed).integers(365, size=len(X))
    return X.assign(**{DATE: pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D")})


def basis(split: Split, params: dict[str, Any]) -> dict[str, Any]:
    kind = BasisRegressor if split.spec["task"] == "regression" else BasisClassifier
    rows = np.random.default_rng(0).permutation(len(split.X))[:MAX_ROWS]
    X, new = with_dates(split.X.iloc[rows], 0), with_dates(split.X_test, 1)
    model = kind(**{"n_jobs": 1, "effort": "fast", **params}).fit(X, split.y[rows])
    records = new.sample(SINGLE_RECORDS, random_state=0).to_dict("records")
    found: dict[str, Any] = {
        "clean": [(note["kind"], note["column"]) for note in model.check(new)["notes"]],
        "records": sum(bool(model.check([record])["notes"]) for record in records),
    }
    # Each fault goes into the most important column of its kind that can show it.
    kinds = {each["name"]: each["kind"] for each in model.report()["columns"]}
    ranked = X.columns[np.argsort(-model.feature_importances(new[:200]), kind="stable")]
    for name, (column_kind, plant) in FAULTS.items():
        suited = [each for each in ranked if kinds[each] == column_kind]
        varied = [each for each in suited if column_kind != "number" or X[each].nunique() > 4]
        if varied:
            notes = model.check(new.assign(**{varied[0]: plant(new[varied[0]])}))["notes"]
            found[name] = [note["kind"] for note in notes if note["column"] == varied[0]]
    return found


def _share(noted: list[bool]) -> str:
    return f"{sum(noted)} of {len(noted)}"


def markdown(records: Records) -> str:
    done = [each for each in records if "failure" not in each]
    rows = [
        [each["table"], str(len(each["clean"])), f"{each['records']} of {SINGLE_RECORDS}"]
        + [", ".join(each.get(name, [""]) or ["MISSED"]) for name in FAULTS]
        for each in done
    ]
    totals = [
        "All",
        str(sum(len(each["clean"]) for each in done)),
        f"{sum(each['records'] for each in done)} of {SINGLE_RECORDS * len(done)}",
        *(_share([bool(each[name]) for each in done if name in each]) for name in FAULTS),
    ]
    header = ["Table", "Notes on clean rows", "Clean single records noted", *FAULTS]
    return table(header, [*rows, totals])


def main(argv: list[str]) -> int:
    args = trials.parser(__doc__).parse_args(argv)
    records = []
    for case in trials.cases(SUITES["arena"], args):
        records += trials.ours(case, "basis", basis, args)
    wrong = any(each.get("clean") or [] in map(each.get, FAULTS) for each in records)
    return trials.finish(markdown(records), records, args) or wrong


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
