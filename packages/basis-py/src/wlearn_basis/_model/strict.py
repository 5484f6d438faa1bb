"""What every class of ``wlearn_basis.sklearn`` does in scikit-learn's way."""

# mypy: allow-subclassing-any

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from sklearn import exceptions
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_array, check_random_state, column_or_1d

from .. import errors
from .._engine.calls import Floats
from .._engine.table import Matrix, Table
from .._inputs.frames import as_frame
from .keywords import as_keywords

if TYPE_CHECKING:
    from typing_extensions import Self

RandomState: TypeAlias = int | np.random.RandomState | None


class NotFittedError(errors.NotFittedError, exceptions.NotFittedError):
    """Both wlearn's and scikit-learn's."""


class ConvergenceWarning(errors.ConvergenceWarning, exceptions.ConvergenceWarning):
    """Both this package's and scikit-learn's."""


class StrictModel(BaseEstimator):
    """Goes before a plain class in the list of bases."""

    _not_fitted_error = NotFittedError
    _takes_others = False
    _convergence_warning: ClassVar[type[errors.ConvergenceWarning]] = ConvergenceWarning

    def __setattr__(self, name: str, value: Any) -> None:
        # The plain classes would check a parameter here, and might discard the fit.
        object.__setattr__(self, name, value)

    def set_params(self, params: Mapping[str, Any] | None = None, /, **changes: Any) -> Self:
        """Change parameters, given as keywords or, as wlearn does, as a mapping with ``seed``."""
        given = as_keywords(params)
        if "seed" in given:
            given["random_state"] = given.pop("seed")
        super().set_params(**given | changes)
        return self

    def _construct(self, keywords: Mapping[str, Any]) -> None:
        for name, value in keywords.items():
            setattr(self, name, value)

    def _seeded_params(self) -> dict[str, Any]:
        params: dict[str, Any] = self.get_params(deep=False)
        seed = params.pop("random_state")
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**32, dtype=np.uint32)
        return {**params, "seed": seed}

    def _read_features(self, X: Any, fit: Any) -> Matrix:
        # check_array has the wording that scikit-learn requires, but drops names and masks, and
        # gives all the cells of a list one type.
        if not isinstance(X, list | tuple | np.ma.MaskedArray) and not as_frame(X, "X"):
            dtype = None if self.__sklearn_tags__().input_tags.string else "numeric"
            X = check_array(
                X,
                dtype=dtype,
                ensure_all_finite=False,
                ensure_min_samples=int(fit is None),
                estimator=self,
                input_name="X",
            )
        x: Matrix = super()._read_features(X, fit)
        by_name = fit is not None and fit.handle.feature_names and isinstance(x, Table) and x.names
        if fit is not None and not by_name and x.shape[1] != fit.handle.n_features:
            raise errors.ValidationError(
                f"X has {x.shape[1]} features, but {type(self).__name__} is expecting "
                f"{fit.handle.n_features} features as input"
            )
        return x

    def _require_target(self, y: object) -> None:
        if y is None:
            raise errors.ValidationError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )

    def _one_column(self, y: Any) -> Any:
        self._require_target(y)
        array = np.asarray(y)
        if array.ndim > 1:
            column_or_1d(array, warn=True)  # for its warning, or its error
        return y


class StrictTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin):
    """Goes before the other bases. It adds ``get_feature_names_out`` and ``set_output``."""

    # set_output wraps only the methods that a class defines itself.
    def transform(self, X: ArrayLike) -> Floats:
        """The features of X, in the container chosen with ``set_output``."""
        features: Floats = super().transform(X)
        return features
