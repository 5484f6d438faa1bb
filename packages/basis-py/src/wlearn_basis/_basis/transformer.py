"""The transformer."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from .._engine.calls import Floats
from .._engine.handle import FEATURES
from .._engine.monitor import Progress
from .._engine.table import Matrix
from .._inputs.tables import TableLike, read_columns, read_labels
from .._model.keywords import with_keywords
from .base import BasisModel

if TYPE_CHECKING:
    from typing_extensions import Self


@with_keywords
class BasisTransformer(BasisModel):
    """A sampled feature map on its own, to put before any other model.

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
    task : {"regression", "classification"}
        Whether SWIM reads y as numbers or as labels.
    categorical : list of column names or positions, optional
        Columns to read as categories, whatever they hold. Text and categorical columns need no
        listing.
    seed : int
        Fixes every random draw.
    n_jobs : int or None
        Threads. None uses the cores available; -1 is all of them, -2 all but one.
    **others
        Any other name is refused.
    """

    task: str = "regression"

    class_id = "wlearn.basis.transformer"
    type_id = f"{class_id}@1"
    _type_ids = (type_id, f"{class_id}@2", f"{class_id}@3")
    _kind = "transformer"

    def fit(
        self,
        X: TableLike,
        y: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        *,
        progress: Progress = None,
    ) -> Self:
        """Sample the map. After an error or Ctrl-C, any earlier fit remains.

        Only SWIM reads ``y``. The other arguments are those of ``BasisRegressor.fit``.
        """
        started_with = self._fit_params()
        return self._adopt(self._train(X, y, sample_weight, progress), started_with)

    def transform(self, X: TableLike) -> Floats:
        """The features of X, of shape (rows, ``output_cols``). X may have no rows."""
        return self._evaluate(FEATURES, X)

    def fit_transform(
        self,
        X: TableLike,
        y: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        *,
        progress: Progress = None,
    ) -> Floats:
        """``fit``, then ``transform`` of the same rows."""
        return self._fit_transform(X, y, sample_weight, progress)

    @property
    def output_cols(self) -> int:
        """The number of features that ``transform`` gives."""
        return self._fitted().handle.output_cols

    @property
    def capabilities(self) -> dict[str, bool]:
        """What wlearn may ask of this model."""
        return {"transformer": True, "sampleWeight": True}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = False
        return tags

    def _read_target(self, y: Any, params: Mapping[str, Any]) -> Matrix | None:
        # A pipeline passes every step its y, in whatever form the last step wants it.
        if y is None or params["sampling"] != "swim":
            return None
        return read_labels(y) if params["task"] == "classification" else read_columns(y, "y")
