"""The classifier."""

import reprlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._engine.calls import Array, Floats
from .._engine.handle import PROBABILITIES, SCORES
from .._engine.table import Matrix
from .._engine.values import is_number
from .._inputs.mappings import ClassWeight
from .._inputs.tables import TableLike, read_labels
from .._model.keywords import with_keywords
from ..errors import ValidationError
from .estimator import BasisEstimator


@with_keywords
class BasisClassifier(BasisEstimator):
    """A classifier for raw tables. Labels may be whole numbers, text, booleans or categories.

    The default model is a sum of effects, interactions and thresholds, and needs no tuning.
    A ``method``, or another setting of a map, gives a linear readout on that one map instead.

    Parameters
    ----------
    method : {"auto", "elm", "rvfl", "rff", "nystrom"}
        The feature map: random units, the same with the inputs appended, random Fourier
        features, or a kernel on sampled rows.
    n_components : int or "auto"
        The number of units or landmarks.
    activation : {"tanh", "relu", "sigmoid"}
        The units of "elm" and "rvfl".
    sampling : {"gaussian", "swim"}
        How "elm" and "rvfl" draw their units: at random, or between pairs of training rows.
    kernel : {"auto", "rbf", "matern32", "laplace"}
        The kernel of "nystrom".
    gamma : float or "auto"
        How quickly the kernel of "rff" or "nystrom" falls with distance.
    scale : float or "auto"
        The size of the weights of "elm" and "rvfl".
    readout : {"auto", "ridge", "logistic"}
        Least squares on 0/1 indicators, or multinomial logistic regression.
    alpha : float or "auto"
        The penalty on the readout. With ridge, 0 gives the minimum-norm least-squares solution.
    tol : float
        The gradient size at which a logistic fit has converged.
    max_iter : int
        The most steps that a logistic fit may take.
    class_weight : "balanced", mapping or None
        Multiplies the weight of each row by that of its label; labels left out have 1.
    threshold : float, {"f1", "balanced_accuracy"} or None
        For two classes: the probability above which ``predict`` gives the second, or the measure
        by which held-out rows choose it. Probabilities stay as they are.
    effort : {"fast", "balanced", "best"}
        How much work the default model gets.
    precision : {"float64", "float32"}
        The arithmetic of fitting. It is never inferred from the input.
    categorical : list of column names or positions, optional
        Columns to read as categories, whatever they hold. Text and categorical columns need no
        listing.
    monotonic : mapping from column names or positions to 1 or -1, optional
        The probability of the second of two classes never falls (1), or never rises (-1), as that
        column grows. It holds for every input, and needs the default model.
    text : list of column names or positions, optional
        Columns to read as words, whatever they look like. Otherwise the values decide.
    time : "auto", False, or a column's name or position, default "auto"
        The column that orders the rows, beyond whose last value the model forecasts.
    seed : int
        Fixes every random draw.
    n_jobs : int or None
        Threads. None uses the cores available; -1 is all of them, -2 all but one.
    **others
        wlearn's ``task`` is accepted if it is this model's. Any other name is refused.
    """

    readout: str = "auto"
    class_weight: ClassWeight = None
    threshold: float | str | None = None

    class_id = "wlearn.basis.classifier"
    type_id = f"{class_id}@1"
    _type_ids = (type_id, f"{class_id}@2", f"{class_id}@3", f"{class_id}@4")
    _kind = "classifier"

    def predict(self, X: TableLike) -> Array:
        """The label with the largest score in each row, and the first of them on a tie.

        With a ``threshold``, it is the second label wherever its probability is above that.
        """
        return self._predict(X)

    def predict_set(self, X: TableLike, coverage: float = 0.9) -> NDArray[np.bool_]:
        """Labels among which the true one is, for about the fraction ``coverage`` of new rows.

        The shape is (rows, classes), in the order of ``classes_``. The likeliest label is always
        in, so the sets are right more often than was asked if that label alone already is.
        """
        fit = self._fitted()
        if not is_number(coverage):
            raise ValidationError(f"coverage must be a number; got {reprlib.repr(coverage)}")
        return fit.handle.sets(self._read_features(X, fit), float(coverage), self.n_jobs)

    def predict_proba(self, X: TableLike) -> Floats:
        """The softmax of the scores, of shape (rows, classes), in the order of ``classes_``."""
        return self._evaluate(PROBABILITIES, X)

    def decision_function(self, X: TableLike) -> Floats:
        """The scores, of shape (rows, classes).

        Two classes give their difference, of shape (rows,), which is positive for ``classes_[1]``.
        """
        scores = self._evaluate(SCORES, X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def score(self, X: TableLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Accuracy. A label that the model has never seen counts as a miss."""
        return self._score(X, y, sample_weight)

    @property
    def classes_(self) -> Array:
        """The labels as they were given, in the order of the score columns."""
        fit = self._fitted()
        return fit.decode(fit.codes)

    @property
    def threshold_(self) -> float:
        """For two classes: the probability above which ``predict`` gives the second."""
        threshold = self._fitted().handle.settled(self.n_jobs).threshold
        if threshold is None:
            raise AttributeError("only a classifier of two classes has threshold_")
        return threshold

    @property
    def classes(self) -> NDArray[np.int32]:
        """The integers that stand for ``classes_`` in wlearn and in the payload."""
        return self._fitted().codes.copy()

    def _read_target(self, y: Any, params: Mapping[str, Any]) -> Matrix:
        return read_labels(y)
