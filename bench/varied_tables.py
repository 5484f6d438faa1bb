"""Seeded tables of odd but ordinary ingredients, to look for structure that the default fit misses.

A table draws a few terms of its signal, one kind of target, and some dirt. Its traits name them, so
a loss can be traced to an ingredient.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

from scoring import Spec, Split

TEST_ROWS = 2000
TABLES = {str(seed): {"seed": seed} for seed in range(100)}


class Draw(NamedTuple):
    """The columns so far. A term adds those that it reads, and returns its part of the signal."""

    rng: Generator
    rows: int
    columns: list[Any]

    def add(self, values: Any) -> Any:
        self.columns.append(values)
        return values

    def number(self) -> Any:
        return self.add(self.rng.normal(size=self.rows))

    def whole(self, count: int) -> Any:
        return self.add(self.rng.integers(count, size=self.rows))

    def level(self, count: int) -> Any:
        codes = self.rng.integers(count, size=self.rows)
        self.add(np.char.add("level ", codes.astype(str)))
        return codes

    def date(self, days: Any) -> Any:
        self.add(np.datetime64("2022-01-01", "s") + days.astype("timedelta64[D]"))
        return days

    def effects(self, codes: Any) -> Any:
        return self.rng.normal(size=codes.max() + 1)[codes]

    def noise(self) -> Any:
        return self.rng.normal(size=self.rows)


def waiting_time(d: Draw) -> Any:
    ordered, waited = d.date(d.rng.integers(700, size=d.rows)), d.rng.integers(15, size=d.rows)
    d.date(ordered + waited)
    return waited


def unanswered(d: Draw) -> Any:
    gaps = d.rng.random((5, d.rows)) < 0.3
    for gap in gaps:
        d.add(np.where(gap, np.nan, d.noise()))
    return gaps.sum(axis=0)


def nested_levels(d: Draw) -> Any:
    town = d.level(120)
    d.add(np.char.add("region ", (town // 15).astype(str)))
    return d.effects(town // 15) + 0.4 * d.effects(town)


TERMS: dict[str, Callable[[Draw], Any]] = {
    "three levels": lambda d: d.effects(d.level(3) * 9 + d.level(3) * 3 + d.level(3)),
    "curve by level": lambda d: np.sin(1.5 * d.number() + 2 * d.effects(d.level(6))),
    "largest": lambda d: np.max([d.number() for _ in range(4)], axis=0),
    "distance": lambda d: np.exp(-np.hypot(d.number() - 0.5, d.number())),
    "checklist": lambda d: sum(d.whole(2) for _ in range(8)) >= 5,
    "remainder": lambda d: d.effects(d.whole(400) % 7),
    "same level": lambda d: d.level(8) == d.level(8),
    "comparison": lambda d: d.number() > d.number(),
    "code as a number": lambda d: d.effects(d.whole(60)),
    "many weak lines": lambda d: sum(d.number() for _ in range(25)),
    "switch": lambda d: np.where(d.whole(2), d.number(), -d.number()),
    "share": lambda d: (part := d.add(np.exp(d.noise()))) / (part + d.add(np.exp(d.noise()))),
    "logarithm": lambda d: np.log(d.add(np.exp(3 * d.noise()))),
    "spike": lambda d: np.abs(d.number() - 0.4) < 0.1,
    "waiting time": waiting_time,
    "unanswered": unanswered,
    "nested levels": nested_levels,
}

# Each takes a standardised signal, and the size of the noise.
NUMBERS: dict[str, Callable[[Draw, Any, float], Any]] = {
    "proportion": lambda d, s, size: d.rng.binomial(12, 1 / (1 + np.exp(-s / size))) / 12,
    "rating": lambda d, s, size: np.clip(np.round(3.8 + s + size * d.noise()), 1, 5),
    "capped": lambda d, s, size: np.minimum(s + size * d.noise(), 0.8),
    "mostly zero": lambda d, s, size: (s + size * d.noise() > 1) * d.rng.gamma(4, 50, d.rows),
    "losses": lambda d, s, size: -np.exp(np.tanh(s / 2) * 2 + size * d.noise() / 2),
    "two modes": lambda d, s, size: 10 * (s + size * d.noise() > 0) + d.noise(),
    "large offset": lambda d, s, size: 1e9 + s + size * d.noise(),
}
LABELS: dict[str, Callable[[Draw, Any, float], Any]] = {
    "wrong labels": lambda d, s, size: (s + size * d.noise() > 0) ^ (d.rng.random(d.rows) < 0.1),
    "very rare": lambda d, s, size: (t := s + size * d.noise()) > np.quantile(t, 0.96),
    "twelve grades": lambda d, s, size: pd.qcut(s + size * d.noise(), 12, labels=False),
}

DIRT: dict[str, Callable[[Draw], Any]] = {
    "constant": lambda d: d.add(np.ones(d.rows)),
    "idle date": lambda d: d.date(d.rng.integers(1000, size=d.rows)),
    "idle levels": lambda d: d.level(d.rows // 8),
    "idle tail": lambda d: d.add(d.rng.standard_cauchy(d.rows)),
    "nearly empty": lambda d: d.add(np.where(d.rng.random(d.rows) < 0.005, d.noise(), np.nan)),
    "shuffled id": lambda d: d.add(d.rng.permutation(d.rows)),
}


def standard(values: Any) -> Any:
    return (values - np.mean(values)) / np.std(values)


def varied_split(spec: Spec, fold: int) -> Split:
    rng = np.random.default_rng(spec["seed"])
    rows = int(rng.choice([400, 1500, 4000]))
    d = Draw(rng, rows + TEST_ROWS, [])
    terms = [str(name) for name in rng.choice(list(TERMS), rng.integers(1, 4), replace=False)]
    signal = standard(sum(rng.uniform(0.5, 1) * standard(TERMS[name](d)) for name in terms))
    target = str(rng.choice([*NUMBERS, *LABELS]))
    y = (NUMBERS | LABELS)[target](d, signal, rng.choice([0.15, 0.5]))
    dirt = [name for name in DIRT if rng.random() < 0.25]
    for name in dirt:
        DIRT[name](d)
    X = pd.DataFrame({f"c{j}": column for j, column in enumerate(d.columns)})
    y = np.asarray(y, int if target in LABELS else float)
    found = {
        "task": "classification" if target in LABELS else "regression",
        "traits": [f"{rows} rows", target, *terms, *dirt],
    }
    return Split(X[:rows], y[:rows], X[rows:], y[rows:], found)
