"""What the three symbolic models share: a search, and its formulas."""

from __future__ import annotations

import copy
import inspect
import numbers
import warnings
from typing import TYPE_CHECKING, Any, ClassVar, Literal, overload

from numpy.typing import ArrayLike

from .._engine.calls import Array, Floats
from .._engine.handle import SCORES
from .._engine.monitor import Progress
from .._engine.table import Data, Matrix
from .._engine.values import camel_case
from .._inputs.tables import TableLike, read_columns, read_optional
from ..errors import ConvergenceWarning, ValidationError
from ._display import formulas_latex
from ._fit import Fit
from ._handle import Handle
from ._params import Params, check_storable, describe_kind, select
from ._polygrad.formula import class_positions, evaluate
from ._polygrad.scorer import fit_family
from ._reports import Constant, Frontier
from ._settings import SymbolicSettings
from ._verifier import FormulaVerifier

if TYPE_CHECKING:
    from typing_extensions import Self

_FORMATS = ("json", "text", "sympy", "latex")
_TWICE_SPELT = (
    "constant_units",
    "decision_function",
    "default_search_space",
    "fit_transform",
    "get_params",
    "predict_interval",
    "predict_polygrad",
    "predict_proba",
    "refine_polygrad",
    "set_params",
)


class SymbolicModel(SymbolicSettings):
    _fit_class = Fit
    _convergence_warning: ClassVar[type[ConvergenceWarning]] = ConvergenceWarning

    @classmethod
    def default_search_space(cls, task: str | None = None) -> dict[str, dict[str, Any]]:
        """The space that wlearn's AutoML samples, in camelCase. The class decides the task."""
        space = describe_kind(cls._kind)["search_space"]
        return {camel_case(name): dimension for name, dimension in space.items()}

    def fit(
        self,
        X: TableLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        progress: Progress = None,
    ) -> Self:
        """Search for the formulas. After an error or Ctrl-C, any earlier fit remains.

        Parameters
        ----------
        X : array-like, DataFrame, list of records or mapping of columns
            Complete numbers, but for the columns that a template leaves out or takes levels from.
            Column names appear in the formulas.
        y : array-like of shape (rows,)
        sample_weight : array-like of shape (rows,), optional
            A row of weight 0 acts as if it were deleted.
        progress : bool or callable, optional
            True shows a bar, and needs tqdm. A callable gets the name of the stage and the
            fraction of it that is done; raising from it stops the fit.
        """
        started_with = self._fit_params()
        fit = self._train(X, y, sample_weight, progress)
        if not fit.handle.converged:
            warnings.warn(fit.handle.warning, self._convergence_warning, stacklevel=2)
        return self._adopt(fit, started_with)

    def predict(self, X: TableLike) -> Array:
        """A value or a label per row. For a transformer, the result of ``transform``."""
        return self._predict(X)

    def predict_polygrad(self, X: TableLike, polygrad: Any = None) -> Array:
        """``predict``, computed on Polygrad in float64 and without a family's last rounding.

        ``polygrad`` is a runtime or its options; the default is the model's own.
        """
        fit = self._fitted()
        values = evaluate(fit.handle, self._read_features(X, fit), self._runtime(polygrad))
        if not fit.handle.classes:
            return values if self._kind == "transformer" else values[:, 0]
        return fit.decode(fit.codes[class_positions(values, fit.handle.strategy)])

    def decision_function(self, X: TableLike) -> Floats:
        """The formulas' values, of shape (rows, ``n_outputs``).

        Two classes have one formula, which is positive for ``classes_[1]``. They, and a family
        regressor, give the shape (rows,).
        """
        fit = self._fitted()
        values = fit.handle.evaluate(SCORES, self._read_features(X, fit), self.n_jobs)
        flat = self._kind == "classifier" or fit.handle.strategy == "family"
        return values[:, 0] if flat and values.shape[1] == 1 else values

    @overload
    def formula(self, format: Literal["json"] = ..., index: int = ...) -> dict[str, Any]: ...
    @overload
    def formula(self, format: Literal["text", "latex"], index: int = ...) -> str: ...
    @overload
    def formula(self, format: str, index: int = ...) -> Any: ...
    def formula(self, format: str = "json", index: int = 0) -> Any:
        """One formula, in terms of the column names if the model has any.

        Parameters
        ----------
        format : {"json", "text", "sympy", "latex"}
            A dict of nodes or terms, a line of text, a SymPy expression, or LaTeX. The last two
            need SymPy.
        index : int
            The output: a class, or a transformer's column. In a tree model, ``n_outputs + i`` is
            entry i of ``frontier()``.
        """
        fit = self._fitted()
        handle, names = fit.handle, fit.handle.feature_names
        if not isinstance(format, str) or format not in _FORMATS:
            allowed = ", ".join(map(repr, _FORMATS))
            raise ValidationError(f"format must be one of {allowed}; got {format!r}")
        check_index(index, handle.n_formulas)
        if format == "json":
            return fit.labelled(handle.formula_json(index))
        if format == "text":
            return handle.formula_text(index)
        from ._sympy import to_latex, to_sympy

        convert = to_sympy if format == "sympy" else to_latex
        return convert(handle.formula_json(index), names)

    def frontier(self) -> list[dict[str, Any]]:
        """The best formulas found, each with its ``text``, losses and ``complexity``.

        The list prints as a table.
        """
        fit = self._fitted()
        entries = map(fit.labelled, fit.handle.frontier())
        return Frontier(entries, fit.handle.frontier_table())

    def select(self, index: int) -> Self:
        """A new model that uses, and saves, that entry of ``frontier()``. This one stays as it is.

        With more than two classes, the entry replaces the formula of its own class. A transformer
        gets it as its only column.
        """
        fit = self._fitted()
        check_index(index, max(fit.handle.n_frontier, 1))
        return copy.copy(self)._adopt(fit.with_handle(fit.handle.select(int(index))))

    def constants(self, index: int = 0) -> dict[str, Constant]:
        """The fitted constants by name, each as ``(value, standard_error)``.

        A template's have its names, and any others are ``c0``, ``c1``, and so on. The errors take
        the formula's shape as given. ``index`` is as for ``formula``.
        """
        handle = self._fitted().handle
        check_index(index, handle.n_formulas)
        return handle.constants(int(index))

    def __repr__(self) -> str:
        fit = getattr(self, "_fit", None)
        return super().__repr__() + ("" if fit is None else fit.summary())

    def verify(self, checks: Any = None, *, index: int = 0, **options: Any) -> dict[str, Any]:
        """Prove or refute claims about one formula: see ``FormulaVerifier.verify``.

        A check's ``feature`` and the keys of ``bounds`` may be column names.
        """
        fit = self._fitted()
        known: Params = {
            "n_features": fit.handle.n_features,
            "feature_names": fit.handle.feature_names,
        }
        return FormulaVerifier.verify(self.formula("json", index), checks, **known | options)

    @property
    def fit_info(self) -> dict[str, bool]:
        """``converged`` is false if a template's constants did not settle on one minimum."""
        return {"converged": self._fitted().handle.converged}

    @property
    def n_features(self) -> int:
        """The number of input columns."""
        return self.n_features_in_

    @property
    def n_outputs(self) -> int:
        """The number of formulas that the model evaluates."""
        return self._fitted().handle.n_outputs

    @property
    def n_classes(self) -> int:
        """The number of classes, which is 0 outside classification."""
        return len(self._fitted().codes)

    @property
    def classes(self) -> Array:
        """The numbers that stand for the labels in wlearn and in files, in column order."""
        return self._fitted().codes.copy()

    @property
    def capabilities(self) -> dict[str, Any]:
        """What wlearn may ask of this model."""
        selection = select(self._kind, self.get_params())
        has_intervals = self._kind == "regressor" and selection["strategy"] == "tree"
        return {
            **self._capabilities(),
            **({"predictInterval": True} if has_intervals else {}),
            "transformer": self._kind == "transformer",
            "formulas": True,
            "strategies": ["tree"] if self._kind == "transformer" else ["tree", "family"],
            "backends": ["c", "polygrad"] if selection["strategy"] == "family" else ["c"],
            "activeStrategy": selection["strategy"],
            "activeBackend": selection["backend"],
            "polygradRefinement": self._kind != "transformer",
        }

    def _repr_latex_(self) -> str | None:
        return formulas_latex(self._fit)

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        # wlearn's symbolic models answer to JavaScript's spellings too.
        for name in _TWICE_SPELT:
            if hasattr(cls, name) and camel_case(name) not in vars(cls):
                setattr(cls, camel_case(name), inspect.getattr_static(cls, name))

    def _read_target(self, y: Any) -> Matrix:
        return read_columns(y, "y")

    def _train(self, X: Any, y: Any, sample_weight: Any, progress: Progress) -> Fit:
        self._check_alive()
        params = self._engine_params()
        self._check_params(params)
        check_storable(params)
        runtime = self._runtime()
        x, target = self._read_features(X, None), self._read_target(y)
        data = Data(x, target, read_optional(sample_weight, "sample_weight"))
        if select(self._kind, params)["backend"] == "polygrad":
            handle = fit_family(self._kind, params, data, self.n_jobs, progress, runtime)
        else:
            handle = Handle.fit(self._kind, params, data, self.n_jobs, progress)
        return Fit.of_search(handle, params)


def check_index(index: object, count: int) -> None:
    whole = isinstance(index, numbers.Integral) and not isinstance(index, bool)
    if not whole or index not in range(count):
        raise ValidationError(f"index must be an integer from 0 to {count - 1}; got {index!r}")
