"""The symbolic models under scikit-learn's contract. ``wlearn_basis.sklearn`` exports them."""

# mypy: allow-subclassing-any

from __future__ import annotations

import copy
import inspect
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
from sklearn.base import (
    ClassifierMixin,
    RegressorMixin,
)
from sklearn.utils import assert_all_finite

from .._engine.table import Matrix
from .._engine.values import camel_case
from .._model.keywords import as_keywords, keyword_defaults
from .._model.strict import StrictModel, StrictTransformer
from .._wlrn.bundle import Bundle
from ..errors import ValidationError
from . import _classifier, _regressor, _transformer
from ._base import SymbolicModel
from ._fit import Fit
from ._params import Params, lookup, merged, select, without
from ._runtime_params import RUNTIME_PARAMS, is_runtime

if TYPE_CHECKING:
    from typing_extensions import Self


def _constructor(plain: type) -> Callable[..., None]:
    """One that only stores the plain class's keywords, with ``random_state`` for ``seed``.

    ``classes`` is left out, since scikit-learn relies on sorted labels.
    """
    names = [name for name in keyword_defaults(plain) if name not in ("seed", "classes")]
    defaults = {**dict.fromkeys(names), "random_state": 42}
    signature = inspect.Signature(
        [
            inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD),
            *(
                inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
                for name, default in defaults.items()
            ),
        ]
    )

    def __init__(self: object, **params: Any) -> None:
        signature.bind(self, **params)
        vars(self).update(defaults | params)

    vars(__init__)["__signature__"] = signature
    return __init__


@property  # type: ignore[misc]
def _absent(self: object) -> NoReturn:
    # scikit-learn judges what an estimator is by the methods that it has.
    raise AttributeError(f"scikit-learn's contract gives a {type(self).__name__} no such method")


class _StrictSymbolic(StrictModel, SymbolicModel):
    @classmethod
    def create(cls, params: Mapping[str, Any] | None = None) -> Self:
        """Make a model from parameters under wlearn's names, with ``seed`` and ``task``."""
        given = as_keywords(params)
        cls._check_params(given)
        spelt = {camel_case(name): name for name in keyword_defaults(cls)}
        spelt["seed"] = "random_state"
        spelt |= dict.fromkeys(("polygrad_runtime", "polygradRuntime"), "polygrad")
        given.pop("task", None)
        return cls(**{spelt.get(name, name): value for name, value in given.items()})

    @classmethod
    def _from_bundle(cls, bundle: Bundle) -> Self:
        fit = Fit.from_bundle(bundle)
        # A file may carry parameters for which these classes have no keyword.
        given = {name: lookup(fit.given_params(), name) for name in keyword_defaults(cls)}
        given["random_state"] = lookup(fit.given_params(), "seed")
        return cls(**merged({}, given))._adopt(fit)

    def __sklearn_clone__(self) -> Self:
        # scikit-learn would copy a runtime, which can only be shared.
        choice = self._stated()["polygrad"]
        shared = {"polygrad": choice} if is_runtime(choice) else {}
        bare = copy.copy(self).set_params(**dict.fromkeys(shared))
        twin: Self = StrictModel.__sklearn_clone__(bare).set_params(**shared)
        return twin

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        return {name: None if is_runtime(each) else each for name, each in state.items()}

    def _stated(self) -> Params:
        return self.get_params(deep=False)

    def _engine_params(self) -> Params:
        given = merged({}, without(self._seeded_params(), *RUNTIME_PARAMS))
        return given | select(self._kind, given)

    def _read_features(self, X: Any, fit: Any) -> Matrix:
        x = super()._read_features(X, fit)
        # Its contract refuses a gap anywhere in an array, unless the fit takes gaps too.
        if fit is not None and type(X) is np.ndarray and X.dtype.kind == "f":
            try:
                assert_all_finite(X, input_name="X")
            except ValueError as error:
                raise ValidationError(f"{error} A frame may have gaps in unused columns.") from None
        return x

    def _read_target(self, y: Any) -> Matrix:
        return super()._read_target(self._one_column(y))


class SymbolicRegressor(RegressorMixin, _StrictSymbolic, _regressor.SymbolicRegressor):
    """``wlearn_basis.sym.SymbolicRegressor``, with ``random_state`` in place of ``seed``."""

    __init__ = _constructor(_regressor.SymbolicRegressor)
    decision_function = _absent


class SymbolicClassifier(ClassifierMixin, _StrictSymbolic, _classifier.SymbolicClassifier):
    """``wlearn_basis.sym.SymbolicClassifier``, with ``random_state`` in place of ``seed``."""

    __init__ = _constructor(_classifier.SymbolicClassifier)


class FormulaTransformer(StrictTransformer, _StrictSymbolic, _transformer.FormulaTransformer):
    """``wlearn_basis.sym.FormulaTransformer``, with ``random_state`` in place of ``seed``.

    It also has ``get_feature_names_out`` and ``set_output``.
    """

    __init__ = _constructor(_transformer.FormulaTransformer)
    predict = decision_function = _absent

    @property
    def _n_features_out(self) -> int:
        return self.n_outputs
