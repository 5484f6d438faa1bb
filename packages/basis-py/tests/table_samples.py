"""A small table with every kind of column, and the ways in which a user may hold it."""

import numpy as np
import pandas as pd

REGIONS = {"North": 3.0, "South": 0.0, "East": -2.0, "West": 1.0}


def sales(rows=240, seed=0):
    """The target follows the region, the size, a gap in the size, and the weekend."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame({
        "region": random.choice(list(REGIONS), rows),
        "size": np.where(random.random(rows) < 0.15, np.nan, random.integers(0, 400, rows) / 100),
        "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 364, rows), "D"),
        "member": random.random(rows) < 0.5,
    })  # fmt: skip
    y = X.region.map(REGIONS) + X["size"].fillna(-3) + 2 * (X.day.dt.day_of_week > 4) + X.member
    return X, y.to_numpy(float) + random.normal(0, 0.1, rows)


def records(X):
    """As JSON would give them: gaps are None, and dates are text."""
    plain = X.assign(day=X.day.dt.strftime("%Y-%m-%d")).astype(object)
    return plain.where(plain.notna(), None).to_dict("records")
