"""A table's training and test rows, the error of predictions, and the mean over tables."""

from collections.abc import Iterable
from statistics import geometric_mean
from typing import Any, NamedTuple

import numpy as np
from sklearn.metrics import log_loss, roc_auc_score, root_mean_squared_error

# A table's entry in its suite's list.
Spec = dict[str, Any]
# One table with a very small or very large ratio would otherwise decide a headline.
LEAST_RATIO, GREATEST_RATIO = 0.8, 1.25


class Split(NamedTuple):
    X: Any
    y: Any
    X_test: Any
    y_test: Any
    spec: Spec

    @property
    def classes(self) -> bool:
        return bool(self.spec["task"] != "regression")


def error(split: Split, predicted: Any) -> float:
    """The RMSE of numbers, or the log loss of probabilities in the order of the sorted labels.

    The task "binary" is scored by 1 - AUC, as in TabArena.
    """
    if not split.classes:
        return float(root_mean_squared_error(split.y_test, predicted))
    labels = np.unique(split.y)
    if split.spec["task"] == "binary":
        return float(1 - roc_auc_score(split.y_test == labels[1], predicted[:, 1]))
    return float(log_loss(split.y_test, predicted, labels=labels))


def clipped_mean(ratios: Iterable[float]) -> float:
    return geometric_mean(min(max(ratio, LEAST_RATIO), GREATEST_RATIO) for ratio in ratios)
