"""What every model does with data, whatever its fit is made of."""

import inspect
from abc import abstractmethod
from typing import Any, ClassVar

import numpy as np

from .._engine.calls import Array, Floats
from .._engine.handle import FEATURES
from .._engine.monitor import Progress
from .._engine.table import Data, Matrix
from .._inputs.tables import read_features, read_optional
from .lifecycle import FitT, Lifecycle


class Model(Lifecycle[FitT]):
    _kind: ClassVar[str]

    n_jobs: int | None

    @property
    def n_features_in_(self) -> int:
        """The number of input columns."""
        return self._fitted().handle.n_features

    @property
    def feature_names_in_(self) -> Array:
        """The names of the input columns. Only a model fitted on named columns has them."""
        names = self._fitted().handle.feature_names
        if names is None:
            raise AttributeError(f"this {type(self).__name__} was fitted without column names")
        return np.array(names, object)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, RegressorTags, Tags, TargetTags, TransformerTags

        kind = self._kind
        return Tags(
            estimator_type=None if kind == "transformer" else kind,
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags() if kind == "classifier" else None,
            regressor_tags=RegressorTags() if kind == "regressor" else None,
            transformer_tags=TransformerTags() if kind == "transformer" else None,
        )

    def get_metadata_routing(self) -> Any:
        """Ask scikit-learn's routers for every argument besides X and y, such as the weights."""
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=type(self).__name__)
        for method in ("fit", "partial_fit", "score"):
            if hasattr(self, method):
                for name in list(inspect.signature(getattr(self, method)).parameters)[2:]:
                    getattr(request, method).add_request(param=name, alias=True)
        return request

    # The default scorer of scikit-learn 1.6 asks by this name, and else drops the weights unsaid.
    _get_default_requests = get_metadata_routing

    @abstractmethod
    def _train(self, X: Any, y: Any, sample_weight: Any, progress: Progress) -> FitT:
        """A new fit. The model is left as it was."""

    def _engine_params(self) -> dict[str, Any]:
        return self.get_params()

    def _read_features(self, X: Any, fit: FitT | None) -> Matrix:
        if fit is not None and isinstance(X, list | tuple) and not X:
            return np.empty((0, fit.handle.n_features))
        return read_features(X, None if fit is None else fit.handle.feature_names)

    def _read_data(self, X: Any, y: Any, sample_weight: Any, fit: FitT) -> Data:
        x, target = self._read_features(X, fit), fit.read_target(y)
        return Data(x, target, read_optional(sample_weight, "sample_weight"))

    def _evaluate(self, output: int, X: Any) -> Floats:
        fit = self._fitted()
        return fit.handle.evaluate(output, self._read_features(X, fit), self.n_jobs)

    def _predict(self, X: Any) -> Array:
        fit = self._fitted()
        return fit.predict(self._read_features(X, fit), self.n_jobs)

    def _score(self, X: Any, y: Any, sample_weight: Any) -> float:
        fit = self._fitted()
        return fit.handle.score(self._read_data(X, y, sample_weight, fit), self.n_jobs)

    def _fit_transform(self, X: Any, y: Any, sample_weight: Any, progress: Progress) -> Floats:
        started_with = self._fit_params()
        fit = self._train(X, y, sample_weight, progress)
        features = fit.handle.evaluate(FEATURES, self._read_features(X, fit), self.n_jobs)
        self._adopt(fit, started_with)
        return features

    def _capabilities(self) -> dict[str, bool]:
        """The flags that wlearn reads from any estimator."""
        classifier = self._kind == "classifier"
        return {
            "classifier": classifier,
            "regressor": self._kind == "regressor",
            "predictProba": classifier,
            "decisionFunction": classifier,
            "sampleWeight": True,
            "csr": False,
            "earlyStopping": False,
            # The flag promises importances without data, which only the default model has.
            "featureImportances": False,
        }
