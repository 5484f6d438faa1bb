"""Each contender fits on one thread and returns test predictions, a size and a formula.

A size counts every operator, constant and variable of the formula as written out.
"""

import math
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from symbolic_problems import SI_NOISE, Floats, Problem


class Fit(NamedTuple):
    predictions: Floats
    size: int
    formula: str
    cpu_seconds: float
    frontier: list[tuple[int, Floats]]  # sizes and test predictions
    expression: Callable[[], Any]  # in SymPy


def written_size(nodes: list[dict[str, Any]]) -> int:
    sizes: list[int] = []
    for node in nodes:
        sizes.append(1 + sum(sizes[node[side]] for side in ("left", "right") if node[side] >= 0))
    return sizes[-1]


def predictions_of(model: Any, x: Floats) -> Floats:
    try:
        return np.asarray(model.predict(x))
    except ValueError:  # the formula is undefined on a row
        return np.full(len(x), np.inf)


def fit_basis(problem: Problem) -> Fit:
    from wlearn_basis.sym import SymbolicRegressor

    start = time.process_time()
    model = SymbolicRegressor(n_jobs=1).fit(problem.x, problem.y)
    spent = time.process_time() - start
    frontier = [
        (written_size(entry["nodes"]), predictions_of(model.select(entry["index"]), problem.test_x))
        for entry in model.frontier()
    ]
    size = written_size(model.formula()["nodes"])
    return Fit(
        predictions_of(model, problem.test_x),
        size,
        model.formula("text"),
        spent,
        frontier,
        lambda: model.formula("sympy"),
    )


def median_size(values: Floats) -> Floats:
    sizes = np.median(np.abs(values), axis=0)
    return np.where(sizes > 0, sizes, 1)


def fit_operon(problem: Problem, seconds: float) -> Fit:
    """Operon's limit is in wall time, so a run that got too little of the CPU is continued."""
    import sympy
    from pyoperon.sklearn import SymbolicRegressor

    # Its float32 cannot hold SI units, so those are divided by their median sizes.
    in_si = problem.suite in SI_NOISE
    x_unit, y_unit = (median_size(each) if in_si else 1 for each in (problem.x, problem.y))
    y_unit = np.maximum(y_unit, 1e-12 * np.abs(problem.y).max())  # it squares y
    x, y, test_x = problem.x / x_unit, problem.y / y_unit, problem.test_x / x_unit
    model = SymbolicRegressor(
        allowed_symbols="add,sub,mul,div,constant,variable,sqrt,square,exp,log,sin,cos,tanh",
        optimizer_iterations=10,
        generations=10**6,
        max_evaluations=10**12,
        n_threads=1,
        warm_start=True,
    )
    cpu_start, wall_start = time.process_time(), time.perf_counter()
    spent, slowdown, runs = 0.0, 1.0, 0
    while spent < 0.95 * seconds:
        limit = math.ceil((seconds - spent) * min(slowdown, 4))
        model.set_params(max_time=limit, random_state=runs).fit(np.asfortranarray(x), y)
        spent, runs = time.process_time() - cpu_start, runs + 1
        slowdown = (time.perf_counter() - wall_start) / spent
    predictions = y_unit * model.predict(np.asfortranarray(test_x)).astype(float)
    formula = model.get_model_string(model.model_, 6)
    return Fit(
        predictions,
        model.stats_["model_complexity"],
        formula,
        spent,
        [],
        lambda: sympy.sympify(formula),
    )
