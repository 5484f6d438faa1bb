"""The symbolic regressor."""

from collections.abc import Mapping, Sequence
from typing import Any

from numpy.typing import ArrayLike

from .._inputs.tables import TableLike
from .._model.prediction import IntervalPrediction, interval_prediction, read_probabilities
from ._base import check_index
from ._estimator import SymbolicEstimator
from ._params import given_keywords


class SymbolicRegressor(SymbolicEstimator):
    """Searches for a formula that predicts a number.

    None stands for the strategy's default. The strategy is checked at once and the rest by
    ``fit``, which refuses a parameter that the strategy would not use.

    Parameters
    ----------
    params : mapping, optional
        Parameters by name, in snake_case or camelCase. Keywords override them.
    strategy : {"tree", "family"}
        Search for an expression (the default), or for a bias plus weighted terms.
    backend : {"c", "polygrad"}
        What scores the candidates. "polygrad" serves families, and needs the extra of that name.
    engine : str
        The older name for a strategy together with a backend.
    population : int
        Candidates per generation.
    generations : int
        The most generations for each formula.
    frontier_size : int
        The most formulas kept for ``frontier``.
    operator_set : {"basic", "smooth", "full"}
        The operators that may appear. A family also takes a list of names or ids.
    validation_fraction : float
        The share of the rows that ranks candidates and fits no constants.
    complexity_penalty : float or "auto"
        The price of a unit of complexity, in units of the loss.
    early_stop_rounds : int
        Stop after this many generations without a gain; 0 is never.
    tol : float
        The least gain that counts: a share of a tree's objective, or an amount of a family's.
    loss : {"auto", "mse", "mae", "huber", "logloss"}
        What the search minimises. "auto" learns whether errors are absolute, relative or between.
        A family always uses "mse".
    max_nodes : int
        Tree: the most nodes in a formula.
    huber_delta : float
        Tree: where the Huber loss turns linear, in the units of y.
    final_selector : {"objective", "loss", "score"}
        Tree: how the formula is picked from the frontier.
    template : str
        Tree: a formula such as ``"vmax * conc / (km + conc)"``. Names that are not columns are
        fitted constants, ``k[run]`` is one for each level of a column, and a call such as
        ``f(a, b)`` is searched for.
    units : dict or list
        Tree: units such as ``"kg*m/s^2"``, by column name and with y's under any other key, or in
        the columns' order with y's last. Every formula is then consistent with them.
    terms : int
        Family: the number of terms.
    hierarchical : bool
        Family: whether a term may read earlier terms.
    ridge : float
        Family: the penalty on the coefficients.
    operators : list
        Operator names or ids, in place of ``operator_set``.
    elite_count : int
        Family: the best candidates, which pass unchanged to the next generation.
    islands : int
        Family: separately bred parts of the population.
    mutation_rate : float
        Family: the chance of a structural change.
    crossover_rate : float
        Family: the chance of mixing two parents.
    immigrant_rate : float
        Family: the share of each island that is redrawn in each generation.
    local_refine_interval : int
        Family: polish during the search, every so many generations.
    local_refine_count : int
        Family: how many of the best candidates are polished then.
    polish_passes : int
        Family: rounds of tuning the constants inside the terms.
    polish_batch_size : int
        Family: trials per round from a common start; 0 tries one at a time.
    polish_method : {"coordinate", "lm"}
        Family: coordinate search, or Levenberg-Marquardt.
    scale_aware : bool
        Family: search for constants relative to each column's mean and spread.
    loss_scale : {"absolute", "target-variance"}
        Family: the unit of ``complexity_penalty`` and ``tol``.
    batch_size : int
        Family: candidates scored at a time. It never changes the result.
    scorer_dtype : {"float64", "float32"}
        Family: the precision in which Polygrad scores.
    polygrad : mapping or Polygrad runtime
        Where Polygrad runs: options such as ``{"device": "CPU"}``, or a runtime to borrow, which
        ``polygrad_runtime`` also takes. It is in neither files nor ``get_params()``.
    seed : int
        The same seed and data give the same model.
    n_jobs : int
        Threads, which never change the result. -1 is all the cores, -2 all but one.
    **others
        The same parameters in camelCase, and wlearn's ``task``. ``fit`` refuses any other name.
    """

    class_id = "wlearn.sym.regressor"
    type_id = f"{class_id}@1"
    _type_ids = (type_id, f"{class_id}@2", f"{class_id}@3", f"{class_id}@4")
    _kind = "regressor"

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
        huber_delta: float | None = None,
        final_selector: str | None = None,
        template: str | None = None,
        units: dict[str, str] | Sequence[str] | None = None,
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
        polygrad: Any = None,
        seed: int | None = None,
        n_jobs: int | None = None,
        **others: Any,
    ) -> None:
        super().__init__(params, **given_keywords(locals()))

    def predict_interval(self, X: TableLike, coverage: ArrayLike = 0.9) -> IntervalPrediction:
        """Bounds that hold about the fraction ``coverage`` of new targets, for a tree.

        They come from the noise and the constants' uncertainty, and take the formula's shape as
        given. ``coverage`` is a number or an increasing list. The result is wlearn's
        ``Prediction``, and unpacks into ``lower, upper``.
        """
        fit = self._fitted()
        coverages = read_probabilities(coverage, "coverage")
        bounds = fit.handle.intervals(self._read_features(X, fit), coverages, self.n_jobs)
        return interval_prediction(bounds, coverages, 1)

    def constant_units(self, index: int = 0) -> dict[str, str]:
        """The unit of each of ``constants(index)``, in the symbols of the fit's ``units``."""
        fit = self._fitted()
        check_index(index, fit.handle.n_formulas)
        return fit.handle.constant_units(int(index), fit.given_params())
