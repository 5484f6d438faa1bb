"""The data that contenders work on, and the files that carry it to their processes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
HELD_OUT_ROWS = 500


class Data(NamedTuple):
    X: Array
    y: Array
    X_test: Array
    y_test: Array

    @classmethod
    def split(cls, X: Array, y: Array) -> "Data":
        return cls(X[HELD_OUT_ROWS:], y[HELD_OUT_ROWS:], X[:HELD_OUT_ROWS], y[:HELD_OUT_ROWS])

    @classmethod
    def load(cls, folder: Path) -> "Data":
        return cls(*(np.load(folder / f"{name}.npy") for name in cls._fields))

    def save(self, folder: Path) -> None:
        for name, array in self._asdict().items():
            np.save(folder / f"{name}.npy", array)


@dataclass(frozen=True)
class Synthetic:
    """Standard normal inputs. Each output is a smooth function of two of them, plus noise."""

    rows: int
    inputs: int
    outputs: int = 1
    dtype: str = "float64"
    distinct_rows: int | None = None

    def make(self) -> Data:
        rng = np.random.default_rng(0)
        total = self.rows + HELD_OUT_ROWS
        X = rng.standard_normal((self.distinct_rows or total, self.inputs))
        if self.distinct_rows:
            X = X[rng.integers(self.distinct_rows, size=total)]
        first = np.arange(self.outputs) % self.inputs
        y = np.sin(X[:, first]) + 0.5 * X[:, (first + 1) % self.inputs]
        y += 0.1 * rng.standard_normal(y.shape)
        y = np.ascontiguousarray(y.squeeze(), self.dtype)
        return Data.split(X.astype(self.dtype, copy=False), y)


@dataclass(frozen=True)
class Labelled:
    """A CSV table with a header and the class last, standardised. Nothing is held out."""

    path: Path
    every: int = 1

    def make(self) -> Data:
        cells = np.loadtxt(self.path, dtype=str, delimiter=",", skiprows=1)[:: self.every]
        X = cells[:, :-1].astype(float)
        X = (X - X.mean(axis=0)) / X.std(axis=0)
        y = np.unique(cells[:, -1], return_inverse=True)[1]
        return Data(X, y, X[:0], y[:0])


Problem = Synthetic | Labelled
