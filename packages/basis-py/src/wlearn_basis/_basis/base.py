"""What the regressor, the classifier and the transformer share: a fitted feature map."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any

from .._engine.calls import Array
from .._engine.monitor import Progress
from .._inputs.arrays import read_weights
from .._inputs.class_weight import json_form, weight_mapping
from .._inputs.frames import column_names
from .._inputs.labels import Table
from .._model.model import Model
from .._wlrn.names import Names
from .extras import Extras
from .fit import Fit
from .handle import Handle
from .params import check_params, coded_params, describe_kind


class BasisModel(Model[Fit]):
    _fit_class = Fit

    @classmethod
    def default_search_space(cls) -> dict[str, dict[str, Any]]:
        """The space that wlearn's AutoML samples."""
        space: dict[str, dict[str, Any]] = describe_kind(cls._kind)["search_space"]
        return space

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
        check_params(cls._kind, params)

    def _accepted(self, params: Mapping[str, Any]) -> dict[str, Any]:
        accepted = super()._accepted(params)
        mapping = weight_mapping(accepted.get("class_weight"))
        if mapping is not None:
            accepted["class_weight"] = json_form(mapping)
        return accepted

    @abstractmethod
    def _read_target(self, y: Any, params: Mapping[str, Any]) -> tuple[Array | None, Table | None]:
        """The y to give the engine, and the table of labels if it holds codes for them."""

    def _train(self, X: Any, y: Any, sample_weight: Any, progress: Progress) -> Fit:
        self._check_alive()
        params = self._engine_params()
        x = self._read_features(X, None)
        target, labels = self._read_target(y, params)
        native = coded_params(self._kind, params, labels)
        rows = x, target, read_weights(sample_weight)
        handle = Handle.fit(native, rows, params["n_jobs"], progress)
        return Fit(handle, Names(column_names(X), labels), Extras.of_fit(params))
