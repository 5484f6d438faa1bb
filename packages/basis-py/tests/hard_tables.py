"""Tables on which a model that takes its rows for independent ones goes wrong."""

import numpy as np

# Each gives X, y, the number of rows to train on, and their groups.


def trend(random):
    t = np.arange(150.0)
    return t[:, None], 50 + 2 * t + random.normal(0, 5, 150), 100, None


def slow_series(random):
    series = random.normal(size=(1500, 4))
    for t in range(1, 1500):
        series[t] = 0.95 * series[t - 1] + np.sqrt(1 - 0.95**2) * series[t]
    a, b, c, e = series.T
    return np.c_[np.arange(1500), a, b, c], 2 * a - b + e, 1000, None


def wide_linear(random):
    X = random.normal(size=(1600, 200))
    return X, X @ random.normal(size=200) + random.normal(0, 0.2, 1600), 600, None


def panel(random, count=100, noise=1.0, jitter=0.0, named=False):
    groups = np.repeat(np.arange(count + 300), 10)
    X = random.normal(size=(count + 300, 5))[groups]
    y = X[:, 0] + X[:, 1] / 2 + random.normal(0, noise, count + 300)[groups]
    X, y = X + random.normal(0, jitter, X.shape), y + random.normal(0, 0.1, len(y))
    return X, y, 10 * count, groups[: 10 * count] if named else None
