"""The real tables, and the standard splits of Gal and Ghahramani's regression benchmark."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

# Test RMSE of grid-searched dropout networks (github.com/yaringal/DropoutUncertaintyExps).
PUBLISHED_RMSE = {
    "yacht": 0.67,
    "energy": 0.54,
    "concrete": 4.82,
    "wine": 0.62,
    "kin8nm": 0.08,
    "power": 4.01,
    "naval": 0.00,
    "protein": 4.27,
}
CLASSIFICATION = ("ionosphere", "vehicle", "satellite", "letter")
SPLIT_COUNTS = dict.fromkeys([*PUBLISHED_RMSE, *CLASSIFICATION], 20) | {
    "protein": 5,
    "satellite": 5,
    "letter": 5,
}


class Split(NamedTuple):
    X: NDArray[np.float64]
    y: NDArray[Any]
    X_test: NDArray[np.float64]
    y_test: NDArray[Any]
    classes: bool


def read_table(folder: Path, name: str) -> tuple[NDArray[np.float64], NDArray[Any]]:
    """The inputs as they are, and the target; class labels become 0, 1, and so on."""
    cells = np.loadtxt(folder / f"{name}.csv.gz", dtype=str, delimiter=",", skiprows=1)
    X, target = cells[:, :-1].astype(float), cells[:, -1]
    return X, np.unique(target, return_inverse=True)[
        1
    ] if name in CLASSIFICATION else target.astype(float)


def real_splits(folder: Path, name: str) -> Iterator[Split]:
    X, y = read_table(folder, name)
    shuffler = np.random.RandomState(1)
    for _ in range(SPLIT_COUNTS[name]):
        train, test = np.split(
            shuffler.choice(len(y), len(y), replace=False), [round(0.9 * len(y))]
        )
        yield Split(X[train], y[train], X[test], y[test], name in CLASSIFICATION)
