"""Seeded tables with the troubles of business data. Each maker returns X and y."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Table = tuple[Floats, Floats]


def one_hot(rng: Generator, rows: int, levels: int) -> Table:
    """A factor whose later levels are rare, and its effect."""
    odds = 1 / np.arange(1, levels + 1)
    codes = rng.choice(levels, rows, p=odds / odds.sum())
    return np.eye(levels)[codes], rng.normal(size=levels)[codes]


def draw_labels(rng: Generator, logits: Floats) -> Floats:
    return np.asarray((logits + rng.gumbel(size=logits.shape)).argmax(axis=1), dtype=float)


def skewed(rng: Generator, rows: int) -> Table:
    """Log-normal and Pareto columns that act through their logarithms."""
    x = np.c_[rng.lognormal(0, [0.5, 1, 2, 2.5, 1.5], (rows, 5)), 1 + rng.pareto(1.2, (rows, 3))]
    logs = np.log(x)
    signal = logs[:, 1] + np.sin(logs[:, 2]) + 0.3 * logs[:, 3] * logs[:, 0] + np.sqrt(logs[:, 5])
    return x, signal + rng.normal(0, 0.3, rows)


def revenue(rng: Generator, rows: int) -> Table:
    """A skewed target: price times quantity, with noise in proportion."""
    price, quantity = rng.lognormal(3, 0.7, rows), 1.0 + rng.poisson(rng.gamma(2, 2, rows))
    discount = rng.choice([0, 0.1, 0.3], rows, p=[0.7, 0.2, 0.1])
    x = np.c_[price, quantity, discount, rng.normal(size=(rows, 4))]
    return x, price * quantity * (1 - discount) * rng.lognormal(0, 0.2, rows)


def outliers(rng: Generator, rows: int) -> Table:
    """One cell in a hundred is mistyped, and the noise has heavy tails."""
    x = rng.normal(size=(rows, 8))
    y = 2 * np.tanh(x[:, 0]) + x[:, 1] * x[:, 2] + x[:, 3] + 0.4 * rng.standard_t(2.5, rows)
    return np.where(rng.random(x.shape) < 0.01, 1000 * x, x), y


def categories(rng: Generator, rows: int) -> Table:
    """Four one-hot factors, one of them irrelevant, beside three measurements."""
    (a, first), (b, second), (c, third), (d, _) = (one_hot(rng, rows, n) for n in (4, 12, 25, 10))
    x = rng.normal(size=(rows, 3))
    signal = first + second + 0.5 * third + x[:, 0] * (1 + a[:, 1]) + np.abs(x[:, 1])
    return np.c_[x, a, b, c, d], signal + rng.normal(0, 0.5, rows)


def irrelevant(rng: Generator, rows: int) -> Table:
    """Friedman's first function: five of fifty columns matter."""
    x = rng.random((rows, 50))
    signal = 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2
    return x, signal + 10 * x[:, 3] + 5 * x[:, 4] + rng.normal(size=rows)


def noisy(rng: Generator, rows: int) -> Table:
    """A nearly linear signal that explains a fifth of the variance."""
    x = rng.normal(size=(rows, 15))
    return x, x[:, :6] @ np.full(6, 0.35) + 0.3 * x[:, 0] ** 2 + rng.normal(0, 2, rows)


def rules(rng: Generator, rows: int) -> Table:
    """Thresholds and their conjunctions, on which trees are at home."""
    x = rng.normal(size=(rows, 10))
    signal = 2.0 * (x[:, 0] > 0.5) + 3.0 * ((x[:, 1] > 0) & (x[:, 2] < 0.3)) - (x[:, 3] > 1)
    return x, signal + rng.normal(0, 0.7, rows)


def correlated(rng: Generator, rows: int) -> Table:
    """A hundred noisy views of six hidden causes."""
    causes = rng.normal(size=(rows, 6))
    x = causes @ rng.normal(size=(6, 100)) + rng.normal(0, 0.7, (rows, 100))
    return x, causes[:, 0] + np.tanh(2 * causes[:, 1]) + x[:, 0] / 4 + rng.normal(0, 0.5, rows)


def imbalanced(rng: Generator, rows: int) -> Table:
    """About three positives in a hundred, from a skewed amount and a few measurements."""
    x, amount = rng.normal(size=(rows, 10)), rng.lognormal(4, 1.3, rows)
    logit = -5.6 + 1.2 * x[:, 0] + 0.8 * x[:, 1] * x[:, 2] + np.log(amount) - 4 + (x[:, 3] > 1)
    return np.c_[x, amount], draw_labels(rng, np.c_[np.zeros(rows), logit])


def churn(rng: Generator, rows: int) -> Table:
    """Noisy labels from tenure, charges, a plan and zero-inflated call counts."""
    tenure, charges = rng.exponential(20, rows).round(), rng.gamma(4, 15, rows)
    calls = rng.poisson(3, rows) * (rng.random(rows) < 0.3)
    plan, effect = one_hot(rng, rows, 6)
    logit = 0.3 - 0.8 * np.log1p(tenure) + charges / 60 + 1.5 * (calls > 3) + 0.7 * effect
    x = np.c_[tenure, charges, calls, plan, rng.normal(size=(rows, 8))]
    return x, draw_labels(rng, np.c_[np.zeros(rows), logit])


def segments(rng: Generator, rows: int) -> Table:
    """Five classes of very different sizes, with most columns irrelevant."""
    x = rng.normal(size=(rows, 20))
    logits = 2 * np.sin(x[:, :4] @ rng.normal(0, 0.7, (4, 5))) + x[:, :4] @ rng.normal(size=(4, 5))
    return x, draw_labels(rng, logits - np.arange(5))


# name: (maker, training rows, whether y holds classes)
GENERATED: dict[str, tuple[Callable[[Generator, int], Table], int, bool]] = {
    "skewed": (skewed, 3000, False),
    "revenue": (revenue, 3000, False),
    "outliers": (outliers, 3000, False),
    "categories": (categories, 3000, False),
    "irrelevant": (irrelevant, 1000, False),
    "noisy": (noisy, 2000, False),
    "rules": (rules, 3000, False),
    "correlated": (correlated, 200, False),
    "imbalanced": (imbalanced, 10000, True),
    "churn": (churn, 3000, True),
    "segments": (segments, 3000, True),
}
