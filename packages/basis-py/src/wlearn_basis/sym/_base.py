"""What the three symbolic models share: parameters as given, a search, and its formulas."""

from __future__ import annotations

import copy
import inspect
import numbers
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Literal, overload

import numpy as np
from numpy.typing import ArrayLike

from .._bundle import Bundle
from .._engine import Array, Floats
from .._frames import column_names
from .._handle import PREDICTIONS, SCORES
from .._inputs import read_columns, read_features, read_weights
from .._labels import Table
from .._lifecycle import Model, as_keywords
from .._monitor import Progress
from .._names import Names
from .._params import camel_case
from ..errors import ValidationError
from ._fit import Fit
from ._handle import Handle
from ._params import Params, check_params, describe_kind, lookup, merged, select, without
from ._polygrad.formula import class_positions, evaluate
from ._polygrad.scorer import fit_family
from ._runtime_params import RUNTIME_PARAMS, checked_choice, chosen_runtime, is_runtime
from ._verifier import FormulaVerifier

if TYPE_CHECKING:
    from typing_extensions import Self

_FORMATS = ("json", "text", "sympy", "latex")
_TWICE_SPELT = (
    "decision_function",
    "default_search_space",
    "fit_transform",
    "get_params",
    "predict_polygrad",
    "predict_proba",
    "refine_polygrad",
    "set_params",
)


class SymbolicModel(Model[Fit]):
    """Keeps only the parameters that were given, since most defaults depend on the strategy."""

    _kind: ClassVar[str]

    _given: Params
    n_jobs: int | None

    def __init__(self, params: Mapping[str, Any] | None = None, /, **keywords: Any) -> None:
        self._keep(self._accepted(merged(merged({}, as_keywords(params)), keywords)))

    @classmethod
    def create(cls, params: Mapping[str, Any] | None = None) -> Self:
        """Make a model from one mapping of parameters, as wlearn's ensembles and AutoML do."""
        return cls(params)

    @classmethod
    def default_search_space(cls, task: str | None = None) -> dict[str, dict[str, Any]]:
        """The space that wlearn's AutoML samples, in camelCase. The class decides the task."""
        space = describe_kind(cls._kind)["search_space"]
        return {camel_case(name): dimension for name, dimension in space.items()}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters that were given, in the caller's spelling, with strategy and backend.

        Polygrad's runtime and options are left out, since wlearn writes these into its files.
        """
        given = without(self._given, *RUNTIME_PARAMS)
        return merged({}, given) | select(self._kind, given)

    def set_params(self, params: Mapping[str, Any] | None = None, /, **changes: Any) -> Self:
        """Change the parameters of the next fit. None restores a default.

        The present fit stays unless the strategy or the backend changes. A refused call changes
        nothing.
        """
        self._check_alive()
        with self._changing():
            given = self._accepted(merged(merged(self._given, as_keywords(params)), changes))
            if select(self._kind, given) != select(self._kind, self._given):
                self._fit = None
            self._keep(given)
        return self

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        progress: Progress = None,
    ) -> Self:
        """Search for the formulas. After an error or Ctrl-C, any earlier fit remains.

        Parameters
        ----------
        X : array-like or DataFrame of shape (rows, features)
            A DataFrame's column names appear in the formulas.
        y : array-like of shape (rows,)
        sample_weight : array-like of shape (rows,), optional
            A row of weight 0 acts as if it were deleted.
        progress : bool or callable, optional
            True shows a bar, and needs tqdm. A callable gets the name of the stage and the
            fraction of it that is done; raising from it stops the fit.
        """
        return self._adopt(self._train(X, y, sample_weight, progress))

    def predict(self, X: ArrayLike) -> Array:
        """A value or a label per row. For a transformer, the result of ``transform``."""
        fit = self._fitted()
        values = fit.handle.evaluate(PREDICTIONS, self._read_features(X, fit), self.n_jobs)
        return fit.decode(values) if fit.handle.classes else values

    def predict_polygrad(self, X: ArrayLike, polygrad: Any = None) -> Array:
        """``predict``, computed on Polygrad in float64 and without a family's last rounding.

        ``polygrad`` is a runtime or its options; the default is the model's own.
        """
        fit = self._fitted()
        values = evaluate(fit.handle, self._read_features(X, fit), self._runtime(polygrad))
        if not fit.handle.classes:
            return values if self._kind == "transformer" else values[:, 0]
        return fit.decode(fit.codes[class_positions(values, fit.handle.strategy)])

    def decision_function(self, X: ArrayLike) -> Floats:
        """The formulas' values: (rows, ``n_outputs``), or (rows,) for a family with one formula.

        Two classes have one formula, which is positive for ``classes_[1]``.
        """
        fit = self._fitted()
        values = fit.handle.evaluate(SCORES, self._read_features(X, fit), self.n_jobs)
        return values[:, 0] if (fit.handle.strategy, values.shape[1]) == ("family", 1) else values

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
        handle, names = fit.handle, fit.names.features
        if not isinstance(format, str) or format not in _FORMATS:
            allowed = ", ".join(map(repr, _FORMATS))
            raise ValidationError(f"format must be one of {allowed}; got {format!r}")
        check_index(index, handle.n_formulas)
        if format == "json":
            return fit.labelled(handle.formula_json(index, names))
        if format == "text":
            return handle.formula_text(index, names)
        from ._sympy import to_latex, to_sympy

        convert = to_sympy if format == "sympy" else to_latex
        return convert(handle.formula_json(index, None), names)

    def frontier(self) -> list[dict[str, Any]]:
        """The best formulas found, each with its ``text``, losses and ``complexity``."""
        fit = self._fitted()
        return list(map(fit.labelled, fit.handle.frontier(fit.names.features)))

    def verify(self, checks: Any = None, *, index: int = 0, **options: Any) -> dict[str, Any]:
        """Prove or refute claims about one formula: see ``FormulaVerifier.verify``.

        A check's ``feature`` and the keys of ``bounds`` may be column names.
        """
        fit = self._fitted()
        known: Params = {"n_features": fit.handle.n_features, "feature_names": fit.names.features}
        return FormulaVerifier.verify(self.formula("json", index), checks, **known | options)

    @property
    def n_features(self) -> int:
        """The number of input columns."""
        return self._fitted().handle.n_features

    n_features_in_ = n_features

    @property
    def feature_names_in_(self) -> Array:
        """The names of the input columns. Only a model fitted on a DataFrame has them."""
        names = self._fitted().names.features
        if names is None:
            raise AttributeError(f"this {type(self).__name__} was fitted without column names")
        return np.array(names, object)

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
        classifier = self._kind == "classifier"
        return {
            **{kind: kind == self._kind for kind in ("classifier", "regressor", "transformer")},
            "predictProba": classifier,
            "decisionFunction": classifier,
            "sampleWeight": True,
            "csr": False,
            "earlyStopping": False,
            "featureImportances": False,
            "formulas": True,
            "strategies": ["tree"] if self._kind == "transformer" else ["tree", "family"],
            "backends": ["c", "polygrad"] if selection["strategy"] == "family" else ["c"],
            "activeStrategy": selection["strategy"],
            "activeBackend": selection["backend"],
            "polygradRefinement": self._kind != "transformer",
        }

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        # wlearn's symbolic models answer to JavaScript's spellings too.
        for name in _TWICE_SPELT:
            if hasattr(cls, name) and camel_case(name) not in vars(cls):
                setattr(cls, camel_case(name), inspect.getattr_static(cls, name))

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        # Copies borrow the same runtime.
        memo.update({id(each): each for each in self._stated().values() if is_runtime(each)})
        twin = memo[id(self)] = object.__new__(type(self))
        vars(twin).update(copy.deepcopy(vars(self), memo))
        return twin

    def __getstate__(self) -> dict[str, Any]:
        # A runtime belongs to its process.
        state = {name: None if is_runtime(each) else each for name, each in vars(self).items()}
        if "_given" in state:
            given = self._given.items()
            state["_given"] = {name: each for name, each in given if not is_runtime(each)}
        return state

    def __repr__(self) -> str:
        given = (f"{name}={value!r}" for name, value in self._given.items())
        return f"{type(self).__name__}({', '.join(given)})"

    @classmethod
    def _check_params(cls, params: Mapping[str, Any]) -> None:
        select(cls._kind, params)
        # The rest wait for fit, since files may carry any. This one is needed to predict too.
        check_params(cls._kind, {"n_jobs": lookup(params, "n_jobs")})

    @classmethod
    def _from_bundle(cls, bundle: Bundle) -> Self:
        fit = Fit.from_bundle(bundle)
        return cls.create(fit.given_params())._adopt(fit)

    def _accepted(self, params: Mapping[str, Any]) -> Params:
        self._check_params(params)
        return dict(params)

    def _keep(self, given: Params) -> None:
        self._given = given
        vars(self).update({name: lookup(given, name) for name in self._defaults})

    def _stated(self) -> Params:
        """Every parameter as the model holds it, those of the runtime included."""
        return self._given

    def _runtime(self, choice: Any = None) -> Any:
        return chosen_runtime(self._stated()) if choice is None else checked_choice(choice)

    def _engine_params(self) -> Params:
        return self.get_params()

    def _read_features(self, X: Any, fit: Fit | None) -> Array:
        return read_features(X, None if fit is None else fit.names.features)

    def _read_target(self, y: Any, params: Params) -> tuple[Array, Table | None, Params]:
        """The y to give the engine, the table of labels if it holds codes, and the parameters."""
        return read_columns(y, "y"), None, params

    def _train(self, X: Any, y: Any, sample_weight: Any, progress: Progress) -> Fit:
        """A new fit. The model is left as it was."""
        self._check_alive()
        params = self._engine_params()
        self._check_params(params)
        runtime = self._runtime()
        x = self._read_features(X, None)
        target, labels, coded = self._read_target(y, params)
        rows = x, target, read_weights(sample_weight)
        if select(self._kind, params)["backend"] == "polygrad":
            handle = fit_family(self._kind, coded, rows, self.n_jobs, progress, runtime)
        else:
            handle = Handle.fit(self._kind, coded, rows, self.n_jobs, progress)
        return Fit.of_search(handle, params, Names(column_names(X), labels))


def check_index(index: object, count: int) -> None:
    whole = isinstance(index, numbers.Integral) and not isinstance(index, bool)
    if not whole or index not in range(count):
        raise ValidationError(f"index must be an integer from 0 to {count - 1}; got {index!r}")
