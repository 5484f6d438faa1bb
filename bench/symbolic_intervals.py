"""How often a formula's 90% interval holds a new target, on laws and on real tables."""

import argparse
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np

from symbolic_laws import LAWS
from symbolic_problems import TABLES, Floats, law_problem, table_problems
from wlearn_basis.sym import SymbolicRegressor

COVERAGE = 0.9
NOISES: dict[str, Callable[[Floats, Floats], Floats]] = {
    "absolute, 5% of the spread": lambda law, draws: law + 0.05 * law.std() * draws,
    "relative, 5%": lambda law, draws: law * (1 + 0.05 * draws),
}
CURVES: dict[str, Callable[[Floats], Floats]] = {
    "a*x0/(b + x0)": lambda x: 200 * x / (1 + x),
    "a*exp(-b*x0)": lambda x: 5 * np.exp(-x),
}


def share_inside(model: SymbolicRegressor, x: Floats, y: Floats) -> float:
    try:
        lower, upper = model.predict_interval(x, COVERAGE)
    except ValueError:  # the formula is undefined on a row
        return 0
    return float(np.mean((lower <= y) & (y <= upper)))


def on_templates(rows: int, noise: str, repeats: int) -> list[float]:
    rng, shares = np.random.default_rng(0), []
    for template, curve in list(CURVES.items()) * repeats:
        x = rng.uniform(0, 5, (1000, 1))
        y = NOISES[noise](curve(x[:, 0]), rng.normal(size=1000))
        model = SymbolicRegressor(template=template, n_jobs=1).fit(x[:rows], y[:rows])
        shares.append(share_inside(model, x[rows:], y[rows:]))
    return shares


def on_searches(rows: int, noise: str, every: int) -> list[float]:
    rng, shares = np.random.default_rng(0), []
    for law in LAWS[::every]:
        _, _, x, exact, *_ = law_problem("development", law)
        y = NOISES[noise](exact, rng.normal(size=len(x)))
        model = SymbolicRegressor(n_jobs=1).fit(x[:rows], y[:rows])
        shares.append(share_inside(model, x[rows:], y[rows:]))
    return shares


def print_row(name: str, shares: list[float]) -> None:
    print(f"| {name} | {len(shares)} | {np.mean(shares):.3f} | {min(shares):.2f} |", flush=True)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder of tables")
    parser.add_argument("--rows", type=int, nargs="+", default=[20, 100])
    parser.add_argument("--repeats", type=int, default=100, help="fits of each template")
    parser.add_argument("--every", type=int, default=4, help="search for one law in so many")
    options = parser.parse_args(arguments)
    print("| Formula, rows and noise | Fits | Mean coverage | Least |\n|" + " --- |" * 4)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for rows in options.rows:
            for noise in NOISES:
                print_row(f"Template, {rows}, {noise}", on_templates(rows, noise, options.repeats))
                print_row(f"Search, {rows}, {noise}", on_searches(rows, noise, options.every))
    if options.data:
        splits = [next(table_problems(options.data, name)) for name in TABLES]
        fits = [(SymbolicRegressor(n_jobs=1).fit(each.x, each.y), each) for each in splits]
        print_row("Search, real tables", [share_inside(m, p.test_x, p.test_y) for m, p in fits])


if __name__ == "__main__":
    main()
