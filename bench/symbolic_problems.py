"""Training and test rows for the symbolic benchmark."""

import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symbolic_laws import DEVELOPMENT, HELD_BACK, USUAL, Law

Floats = NDArray[np.float64]

COLUMNS = "abcde"
ROWS = 1000
NOISE = 0.01  # of the target's spread
FUNCTIONS = {name: getattr(np, name) for name in ["sqrt", "exp", "log", "sin", "cos", "tanh", "pi"]}
TABLES = ["yacht", "energy", "concrete", "wine", "kin8nm", "power", "naval", "protein"]
SPLITS = 3


class Problem(NamedTuple):
    suite: str
    name: str
    x: Floats
    y: Floats
    test_x: Floats
    test_y: Floats  # never noisy for a law


def law_problem(suite: str, law: Law) -> Problem:
    """Five shuffled columns; those that the law does not use are irrelevant."""
    rng = np.random.default_rng(zlib.crc32(law.name.encode()))
    low, high = np.transpose(law.ranges + (USUAL,) * (len(COLUMNS) - len(law.ranges)))
    x = rng.uniform(low, high, (2 * ROWS, len(COLUMNS)))
    y = eval(law.formula, FUNCTIONS | dict(zip(COLUMNS, x.T, strict=True)))
    x = x[:, rng.permutation(len(COLUMNS))]
    if suite == "rescaled":
        x, y = x * 10 ** rng.uniform(-3, 3, len(COLUMNS)), y * 10 ** rng.uniform(-6, 6)
    noise = rng.normal(0, NOISE * y.std(), ROWS) if suite == "noisy" else 0
    return Problem(suite, law.name, x[:ROWS], y[:ROWS] + noise, x[ROWS:], y[ROWS:])


def table_problems(folder: Path, name: str) -> Iterator[Problem]:
    """The first of the 90/10 splits that are customary for these tables."""
    table = np.loadtxt(folder / f"{name}.csv.gz", delimiter=",", skiprows=1)
    x, y = table[:, :-1], table[:, -1]
    rng = np.random.RandomState(1)
    for split in range(SPLITS):
        train, test = np.split(rng.choice(len(y), len(y), replace=False), [round(0.9 * len(y))])
        yield Problem("tables", f"{name} {split}", x[train], y[train], x[test], y[test])


def all_problems(data: Path | None) -> Iterator[Problem]:
    suites = {
        "development": DEVELOPMENT,
        "held-back": HELD_BACK,
        "rescaled": DEVELOPMENT[1::3],
        "noisy": DEVELOPMENT[2::3],
    }
    for suite, laws in suites.items():
        for law in laws:
            yield law_problem(suite, law)
    if data:
        for name in TABLES:
            yield from table_problems(data, name)
