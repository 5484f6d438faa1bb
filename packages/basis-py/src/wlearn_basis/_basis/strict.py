"""The basis models under scikit-learn's contract. ``wlearn_basis.sklearn`` exports them."""

# mypy: allow-subclassing-any

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import field
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.metaestimators import available_if

from .._engine.table import Matrix
from .._inputs.tables import TableLike
from .._model.keywords import keyword_defaults, with_keywords
from .._model.strict import RandomState, StrictModel, StrictTransformer
from . import classifier, regressor, transformer
from .base import BasisModel
from .estimator import BasisEstimator

if TYPE_CHECKING:
    from typing_extensions import Self


@with_keywords
class _StrictModel(StrictModel, BasisModel):
    seed: int = field(init=False)
    random_state: RandomState = 42

    @classmethod
    def create(cls, params: Mapping[str, Any] | None = None) -> Self:
        """Make a model from parameters under wlearn's names, with ``seed`` and ``task``."""
        given = dict(params or {})
        random_state = given.pop("random_state", keyword_defaults(cls)["random_state"])
        cls._check_params(given)
        if "task" not in keyword_defaults(cls):
            given.pop("task", None)
        return cls(random_state=given.pop("seed", random_state), **given)

    def _engine_params(self) -> dict[str, Any]:
        return self._seeded_params()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        # BaseEstimator comes first, and does not ask the classes after it.
        tags.input_tags = BasisModel.__sklearn_tags__(self).input_tags
        return tags


def _can_continue(model: BasisEstimator) -> bool:
    # scikit-learn shows this as the cause of its own AttributeError.
    fit = model._fit
    if fit is not None and not fit.handle.has_state:
        raise AttributeError("a model from fit, or saved without its state, cannot be continued")
    if fit is None and model.get_params()["readout"] == "logistic":
        raise AttributeError("only a ridge readout can be fitted in parts")
    if fit is None and model.get_params()["monotonic"]:
        raise AttributeError("a monotonic model cannot be fitted in parts")
    return True


class _StrictEstimator(_StrictModel, BasisEstimator):
    @available_if(_can_continue)  # type: ignore[untyped-decorator]
    def partial_fit(
        self,
        X: TableLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        classes: ArrayLike | Collection[Any] | None = None,
    ) -> Self:
        """As in the plain class, but absent from a model that would refuse every batch.

        scikit-learn takes the presence of this method as a promise that it can be called.
        """
        self._require_target(y)
        return super().partial_fit(X, y, sample_weight, classes)

    @property
    def n_iter_(self) -> int:
        """The iterations that the readout took."""
        return self._fitted().handle.iterations


@with_keywords
class BasisRegressor(RegressorMixin, _StrictEstimator, regressor.BasisRegressor):
    """``wlearn_basis.BasisRegressor``, with ``random_state`` in place of ``seed``."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def _read_target(self, y: Any, params: Mapping[str, Any]) -> Matrix:
        self._require_target(y)
        return super()._read_target(y, params)


@with_keywords
class BasisClassifier(ClassifierMixin, _StrictEstimator, classifier.BasisClassifier):
    """``wlearn_basis.BasisClassifier``, with ``random_state`` in place of ``seed``."""

    def _read_target(self, y: Any, params: Mapping[str, Any]) -> Matrix:
        return super()._read_target(self._one_column(y), params)


@with_keywords
class BasisTransformer(StrictTransformer, _StrictModel, transformer.BasisTransformer):
    """``wlearn_basis.BasisTransformer``, with ``random_state`` in place of ``seed``.

    It also has ``get_feature_names_out`` and ``set_output``.
    """

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = self.sampling == "swim"
        return tags

    @property
    def _n_features_out(self) -> int:
        return self.output_cols
