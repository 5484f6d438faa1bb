"""The regressor."""

from collections.abc import Mapping
from typing import Any

from numpy.typing import ArrayLike
from wlearn.prediction import Prediction

from .._engine.calls import Floats
from .._engine.handle import PREDICTIONS
from .._engine.table import Matrix
from .._inputs.tables import TableLike, read_columns
from .._model.keywords import with_keywords
from .._model.prediction import (
    IntervalPrediction,
    interval_prediction,
    quantile_prediction,
    read_probabilities,
)
from .estimator import BasisEstimator


@with_keywords
class BasisRegressor(BasisEstimator):
    """A regressor for raw tables, with one output or several.

    The default model is a sum of effects, interactions and thresholds, and needs no tuning.
    A ``method``, or another setting of a map, gives ridge regression on that one map instead.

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
    readout : {"ridge", "auto"}
        The linear model on the features.
    alpha : float or "auto"
        The ridge penalty. 0 gives the minimum-norm least-squares solution.
    tol : float
        Stored in the file; ridge does not iterate.
    max_iter : int
        Stored in the file; ridge does not iterate.
    loss : {"auto", "squared_error", "poisson", "gamma", "tweedie", "huber", "absolute_error"}
        "poisson", "gamma" and "tweedie" use a log link: for counts, for amounts, and for amounts
        that are often 0. The last two estimate the middle of y, and need the default model.
        With "auto", the default model takes the link that has the lower out-of-sample error.
    effort : {"fast", "balanced", "best"}
        How much work the default model gets.
    precision : {"float64", "float32"}
        The arithmetic of fitting. It is never inferred from the input.
    categorical : list of column names or positions, optional
        Columns to read as categories, whatever they hold. Text and categorical columns need no
        listing.
    monotonic : mapping from column names or positions to 1 or -1, optional
        The prediction never falls (1), or never rises (-1), as that column grows. It holds for
        every input, and needs the default model.
    text : list of column names or positions, optional
        Columns to read as words, whatever they look like. Otherwise the values decide.
    time : "auto", False, or a column's name or position, default "auto"
        The column that orders the rows, beyond whose last value the model forecasts.
    exposure : a column's name or position, optional
        A column, such as years insured, to which predictions are exactly proportional.
    seed : int
        Fixes every random draw.
    n_jobs : int or None
        Threads. None uses the cores available; -1 is all of them, -2 all but one.
    **others
        wlearn's ``task`` is accepted if it is this model's. Any other name is refused.
    """

    readout: str = "ridge"
    loss: str = "auto"
    exposure: str | int | None = None

    class_id = "wlearn.basis.regressor"
    type_id = f"{class_id}@1"
    _type_ids = (type_id, f"{class_id}@2", f"{class_id}@3", f"{class_id}@4")
    _kind = "regressor"

    def predict(self, X: TableLike) -> Floats:
        """Predictions of shape (rows,) for one output, or (rows, outputs) for several."""
        return self._evaluate(PREDICTIONS, X)

    def predict_interval(self, X: TableLike, coverage: ArrayLike = 0.9) -> IntervalPrediction:
        """Bounds that hold about the fraction ``coverage`` of new targets.

        ``coverage`` is a number or an increasing list. The result is wlearn's ``Prediction``, and
        unpacks into ``lower, upper``: each is shaped as ``predict``, with a last axis for a list.
        """
        fit = self._fitted()
        coverages = read_probabilities(coverage, "coverage")
        bounds = fit.handle.intervals(self._read_features(X, fit), coverages, self.n_jobs)
        return interval_prediction(bounds, coverages, fit.handle.n_outputs)

    def predict_quantiles(self, X: TableLike, levels: ArrayLike) -> Prediction:
        """The values that new targets stay below with the increasing probabilities ``levels``.

        The result is wlearn's ``Prediction``. Its ``quantiles`` are flat, by row, output and level.
        """
        fit = self._fitted()
        asked = read_probabilities(levels, "levels")
        quantiles = fit.handle.quantiles(self._read_features(X, fit), asked, self.n_jobs)
        return quantile_prediction(quantiles, asked, fit.handle.n_outputs)

    def score(self, X: TableLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """R², averaged over the outputs. A constant y scores 1 if met exactly, and else 0."""
        return self._score(X, y, sample_weight)

    @property
    def capabilities(self) -> dict[str, bool]:
        """What wlearn may ask of this model."""
        fit = self._fit
        # wlearn takes this flag to mean that predictions are 2-D, not that they can be.
        several = fit is not None and fit.handle.n_outputs > 1
        own = {"predictInterval": True, "predictQuantiles": True}
        return super().capabilities | own | ({"multioutput": True} if several else {})

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def _read_target(self, y: Any, params: Mapping[str, Any]) -> Matrix:
        return read_columns(y, "y")
