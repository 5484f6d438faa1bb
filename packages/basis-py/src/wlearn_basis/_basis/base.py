"""What the regressor, the classifier and the transformer share."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

from .._engine.monitor import Progress
from .._engine.table import Data, Matrix
from .._inputs.tables import read_optional
from .._model.keywords import with_keywords
from .._model.model import Model
from .._model.params import json_value
from .fit import Fit
from .handle import Handle
from .params import check_params, describe_kind


@with_keywords
class BasisModel(Model[Fit]):
    method: str = "auto"
    n_components: int | str = "auto"
    activation: str = "tanh"
    sampling: str = "gaussian"
    kernel: str = "auto"
    gamma: float | str = "auto"
    scale: float | str = "auto"
    categorical: Sequence[str | int] | None = None
    seed: int = 42
    n_jobs: int | None = None

    _fit_class = Fit

    @classmethod
    def default_search_space(cls) -> dict[str, dict[str, Any]]:
        """The space that wlearn's AutoML samples."""
        space: dict[str, dict[str, Any]] = describe_kind(cls._kind)["search_space"]
        return space

    @property
    def n_components_(self) -> int:
        """The number of units or landmarks in the fitted map."""
        return self._fitted().handle.settled(self.n_jobs).n_components

    @property
    def resolved_params_(self) -> dict[str, Any]:
        """Parameters that fit the same model again. ``"auto"`` stays where no one value would."""
        params = self._fitted().handle.settled(self.n_jobs).params
        return {name: json_value(name, value) for name, value in params.items()}

    @classmethod
    def _check_params(cls, params: Mapping[str, Any]) -> None:
        check_params(cls._kind, params)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.categorical = tags.input_tags.string = True
        return tags

    @abstractmethod
    def _read_target(self, y: Any, params: Mapping[str, Any]) -> Matrix | None: ...

    def _train(
        self, X: Any, y: Any, sample_weight: Any, progress: Progress, groups: Any = None
    ) -> Fit:
        self._check_alive()
        params = self._engine_params()
        self._check_params(params)
        data = Data(
            self._read_features(X, None),
            self._read_target(y, params),
            read_optional(sample_weight, "sample_weight"),
            read_optional(groups, "groups"),
        )
        return Fit(Handle.fit(self._kind, params, data, progress))
