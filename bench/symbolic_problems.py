"""Training and test rows for the symbolic benchmark."""

import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from symbolic_laws import LAWS, USUAL, Law

Floats = NDArray[np.float64]

COLUMNS = "abcde"
ROWS = 1000
NOISE = 0.01  # of the target's spread
FUNCTIONS = {name: getattr(np, name) for name in ["sqrt", "exp", "log", "sin", "cos", "tanh", "pi"]}
TABLES = ["yacht", "energy", "concrete", "wine", "kin8nm", "power", "naval", "protein"]
SPLITS = 3
SI_NOISE = {"si": 0.0, "si-noisy": 0.01}  # of each value


class Problem(NamedTuple):
    suite: str
    name: str
    x: Floats
    y: Floats
    test_x: Floats
    test_y: Floats  # never noisy for a law
    formula: str = ""  # of a law in SI units, in x0, x1, ...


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


def si_rows(law: dict[str, Any], seed: int, noise: float) -> tuple[Floats, Floats]:
    """Rows where the law is undefined or beyond float32 are left out. The noise is relative."""
    rng, count, columns = np.random.RandomState(seed), 40 * ROWS, []
    for kind, low, high, sign in law["columns"]:
        if kind == "log":
            sizes = 10 ** rng.uniform(np.log10(low), np.log10(high), count)
        else:
            draw: Any = rng.randint if kind == "integer" else rng.uniform
            sizes = draw(low, high, count).astype(float)
        signs = rng.choice([-1, 1], count)
        columns.append(sizes * (signs if sign == "both" else int(f"{sign}1")))
    with np.errstate(all="ignore"):
        y = eval(law["formula"], FUNCTIONS | {f"x{at}": x for at, x in enumerate(columns)})
    kept = np.flatnonzero((np.abs(y) > 1.2e-38) & (np.abs(y) < 3.4e38))[:ROWS]
    return np.column_stack(columns)[kept], y[kept] * (1 + noise * rng.randn(len(kept)))


def si_problems(folder: Path) -> Iterator[Problem]:
    path = folder / "si-laws.json"
    for suite, noise in SI_NOISE.items():
        for law in json.loads(path.read_text()) if path.exists() else []:
            rows = *si_rows(law, 0, noise), *si_rows(law, 1, 0)
            yield Problem(suite, law["name"], *rows, law["formula"])


def table_problems(folder: Path, name: str) -> Iterator[Problem]:
    """The first of the 90/10 splits that are customary for these tables."""
    table = np.loadtxt(folder / f"{name}.csv.gz", delimiter=",", skiprows=1)
    x, y = table[:, :-1], table[:, -1]
    rng = np.random.RandomState(1)
    for split in range(SPLITS):
        train, test = np.split(rng.choice(len(y), len(y), replace=False), [round(0.9 * len(y))])
        yield Problem("tables", f"{name} {split}", x[train], y[train], x[test], y[test])


def all_problems(data: Path | None) -> Iterator[Problem]:
    suites = {"development": LAWS, "rescaled": LAWS[1::3], "noisy": LAWS[2::3]}
    for suite, laws in suites.items():
        for law in laws:
            yield law_problem(suite, law)
    if data:
        yield from si_problems(data)
        for name in TABLES:
            if (data / f"{name}.csv.gz").exists():
                yield from table_problems(data, name)
