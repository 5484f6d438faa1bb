"""What the symbolic regressor and classifier share."""

from typing import Any

from numpy.typing import ArrayLike

from .._inputs import read_weights
from ._base import SymbolicModel
from ._params import describe_kind


class SymbolicEstimator(SymbolicModel):
    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """R², or accuracy, in which a label that the model has never seen counts as a miss."""
        fit = self._fitted()
        x = self._read_features(X, fit)
        return fit.handle.score(x, fit.read_target(y), read_weights(sample_weight), self.n_jobs)

    @classmethod
    def default_portfolio(cls, task: str | None = None) -> list[dict[str, Any]]:
        """The settings that wlearn's portfolio search tries. The class decides the task."""
        return list(describe_kind(cls._kind)["portfolio"])
