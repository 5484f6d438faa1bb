"""What the regressor and the classifier share: a linear readout on the feature map."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING, Any, ClassVar

from numpy.typing import ArrayLike

from ._base import BasisModel
from ._engine import Floats
from ._handle import FEATURES, GRADIENTS
from ._monitor import Progress
from ._params import describe_kind
from .errors import ConvergenceWarning

if TYPE_CHECKING:
    from typing_extensions import Self


class BasisEstimator(BasisModel):
    _convergence_warning: ClassVar[type[ConvergenceWarning]] = ConvergenceWarning

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        progress: Progress = None,
    ) -> Self:
        """Fit the map and the readout. After an error or Ctrl-C, any earlier fit remains.

        Parameters
        ----------
        X : array-like or DataFrame of shape (rows, features)
        y : array-like of shape (rows,)
            Targets or labels. A regressor also takes (rows, outputs).
        sample_weight : array-like of shape (rows,), optional
            Not normalised. A row of weight 0 acts as if it were deleted.
        progress : bool or callable, optional
            True shows a bar, and needs tqdm. A callable gets the name of the stage and the
            fraction of it that is done; raising from it stops the fit.
        """
        fit = self._train(X, y, sample_weight, progress)
        if not fit.handle.converged:
            params = fit.handle.params
            warnings.warn(
                f"the {params['readout']} readout stopped after {fit.handle.iterations} iterations "
                f"(max_iter={params['max_iter']}) without reaching tol={params['tol']}; "
                "raise max_iter, alpha or tol",
                self._convergence_warning,
                stacklevel=2,
            )
        return self._adopt(fit)

    def feature_map(self, X: ArrayLike) -> Floats:
        """The features that the readout sees, of shape (rows, width)."""
        return self._evaluate(FEATURES, X)

    def coefficients(self) -> Floats:
        """The readout, of shape (width + 1, outputs). The last row is the intercept."""
        return self._fitted().handle.coefficients(self.n_jobs)

    def input_gradient(self, X: ArrayLike) -> Floats:
        """The exact derivative of each score with respect to each input.

        The shape is (rows, features) for a regressor with one output, and otherwise
        (rows, outputs or classes, features).
        """
        return self._evaluate(GRADIENTS, X)

    def feature_importances(self, X: ArrayLike) -> Floats:
        """Each input's share of the model's sensitivity over the rows of X.

        A share is the root mean square of the input's derivatives times its standard deviation
        in X. The shares sum to 1, or are all 0 if nothing varies.
        """
        fit = self._fitted()
        return fit.handle.importances(self._read_features(X, fit), self.n_jobs)

    @property
    def fit_info(self) -> dict[str, int | bool]:
        """``iterations`` and ``converged`` for the readout; ridge has 1 and True."""
        handle = self._fitted().handle
        return {"iterations": handle.iterations, "converged": handle.converged}

    @property
    def capabilities(self) -> dict[str, bool]:
        """What wlearn may ask of this model."""
        classifier = self._kind == "classifier"
        return {
            "classifier": classifier,
            "regressor": not classifier,
            "predictProba": classifier,
            "decisionFunction": classifier,
            "sampleWeight": True,
            "csr": False,
            "earlyStopping": False,
            # The flag promises importances without data, and ours need X.
            "featureImportances": False,
        }

    @classmethod
    def default_portfolio(cls, task: str | None = None) -> list[dict[str, Any]]:
        """The settings that wlearn's portfolio search tries. The class decides the task."""
        portfolio: list[dict[str, Any]] = describe_kind(cls._kind)["portfolio"]
        return portfolio
