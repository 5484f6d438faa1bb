"""What the regressor and the classifier share: scores that are linear in their features."""

from __future__ import annotations

import reprlib
import warnings
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal, overload

from numpy.typing import ArrayLike

from .._engine.calls import Floats
from .._engine.handle import FEATURES, GRADIENTS, PREDICTIONS, PROBABILITIES
from .._engine.monitor import Progress
from .._engine.table import Data, Table
from .._inputs.labels import labels_in
from .._inputs.tables import TableLike, read_classes, read_optional
from .._model.keywords import with_keywords
from .._wlrn.files import FilePath, write_atomically
from ..errors import ConvergenceWarning, LeakWarning, ValidationError
from .base import BasisModel
from .explanation import Effect, Explanation, JointEffect, Outcomes, cells_of, effect_of
from .fit import Fit
from .handle import Handle
from .params import describe_kind
from .summary import summary_html

if TYPE_CHECKING:
    from dataclasses import InitVar

    from typing_extensions import Self


@with_keywords
class BasisEstimator(BasisModel):
    alpha: float | str = "auto"
    tol: float = 1e-6
    max_iter: int = 300
    effort: str = "balanced"
    precision: str = "float64"
    monotonic: Mapping[Any, int] | None = None
    text: Sequence[str | int] | None = None
    time: str | int | Literal[False] = "auto"
    if TYPE_CHECKING:
        # wlearn passes this. The engine checks it, and the model does not keep it.
        task: InitVar[str | None] = None

    _convergence_warning: ClassVar[type[ConvergenceWarning]] = ConvergenceWarning

    def fit(
        self,
        X: TableLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
        progress: Progress = None,
    ) -> Self:
        """Fit the model. After an error or Ctrl-C, any earlier fit remains.

        Parameters
        ----------
        X : array-like, DataFrame, list of records or mapping of columns
            It may hold numbers, text, dates and gaps.
        y : array-like of shape (rows,)
            Targets or labels. A regressor also takes (rows, outputs).
        sample_weight : array-like of shape (rows,), optional
            Not normalised. A row of weight 0 acts as if it were deleted.
        groups : array-like of shape (rows,), optional
            Rows of one group are held out together, so the settings suit new groups.
        progress : bool or callable, optional
            True shows a bar, and needs tqdm. A callable gets the name of the stage and the
            fraction of it that is done; raising from it stops the fit.
        """
        started_with = self._fit_params()
        fit = self._train(X, y, sample_weight, progress, groups)
        if not fit.handle.converged:
            params = fit.handle.params
            warnings.warn(
                f"the {params['readout']} readout stopped after {fit.handle.iterations} iterations "
                f"(max_iter={params['max_iter']}) without reaching tol={params['tol']}; "
                "raise max_iter, alpha or tol",
                self._convergence_warning,
                stacklevel=2,
            )
        for note in fit.handle.report(self.n_jobs)["notes"]:
            if note["kind"] == "leak":
                message = f"column {note['column']!r} may be a leak. {note['message']}"
                warnings.warn(message, LeakWarning, stacklevel=2)
        return self._adopt(fit, started_with)

    def partial_fit(
        self,
        X: TableLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        classes: ArrayLike | Collection[Any] | None = None,
    ) -> Self:
        """Add a batch of rows. After an error or Ctrl-C, none of it was added.

        With any automatic setting, the model is a ``fit`` on the rows so far, or on a bounded
        sample of them. With every setting given, the first batch fixes the levels and the map,
        and the readout is exact; a later batch with many rows of new levels is refused. Either is
        solved when next used.
        A model that came from ``fit``, or was saved without its state, cannot be continued.

        Parameters
        ----------
        X, y, sample_weight
            As for ``fit``. After the first call, a batch may have any number of rows.
        classes : collection of labels, optional
            Every label that will ever appear. A classifier needs it on the first call.
        """
        if classes is not None and self._kind != "classifier":
            raise ValidationError("classes is for classifiers; a regressor takes none")
        listed = None if classes is None else read_classes(classes)
        with self._changing():
            fit = self._fit
            self._check_alive()
            if fit is None:
                params = self._engine_params()
                self._check_params(params)
                x, target = self._read_features(X, None), self._read_target(y, params)
                data = Data(x, target, read_optional(sample_weight, "sample_weight"))
                fit = Fit(Handle.start(self._kind, params, data, listed))
            else:
                _check_same_classes(fit, listed)
                data = self._read_data(X, y, sample_weight, fit)
            return self._adopt(fit.add(data, self.n_jobs))

    def save(self, path: FilePath | None = None, *, with_state: bool = True) -> bytes:
        """Return the model as a WLRN bundle, and write it to ``path`` if one is given.

        After ``partial_fit`` the bundle is a checkpoint, from which training can carry on.
        ``with_state=False`` gives the smaller file that ``fit`` would, which cannot.
        If the write fails, a file that was already at ``path`` stays as it was.
        """
        fit = self._fitted()
        data = (fit if with_state else fit.without_state(self.n_jobs)).to_bytes(self.n_jobs)
        if path is not None:
            write_atomically(path, data)
        return data

    def feature_map(self, X: TableLike) -> Floats:
        """The features that the readout sees, of shape (rows, width)."""
        return self._evaluate(FEATURES, X)

    def coefficients(self) -> Floats:
        """The readout, of shape (width + 1, outputs). The last row is the intercept."""
        return self._fitted().handle.coefficients(self.n_jobs)

    def input_gradient(self, X: TableLike) -> Floats:
        """The exact derivative of each score with respect to each input.

        The shape is (rows, features) for a regressor with one output, and otherwise
        (rows, outputs or classes, features).
        """
        return self._evaluate(GRADIENTS, X)

    def explain(self, X: TableLike, *, words: bool = False) -> Explanation:
        """Each column's contribution to the score of each row.

        With the base value they add up to ``decision_function``, or to a regressor's prediction
        before its link. They are Shapley values against a typical row, and need no training data.
        With ``words``, the contribution of each free text is also shared out among its words.
        """
        fit = self._fitted()
        x = self._read_features(X, fit)
        values, bases = fit.handle.explain(x, self.n_jobs)
        classes = fit.decode(fit.codes) if fit.handle.classes else None
        results = fit.handle.evaluate(
            PREDICTIONS if classes is None else PROBABILITIES, x, self.n_jobs
        )
        outcomes = Outcomes(
            results, classes, fit.handle.word_shares(x, self.n_jobs) if words else None
        )
        data, shown = cells_of(x)
        fit.handle.read_cells(x, data, self.n_jobs)
        return Explanation(values, bases, fit.handle.column_names, data, shown, outcomes)

    @overload
    def effect(self, column: str | int, X: TableLike | None = None) -> Effect: ...

    @overload
    def effect(
        self, column: tuple[str | int, str | int], X: TableLike | None = None
    ) -> JointEffect: ...

    def effect(self, column: object, X: TableLike | None = None) -> Effect | JointEffect:
        """How the mean score follows one column: a curve or a value per level, with a band.

        Parameters
        ----------
        column : str or int, or a pair of them
            Its name or position. A pair gives the two columns' joint effect, on a grid.
        X : table, optional
            Rows to average over, which also set the curve's range. The default model can do
            without, since it remembers how each column was spread. For a column of free text, the
            result has the strongest words of X.
        """
        fit = self._fitted()
        x = None if X is None else self._read_features(X, fit)
        reply = fit.handle.effect(column, x, self.n_jobs)
        return effect_of(reply, fit.handle.column_names, fit.handle.score_shape)

    def feature_importances(self, X: TableLike | None = None) -> Floats:
        """Each column's share of the mean absolute contribution, over the rows of X.

        The shares sum to 1, or are all 0 if no column contributes. Without X they are over the
        training rows, which the default model remembers.
        """
        fit = self._fitted()
        x = None if X is None else self._read_features(X, fit)
        return fit.handle.importances(x, self.n_jobs)

    @property
    def feature_importances_(self) -> Floats:
        """``feature_importances()`` over the training rows. Only the default model has them."""
        if not self._fitted().handle.settled(self.n_jobs).has_importances:
            raise AttributeError(
                "only the default model, as this version fits it, has feature_importances_; "
                "call feature_importances(X) on this one"
            )
        return self.feature_importances()

    def check(self, X: TableLike) -> dict[str, Any]:
        """How X differs from the training rows, as plain data: its ``rows``, and ``notes``.

        A note has a ``kind``, a ``column``, a ``count`` of rows and a ``message``. The kinds are
        "gaps", "new_levels", "out_of_range", "far_dates" and "shift". Ordinary rows get none.
        """
        fit = self._fitted()
        return fit.handle.check(self._read_features(X, fit), self.n_jobs)

    def report(self) -> dict[str, Any]:
        """What the fit read, tried and kept, as plain data. It is saved with the model.

        ``score`` is the error on held-out rows in ``metric``, and ``baseline`` that of a constant.
        ``columns`` says how each was read, ``members`` has each learner's weight and error, and
        ``notes`` has what deserves a look. Whatever the model does not know is None.
        """
        return self._fitted().handle.report(self.n_jobs)

    @property
    def fit_info(self) -> dict[str, int | bool]:
        """``iterations`` and ``converged`` for the readout; ridge has 1 and True."""
        handle = self._fitted().handle
        return {"iterations": handle.iterations, "converged": handle.converged}

    @property
    def capabilities(self) -> dict[str, bool]:
        """What wlearn may ask of this model."""
        return self._capabilities()

    @classmethod
    def default_portfolio(cls, task: str | None = None) -> list[dict[str, Any]]:
        """The settings that wlearn's portfolio search tries. The class decides the task."""
        portfolio: list[dict[str, Any]] = describe_kind(cls._kind)["portfolio"]
        return portfolio

    def _repr_html_(self) -> str | None:
        return None if self._fit is None else summary_html(repr(self), self.report())


def _check_same_classes(fit: Fit, listed: Table | None) -> None:
    # Without state, the engine has a better reason to give.
    if listed is not None and fit.handle.has_state:
        first, given = fit.decode(fit.codes).tolist(), labels_in(listed)
        if set(given) != set(first):
            raise ValidationError(
                f"classes must stay {reprlib.repr(first)}, as on the first batch; "
                f"got {reprlib.repr(given)}"
            )
