"""Turn the timings of a row into its record in the results file."""

from typing import Literal, TypedDict

import numpy as np

from environment import Environment
from race import Contender, Outcome
from speed_rows import Row


class Entry(TypedDict):
    name: str
    seconds: list[float]
    operations: float | None
    extra_bytes: int
    error: str | None
    r2: float | None  # held out; recorded where contenders beside the peer fit other models


class RowResult(TypedDict):
    key: str
    section: str
    work: str
    target: float
    verdict: Literal["met", "missed", "UNEQUAL", "FAILED"]
    difference: float | None  # between the answers, relative to the largest of the peer's
    ours: Entry
    peer: Entry
    beside: list[Entry]


class Results(TypedDict):
    environment: Environment
    shrink: int
    rows: list[RowResult]
    skipped: dict[str, str]


def speed(entry: Entry) -> float:
    """Operations, or else calls, per second at the best timing: noise only ever adds time."""
    return (entry["operations"] or 1) / min(entry["seconds"])


def ratio(ours: Entry, other: Entry) -> float:
    return speed(ours) / speed(other)


def _entry(contender: Contender, outcome: Outcome, scored: bool) -> Entry:
    r2 = None
    if scored and not outcome.error:
        y = contender.problem.make().y_test.ravel()
        r2 = float(1 - np.mean((y - outcome.answers) ** 2) / np.var(y))
    return {
        "name": contender.name,
        "seconds": outcome.seconds,
        "operations": contender.operations,
        "extra_bytes": outcome.extra_bytes,
        "error": outcome.error,
        "r2": r2,
    }


def judge(row: Row, outcomes: list[Outcome]) -> RowResult:
    """The outcomes are ours, the peer's, then those beside."""
    pairs = zip([row.ours, row.peer, *row.beside], outcomes, strict=True)
    ours, peer, *beside = (_entry(*pair, scored=bool(row.beside)) for pair in pairs)
    result: RowResult = {
        "key": row.key,
        "section": row.section,
        "work": row.work,
        "target": row.target,
        "verdict": "FAILED",
        "difference": None,
        "ours": ours,
        "peer": peer,
        "beside": beside,
    }
    if ours["error"] or peer["error"]:
        return result
    result["verdict"] = "met" if ratio(ours, peer) >= row.target else "missed"
    if row.tolerance is not None:
        found, expected = np.array(outcomes[0].answers), np.array(outcomes[1].answers)
        result["difference"] = difference = float(abs(found - expected).max() / abs(expected).max())
        if not difference <= row.tolerance:  # NaN is unequal too
            result["verdict"] = "UNEQUAL"
    return result
