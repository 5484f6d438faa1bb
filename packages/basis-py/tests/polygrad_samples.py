"""What the Polygrad tests share. BASIS_POLYGRAD_DEVICE runs them all on another device."""

import os
from functools import cache

import numpy as np
import polygrad

DEVICE = os.environ.get("BASIS_POLYGRAD_DEVICE", "INTERP")
COMPILED_DEVICE = os.environ.get("BASIS_POLYGRAD_DEVICE", "CPU")
TINY = {"strategy": "family", "population": 8, "generations": 2, "terms": 2, "frontier_size": 4}


@cache
def runtime(device=DEVICE):
    """Shared, so that each kernel is generated once."""
    return polygrad.create(device=device)


def law(X, scale=1.5, frequency=2.3):
    return scale * X[:, 0] * X[:, 1] + np.sin(frequency * X[:, 2] + 0.4)


def sample(rows=30, noise=0.1):
    rng = np.random.default_rng(0)
    X = rng.uniform(-2, 2, (rows, 3))
    return X, law(X) + noise * rng.normal(size=rows), rng.uniform(0.2, 3, rows)


def words(y):
    return np.array(["low", "middle", "high"])[np.digitize(y, [-0.6, 0.6])]


def held_out(rows, fraction, seed=42):
    """The split as the SYM2 format defines it."""
    order, state, count = list(range(rows)), seed ^ 0x9E3779B9, int(rows * fraction)
    for i in range(count):
        state = (1664525 * state + 1013904223) % 2**32
        other = i + int(state / 2**32 * (rows - i))
        order[i], order[other] = order[other], order[i]
    return np.isin(np.arange(rows), order[:count])
