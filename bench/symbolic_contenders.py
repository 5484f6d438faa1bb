"""Each contender fits on one thread and returns test predictions, a size and a formula.

A size counts every operator, constant and variable of the formula as written out.
"""

import math
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from symbolic_problems import Floats, Problem

OPERATORS: dict[str, Callable[..., Floats]] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "abs": np.abs,
    "sqrt": lambda a: np.sqrt(np.abs(a)),
    "log": lambda a: np.log(np.abs(a) + 1e-12),
    "exp": np.exp,
    "sin": np.sin,
    "cos": np.cos,
    "tanh": np.tanh,
}


class Fit(NamedTuple):
    predictions: Floats
    size: int
    formula: str
    cpu_seconds: float
    frontier: list[tuple[int, Floats]]  # sizes and test predictions


def written_size(nodes: list[dict[str, Any]]) -> int:
    sizes: list[int] = []
    for node in nodes:
        sizes.append(1 + sum(sizes[node[side]] for side in ("left", "right") if node[side] >= 0))
    return sizes[-1]


def evaluate(nodes: list[dict[str, Any]], x: Floats) -> Floats:
    """A frontier entry, which the model can show but does not predict with."""
    values: list[Floats] = []
    for node in nodes:
        if node["op"] == "const":
            values.append(np.full(len(x), node["value"]))
        elif node["op"] == "var":
            values.append(x[:, node["feature"]])
        else:
            children = [values[node[side]] for side in ("left", "right") if node[side] >= 0]
            values.append(OPERATORS[node["op"]](*children))
    return values[-1]


def fit_basis(problem: Problem) -> Fit:
    from wlearn_basis.sym import SymbolicRegressor

    start = time.process_time()
    model = SymbolicRegressor(n_jobs=1).fit(problem.x, problem.y)
    spent = time.process_time() - start
    entries = [model.formula(index=1 + i)["nodes"] for i in range(len(model.frontier()))]
    frontier = [(written_size(nodes), evaluate(nodes, problem.test_x)) for nodes in entries]
    size = written_size(model.formula()["nodes"])
    return Fit(model.predict(problem.test_x), size, model.formula("text"), spent, frontier)


def fit_operon(problem: Problem, seconds: float) -> Fit:
    """Operon's limit is in wall time, so a run that got too little of the CPU is continued."""
    from pyoperon.sklearn import SymbolicRegressor

    x, y, test_x = problem.x, problem.y, problem.test_x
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
    predictions = model.predict(np.asfortranarray(test_x))
    formula = model.get_model_string(model.model_, 6)
    return Fit(predictions, model.stats_["model_complexity"], formula, spent, [])
