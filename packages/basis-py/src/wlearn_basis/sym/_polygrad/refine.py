"""Refinement: the device tunes a formula's constants, and the engine decides whether they stay."""

import math
import numbers
from typing import Any, NamedTuple

import numpy as np

from ..._engine.calls import Floats
from ..._engine.monitor import Progress, reporter
from ..._engine.values import is_number
from ...errors import ValidationError
from .._handle import Handle
from .._stepping import Measures, Refinement
from .descent import OPTIMIZERS, Bounds, Landscape, Schedule, descend
from .device import open_device
from .formula import Formula


class Outcome(NamedTuple):
    refined: Handle | None
    before: Measures
    after: Measures
    moved: bool
    history: list[float]


def checked_schedule(epochs: Any, lr: Any, optimizer: Any, tolerance: Any) -> Schedule:
    def require(holds: bool, name: str, wanted: str, value: object) -> None:
        if not holds:
            raise ValidationError(f"{name} must be {wanted}; got {value!r}")

    whole = is_number(epochs) and isinstance(epochs, numbers.Integral)
    require(whole and epochs >= 1, "epochs", "an integer of at least 1", epochs)
    require(is_number(lr) and 0 < lr < math.inf, "lr", "a finite number above 0", lr)
    known = isinstance(optimizer, str) and optimizer in OPTIMIZERS
    require(known, "optimizer", f"one of {', '.join(map(repr, OPTIMIZERS))}", optimizer)
    allowed = is_number(tolerance) and 0 <= tolerance < math.inf
    require(allowed, "tolerance", "a finite number of at least 0", tolerance)
    return Schedule(int(epochs), float(lr), optimizer)


def refine(
    refinement: Refinement,
    formula: Formula,
    schedule: Schedule,
    tolerance: float,
    runtime: Any,
    progress: Progress,
) -> Outcome:
    start, low, high, priced = map(refinement.constants, ("value", "low", "high", "priced"))
    if not len(start):
        return Outcome(None, refinement.before, refinement.before, False, [])
    with reporter(progress) as report, open_device(runtime) as device:
        landscape = Landscape(device, formula, refinement)

        def tell(epoch: int) -> None:
            if report is not None:
                report("refining", epoch / schedule.epochs)

        def attempt(low: Floats, high: Floats) -> Outcome:
            bounds = Bounds(low, high, refinement.constants("float32"))
            constants, history = descend(landscape, start, bounds, schedule, tell)
            refined, after = refinement.commit(constants, float(tolerance))
            moved = not np.array_equal(constants, start)
            return Outcome(refined, refinement.before, after, moved, history)

        outcome = attempt(low, high)
        # Freeing a p0 of 1 or a p1 of 0 may have cost more complexity than it gained.
        if outcome.refined is None and outcome.moved and priced.any():
            outcome = attempt(np.where(priced, start, low), np.where(priced, start, high))
        tell(schedule.epochs)
    return outcome


def report_of(outcome: Outcome, index: int, strategy: str) -> dict[str, Any]:
    committed = outcome.refined is not None
    report = {"committed": committed, "head": index, "history": outcome.history}
    for when, measures in (("before", outcome.before), ("after", outcome.after)):
        names = (f"{when}Loss", f"{when}ValidLoss", f"{when}Objective")
        report |= dict(zip(names, measures, strict=True))
    if strategy == "family":
        return {"status": "ok", **report}
    gained = committed and outcome.after.objective < outcome.before.objective
    status = "improved" if gained else "rejected" if outcome.moved > committed else "unchanged"
    if not outcome.history:
        report["reason"] = "the formula has no constants"
    return {"status": status, "loss": outcome.after.loss, **report}
