"""The default model on many rows of many levels: by fit, on Dask, and beside LightGBM."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from problems import Array, Data
from scale_table import Run

NOISE, ROWS_PER_LEVEL, TEST_ROWS = 0.3, 10, 20_000


class Case(NamedTuple):
    """y = a function of the numbers + a standard normal effect per level + normal noise."""

    rows: int
    numbers: int
    deep: bool  # or else the function is the first number

    def draw(self, rows: int, effects: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        """X has the level in column 0. y has no noise."""
        X = rng.standard_normal((rows, 1 + self.numbers), dtype=np.float32)
        X[:, 0] = level = rng.integers(len(effects), size=rows)
        return X, effects[level] + (_interactions(X[:, 1:]) if self.deep else X[:, 1])

    def make(self, rows: int) -> Data:
        """The test rows have no noise, so that their error is the model's own."""
        rng = np.random.default_rng(0)
        effects = rng.standard_normal(max(rows // ROWS_PER_LEVEL, 1))
        X, truth = self.draw(rows, effects, rng)
        return Data(X, rng.normal(truth, NOISE), *self.draw(TEST_ROWS, effects, rng))


CASES = {
    "narrow": Case(2_000_000, 1, deep=False),
    "wide": Case(200_000, 200, deep=False),
    "deep": Case(10_000_000, 9, deep=True),
}


def _interactions(x: Array) -> Array:
    """Steps in five columns, a smooth function of three, and a switch between two."""
    steps = (x[:, 0] > 0) * (x[:, 1] > -0.5) * (x[:, 2] < 0.5) * np.sign(x[:, 3] * x[:, 4])
    smooth = np.sin(x[:, 5] + x[:, 6] * np.tanh(x[:, 7]))
    total: Array = steps + smooth + np.where(x[:, 8] > 0, x[:, 0], x[:, 5]) / 2
    return total


def markdown(runs: list[Run], folder: Path) -> str:
    truth, cells = np.load(folder / "y_test.npy"), np.load(folder / "X.npy", mmap_mode="r").size
    lines = [
        "| Route | Rows | Error without noise | With noise | CPU seconds | Extra bytes a cell |",
        "| --- | --- | --- | --- | --- | --- |",
    ]
    for run in runs:
        measured = run["measured"]
        error = np.sqrt(np.mean(np.square(measured["answers"] - truth)))
        lines.append(
            f"| {run['route']} | {run['rows']:,} | {error:.3f} | {np.hypot(error, NOISE):.3f} "
            f"| {measured['cpu_seconds']:.0f} | {measured['extra_bytes'] / cells:.0f} |"
        )
    return "\n".join(lines) + "\n"
