"""Whole family fits on Polygrad against the C backend, as the table in bench/README.md.

Each figure is one fit. The R² of the warm one shows whether the backends did the same work.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from importlib.metadata import version
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import environment
from text_tables import duration, table
from wlearn_basis.sym import SymbolicRegressor

HEADER = ["Rows", "Backend", "Cold", "New process", "Warm", "Warm ÷ C", "Training R²"]


class Case(NamedTuple):
    rows: int
    generations: int
    backend: str
    dtype: str
    device: str


class Fit(NamedTuple):
    seconds: float
    score: float


def draw(rows: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    rng = np.random.default_rng(0)
    X = rng.uniform(-2, 2, (rows, 5))
    return X, 1.5 * X[:, 0] * X[:, 1] + np.sin(2.3 * X[:, 2] + 0.4) + 0.1 * rng.normal(size=rows)


def fit_here(case: Case, count: int) -> list[Fit]:
    """Fits on one runtime. The first pays for importing Polygrad and starting it."""
    (X, y), fits = draw(case.rows), []
    model = SymbolicRegressor(strategy="family", backend=case.backend, generations=case.generations)
    for index in range(count):
        start = time.perf_counter()
        if case.backend == "polygrad" and index == 0:
            import polygrad

            model.set_params(polygrad=polygrad.create(device=case.device), scorer_dtype=case.dtype)
        model.fit(X, y)
        fits.append(Fit(time.perf_counter() - start, model.score(X, y)))
    return fits


def fit_in_child(case: Case, count: int, cache: str) -> list[Fit]:
    command = [sys.executable, __file__, "--child", json.dumps([case, count])]
    env = environment.variables() | {"XDG_CACHE_HOME": cache}
    return [Fit(*fit) for fit in json.loads(subprocess.check_output(command, env=env))]


def measure(case: Case) -> tuple[Fit, Fit, Fit]:
    """With no cached kernel, with kernels on disk, and with kernels in the runtime."""
    with tempfile.TemporaryDirectory() as cache:
        cold, warm = fit_in_child(case, 2, cache)
        (restarted,) = fit_in_child(case, 1, cache)
    return cold, restarted, warm


def lines(rows: int, generations: int, device: str) -> list[list[str]]:
    ways = {
        "C": ("c", "float64"),
        f"Polygrad {device}, float64": ("polygrad", "float64"),
        f"Polygrad {device}, float32": ("polygrad", "float32"),
    }
    found = {name: measure(Case(rows, generations, *way, device)) for name, way in ways.items()}
    return [
        [
            f"{rows:,}",
            name,
            *(duration(fit.seconds) for fit in fits),
            f"{fits[-1].seconds / found['C'][-1].seconds:.1f}",
            f"{fits[-1].score:.4f}",
        ]
        for name, fits in found.items()
    ]


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="CPU", help="Polygrad's device, such as CUDA")
    parser.add_argument("--rows", type=int, nargs="+", default=[500, 5000])
    parser.add_argument("--generations", type=int, default=10)
    parser.add_argument("--child", type=json.loads, help=argparse.SUPPRESS)
    options: Any = parser.parse_args(arguments)
    if options.child:
        case, count = options.child
        json.dump(fit_here(Case(*case), count), sys.stdout)
        return
    sizes = (lines(rows, options.generations, options.device) for rows in options.rows)
    print(table(HEADER, [line for size in sizes for line in size]))
    found = environment.record(environment.variables())
    print(
        f"\n{options.generations} generations. {found['processor']}, {found['cores']} cores, "
        f"load {os.getloadavg()[0]:.1f}. Polygrad {version('polygrad')}."
    )


if __name__ == "__main__":
    main()
