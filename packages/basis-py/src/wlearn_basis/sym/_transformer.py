"""The formula transformer."""

from collections.abc import Mapping, Sequence
from typing import Any

from numpy.typing import ArrayLike

from .._engine.calls import Floats
from .._engine.handle import FEATURES
from .._engine.monitor import Progress
from .._inputs.tables import TableLike
from ._base import SymbolicModel
from ._params import given_keywords


class FormulaTransformer(SymbolicModel):
    """Searches for several formulas that predict a numeric y, and gives their values as features.

    None stands for the default.

    Parameters
    ----------
    params : mapping, optional
        Parameters by name, in snake_case or camelCase. Keywords override them.
    strategy : {"tree"}
        A transformer searches for expressions only.
    backend : {"c"}
        What scores the candidates.
    engine : str
        The older name for a strategy together with a backend.
    population : int
        Candidates per generation.
    generations : int
        The most generations for each formula.
    frontier_size : int
        The most formulas kept for ``frontier``.
    operator_set : {"basic", "smooth", "full"}
        The operators that may appear.
    operators : list
        Operator names or ids, in place of ``operator_set``.
    validation_fraction : float
        The share of the rows that ranks candidates and fits no constants.
    complexity_penalty : float or "auto"
        The price of a unit of complexity, in units of the loss.
    early_stop_rounds : int
        Stop after this many generations without a gain; 0 is never.
    tol : float
        The least gain that counts, as a share of the objective.
    loss : {"mse", "mae", "huber", "logloss"}
        What the search minimises.
    max_nodes : int
        The most nodes in a formula.
    huber_delta : float
        Where the Huber loss turns linear, in the units of y.
    final_selector : {"objective", "loss", "score"}
        How the formula is picked from the frontier.
    top_k : int
        The most columns to give.
    polygrad : mapping or Polygrad runtime
        Where Polygrad runs: options such as ``{"device": "CPU"}``, or a runtime to borrow, which
        ``polygrad_runtime`` also takes. It is in neither files nor ``get_params()``.
    seed : int
        The same seed and data give the same model.
    n_jobs : int
        Threads, which never change the result. -1 is all the cores, -2 all but one.
    **others
        The same parameters in camelCase. ``fit`` refuses any other name.
    """

    class_id = "wlearn.sym.transformer"
    type_id = f"{class_id}@1"
    _type_ids = (type_id, f"{class_id}@2")
    _kind = "transformer"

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
        operator_set: str | None = None,
        operators: str | Sequence[str | int] | None = None,
        validation_fraction: float | None = None,
        complexity_penalty: float | str | None = None,
        early_stop_rounds: int | None = None,
        tol: float | None = None,
        loss: str | None = None,
        max_nodes: int | None = None,
        huber_delta: float | None = None,
        final_selector: str | None = None,
        top_k: int | None = None,
        polygrad: Any = None,
        seed: int | None = None,
        n_jobs: int | None = None,
        **others: Any,
    ) -> None:
        super().__init__(params, **given_keywords(locals()))

    def transform(self, X: TableLike) -> Floats:
        """The formulas' values, of shape (rows, ``n_outputs``). X itself is not passed on."""
        return self._evaluate(FEATURES, X)

    def fit_transform(
        self,
        X: TableLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        progress: Progress = None,
    ) -> Floats:
        """``fit``, then ``transform`` of the same rows."""
        return self._fit_transform(X, y, sample_weight, progress)
