"""What the regressor, the classifier and the transformer share: a fitted feature map."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from ._bundle import Bundle
from ._class_weight import coded_params, json_form, provisional_weights, weight_mapping
from ._engine import Array, Floats
from ._extras import Extras
from ._fit import Fit
from ._frames import column_names
from ._handle import Handle
from ._inputs import read_features, read_weights
from ._labels import Table
from ._lifecycle import Model
from ._monitor import Progress
from ._params import describe_kind, native_params

if TYPE_CHECKING:
    from typing_extensions import Self


class BasisModel(Model[Fit]):
    _kind: ClassVar[str]

    n_jobs: int | None

    @classmethod
    def default_search_space(cls) -> dict[str, dict[str, Any]]:
        """The space that wlearn's AutoML samples."""
        space: dict[str, dict[str, Any]] = describe_kind(cls._kind)["search_space"]
        return space

    @property
    def n_features_in_(self) -> int:
        """The number of input columns."""
        return self._fitted().handle.n_features

    @property
    def feature_names_in_(self) -> Array:
        """The names of the input columns. Only a model fitted on a DataFrame has them."""
        names = self._fitted().extras.feature_names
        if names is None:
            raise AttributeError(f"this {type(self).__name__} was fitted without column names")
        return np.array(names, object)

    @property
    def n_components_(self) -> int:
        """The number of units or landmarks in the fitted map."""
        return self._fitted().handle.n_components

    @property
    def resolved_params_(self) -> dict[str, Any]:
        """The parameters stored in the model, with what each ``"auto"`` became."""
        return dict(self._fitted().handle.params)

    @classmethod
    def _check_params(cls, params: Mapping[str, Any]) -> None:
        mapping = weight_mapping(params.get("class_weight"))
        if mapping is not None and cls._kind == "classifier":
            params = {**params, "class_weight": provisional_weights(mapping)}
        native_params(cls._kind, params)

    def _accepted(self, params: Mapping[str, Any]) -> dict[str, Any]:
        accepted = super()._accepted(params)
        mapping = weight_mapping(accepted.get("class_weight"))
        if mapping is not None:
            accepted["class_weight"] = json_form(mapping)
        return accepted

    @classmethod
    def _from_bundle(cls, bundle: Bundle) -> Self:
        fit = Fit.from_bundle(bundle)
        return cls.create(fit.given_params())._adopt(fit)

    def _engine_params(self) -> dict[str, Any]:
        return self.get_params()

    def _read_features(self, X: Any, fit: Fit | None) -> Array:
        return read_features(X, None if fit is None else fit.extras.feature_names)

    @abstractmethod
    def _read_target(self, y: Any, params: Mapping[str, Any]) -> tuple[Array | None, Table | None]:
        """The y to give the engine, and the table of labels if it holds codes for them."""

    def _train(self, X: Any, y: Any, sample_weight: Any, progress: Progress) -> Fit:
        """A new fit. The model is left as it was."""
        self._check_alive()
        params = self._engine_params()
        x = self._read_features(X, None)
        target, labels = self._read_target(y, params)
        handle = Handle.fit(
            coded_params(self._kind, params, labels),
            x,
            target,
            read_weights(sample_weight),
            params["n_jobs"],
            progress,
        )
        return Fit(handle, Extras.of_fit(params, column_names(X), labels))

    def _evaluate(self, output: int, X: Any) -> Floats:
        fit = self._fitted()
        return fit.handle.evaluate(output, self._read_features(X, fit), self.n_jobs)
