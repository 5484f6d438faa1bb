"""What the symbolic regressor and classifier share."""

from typing import Any

from numpy.typing import ArrayLike

from .._engine.monitor import Progress
from .._engine.table import Data
from .._inputs.tables import TableLike
from ..errors import ValidationError
from ._base import SymbolicModel, check_index
from ._fit import Fit
from ._params import describe_kind
from ._polygrad.formula import Formula
from ._polygrad.refine import checked_schedule, refine, report_of
from ._stepping import Refinement


class SymbolicEstimator(SymbolicModel):
    def score(self, X: TableLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """R², or accuracy, in which a label that the model has never seen counts as a miss."""
        return self._score(X, y, sample_weight)

    def refine_polygrad(
        self,
        X: TableLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        index: int = 0,
        epochs: int = 80,
        lr: float = 0.001,
        optimizer: str = "adam",
        tolerance: float = 1e-10,
        polygrad: Any = None,
        progress: Progress = None,
    ) -> dict[str, Any]:
        """Tune one formula's constants by gradient descent on Polygrad, and report on it.

        The rows are split, weighted and scored as in ``fit``, and only the training part is
        descended on. The model changes only if ``report["committed"]``.

        Parameters
        ----------
        index : int
            The output: with more than two classes, the position of one in ``classes_``.
        epochs : int
            Steps, each over all the training rows.
        lr : float
            The first step, as a share of the estimated way to the minimum. Later ones adapt.
        optimizer : {"adam", "adamw", "sgd"}
        tolerance : float
            The share of itself by which the objective may rise.
        polygrad : mapping or Polygrad runtime, optional
            The default is the model's own.
        progress : bool or callable, optional
            As for ``fit``.
        """
        fit, runtime = self._fitted(), self._runtime(polygrad)
        check_index(index, fit.handle.n_outputs)
        schedule = checked_schedule(epochs, lr, optimizer, tolerance)
        data = self._read_data(X, y, sample_weight, fit)
        index = int(index)
        refinement = Refinement(fit.handle, fit.given_params(), index, data, self.n_jobs)
        formula = Formula(fit.handle, index)
        outcome = refine(refinement, formula, schedule, tolerance, runtime, progress)
        kept = fit if outcome.refined is None else fit.with_handle(outcome.refined)
        report = report_of(outcome, index, fit.handle.strategy)
        if fit.handle.strategy == "tree":
            report |= self._tree_report(fit, kept, index, data)
        if kept is not fit:
            with self._changing():
                if self._fitted() is not fit:
                    raise ValidationError("the model changed during its refinement; try again")
                self._adopt(kept)
        return report

    def _tree_report(self, old: Fit, kept: Fit, index: int, data: Data) -> dict[str, Any]:
        formula = kept.labelled(kept.handle.formula_json(index))
        nodes = enumerate(() if kept is old else formula["nodes"])
        return {
            "beforeScore": old.handle.score(data, self.n_jobs),
            "afterScore": kept.handle.score(data, self.n_jobs),
            "formula": formula,
            "committedConstants": [
                {"nodeIndex": at, "value": node["value"]}
                for at, node in nodes
                if node["op"] == "const"
            ],
        }

    @classmethod
    def default_portfolio(cls, task: str | None = None) -> list[dict[str, Any]]:
        """The settings that wlearn's portfolio search tries. The class decides the task."""
        return list(describe_kind(cls._kind)["portfolio"])
