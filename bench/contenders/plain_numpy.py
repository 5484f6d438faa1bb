"""What a careful user writes with NumPy and its BLAS."""

import numpy as np
from scipy.linalg import cho_solve

from contenders import Settings, Task, sampled_map
from problems import Array, Data

BLOCK_ROWS = 4096


def fit_elm(data: Data, settings: Settings) -> Task:
    """Ridge on tanh features by blocks of rows: H.T @ H, centred afterwards, then Cholesky."""
    weights, biases = sampled_map.weights_and_biases(data, settings)
    rows, width = len(data.X), len(biases)

    def run() -> tuple[Array, float]:
        gram, moments, sums = np.zeros((width, width)), np.zeros(width), np.zeros(width)
        block = np.empty((BLOCK_ROWS, width))
        for start in range(0, rows, BLOCK_ROWS):
            X, y = data.X[start : start + BLOCK_ROWS], data.y[start : start + BLOCK_ROWS]
            H = np.matmul(X, weights, out=block[: len(X)])
            H += biases
            np.tanh(H, out=H)
            gram += H.T @ H
            moments += y @ H
            sums += np.ones(len(X)) @ H
        means, mean_y = sums / rows, data.y.mean()
        gram -= np.outer(sums, means)
        gram[np.diag_indices(width)] += settings["alpha"]
        readout = cho_solve((np.linalg.cholesky(gram), True), moments - sums * mean_y)
        return readout, mean_y - means @ readout

    return Task(run, lambda fitted: np.tanh(data.X_test @ weights + biases) @ fitted[0] + fitted[1])


def dgemm(data: Data, settings: Settings) -> Task:
    """The product of two square matrices: the fastest thing that this machine does."""
    other, product = data.X.copy(), np.ones_like(data.X)
    return Task(lambda: np.matmul(data.X, other, out=product), lambda _: [])
