"""The symbolic classifier."""

from collections.abc import Mapping, Sequence
from typing import Any

from .._engine.calls import Array, Floats
from .._engine.handle import PROBABILITIES
from .._engine.table import Matrix
from .._inputs.mappings import ClassWeight
from .._inputs.tables import TableLike, read_labels
from ._estimator import SymbolicEstimator
from ._params import given_keywords


class SymbolicClassifier(SymbolicEstimator):
    """Searches for a formula that separates two classes, or for one per class if there are more.

    Labels may be whole numbers, text, booleans or categories. The parameters that are not listed
    here are those of ``SymbolicRegressor``.

    Parameters
    ----------
    params : mapping, optional
        Parameters by name, in snake_case or camelCase. Keywords override them.
    classes : list
        Every label, in the order of the columns. The default is the sorted labels of y.
    class_weight : "balanced" or mapping
        Multiplies the weight of each row by that of its label; labels left out have 1.
    **others
        The same parameters in camelCase, and wlearn's ``task``. ``fit`` refuses any other name.
    """

    class_id = "wlearn.sym.classifier"
    type_id = f"{class_id}@1"
    _type_ids = (type_id, f"{class_id}@2", f"{class_id}@3", f"{class_id}@4")
    _kind = "classifier"

    def __init__(
        self,
        params: Mapping[str, Any] | None = None,
        *,
        strategy: str | None = None,
        backend: str | None = None,
        engine: str | None = None,
        population: int | None = None,
        generations: int | None = None,
        frontier_size: int | None = None,
        operator_set: str | Sequence[str | int] | None = None,
        validation_fraction: float | None = None,
        complexity_penalty: float | str | None = None,
        early_stop_rounds: int | None = None,
        tol: float | None = None,
        loss: str | None = None,
        max_nodes: int | None = None,
        final_selector: str | None = None,
        template: str | None = None,
        terms: int | None = None,
        hierarchical: bool | None = None,
        ridge: float | None = None,
        operators: str | Sequence[str | int] | None = None,
        elite_count: int | None = None,
        islands: int | None = None,
        mutation_rate: float | None = None,
        crossover_rate: float | None = None,
        immigrant_rate: float | None = None,
        local_refine_interval: int | None = None,
        local_refine_count: int | None = None,
        polish_passes: int | None = None,
        polish_batch_size: int | None = None,
        polish_method: str | None = None,
        scale_aware: bool | None = None,
        loss_scale: str | None = None,
        batch_size: int | None = None,
        scorer_dtype: str | None = None,
        classes: Sequence[Any] | None = None,
        class_weight: ClassWeight = None,
        polygrad: Any = None,
        seed: int | None = None,
        n_jobs: int | None = None,
        **others: Any,
    ) -> None:
        super().__init__(params, **given_keywords(locals()))

    def predict_proba(self, X: TableLike) -> Floats:
        """Uncalibrated probabilities of shape (rows, classes), in the order of ``classes_``."""
        return self._evaluate(PROBABILITIES, X)

    @property
    def classes_(self) -> Array:
        """The labels as they were given, in the order of the columns."""
        fit = self._fitted()
        return fit.decode(fit.codes)

    def _read_target(self, y: Any) -> Matrix:
        return read_labels(y)
