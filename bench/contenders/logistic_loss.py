"""The one formula by which every logistic fit is judged."""

import numpy as np

from problems import Array


def objective(probabilities: Array, labels: Array, coefficients: Array, alpha: float) -> float:
    loss = -np.log(probabilities[np.arange(len(labels)), labels]).sum()
    return float(loss + alpha / 2 * np.square(coefficients).sum()) / len(labels)
