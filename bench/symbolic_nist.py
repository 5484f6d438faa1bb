"""Templates on NIST's 27 certified nonlinear regressions, with no starting values.

These problems guided the design of the fit, so they are a development set.
"""

import argparse
import json
import re
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from symbolic_problems import Floats
from wlearn_basis.sym import SymbolicRegressor

DIGITS = 4
# Residuals below this share of y lose their own fourth digit to the rounding of float64.
ROUNDING = 1e-11
# Factors on the columns and on y.
UNITS = [(1.0, 1.0), (1e3, 1e-6), (1e-6, 1e9), (1 / 3600, 0.3048)]


class Outcome(NamedTuple):
    reached: bool
    digits: float
    warned: bool


def template_in(template: str, x_unit: float, y_unit: float) -> str:
    """Two templates have a number with a unit: a period of 12 months, and a step of height 1."""
    return template.replace("x/12", f"x/{12 * x_unit!r}").replace("atan", f"{y_unit!r}*atan")


def comparable(constants: dict[str, Any], same_units: bool, template: str) -> Floats:
    """Rows of sizes and errors, sorted since like terms may swap places and signs.

    In other units, a constant is compared through its ratio to its error. That ratio changes for
    b1 if a constant is the exponent of x, so b1 is then left out.
    """
    moves = not same_units and re.search(r"x\)?\^\(?[-1/]*b", template)
    sizes = np.abs([pair for name, pair in constants.items() if not (moves and name == "b1")])
    return np.sort(sizes.T if same_units else [sizes[:, 0] / sizes[:, 1]])


def measure(problem: dict[str, Any], seed: int, x_unit: float, y_unit: float) -> Outcome:
    columns = {name: np.array(values) for name, values in problem["columns"].items()}
    y = columns.pop("y")
    y = y_unit * (np.log(y) if problem["log_y"] else y)
    X = {name: x_unit * values for name, values in columns.items()}
    template = template_in(problem["template"], x_unit, y_unit)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        model = SymbolicRegressor(template=template, loss="mse", seed=seed, n_jobs=1).fit(X, y)
    least, rounding = problem["rss"] * y_unit**2, ROUNDING**2 * np.sum(y**2)
    reached = np.sum((model.predict(X) - y) ** 2) < (1 + 1e-6) * least + rounding
    same_units = x_unit == y_unit == 1
    ours, theirs = (
        comparable(constants, same_units, template)
        for constants in (model.constants(), problem["certified"])
    )
    gaps = np.abs(ours / theirs - 1)[: int(same_units) if least < rounding else None]
    return Outcome(bool(reached), -np.log10(gaps.max(initial=1e-11)), bool(caught))


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of nist.json")
    parser.add_argument("--only", default="", help="a pattern for the problems' names")
    parser.add_argument("--seeds", type=int, default=10, help="for each choice of units")
    options = parser.parse_args(arguments)
    print(f"| Problem | Fits | Reached | With {DIGITS} digits | Fewest digits | Warned |")
    print("|" + " --- |" * 6)
    for problem in json.loads((options.data / "nist.json").read_text()):
        if not re.search(options.only, problem["name"]):
            continue
        fits = [
            measure(problem, at * options.seeds + seed, *units)
            for at, units in enumerate(UNITS)
            for seed in range(options.seeds)
        ]
        reached, digits, warned = np.transpose(fits)
        print(
            f"| {problem['name']} | {len(fits)} | {reached.sum():.0f} | {sum(digits >= DIGITS)} "
            f"| {digits.min():.1f} | {warned.sum():.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
