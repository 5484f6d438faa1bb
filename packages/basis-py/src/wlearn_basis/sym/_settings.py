"""A symbolic model's parameters, among which may be a Polygrad runtime that copies must share."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from .._model.keywords import as_keywords, keyword_defaults
from .._model.model import Model
from ._fit import Fit
from ._params import Params, check_params, lookup, merged, select, without
from ._runtime_params import RUNTIME_PARAMS, checked_choice, chosen_runtime, is_runtime

if TYPE_CHECKING:
    from typing_extensions import Self


class SymbolicSettings(Model[Fit]):
    """Keeps only the parameters that were given, since most defaults depend on the strategy."""

    _given: Params

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        # A user's subclass has the same parameters, whatever its own constructor takes.
        if "_type_ids" in vars(cls):
            cls._defaults = keyword_defaults(cls)

    def __init__(self, params: Mapping[str, Any] | None = None, /, **keywords: Any) -> None:
        self._keep(self._accepted(merged(merged({}, as_keywords(params)), keywords)))

    @classmethod
    def create(cls, params: Mapping[str, Any] | None = None) -> Self:
        """Make a model from one mapping of parameters, as wlearn's ensembles and AutoML do."""
        return cls(params)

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
