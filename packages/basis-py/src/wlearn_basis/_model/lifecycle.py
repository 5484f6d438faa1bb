"""The life cycle that wlearn expects of a model: parameters, one fit at a time, files, disposal."""

from __future__ import annotations

import copy
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

import wlearn

from .._engine.handle import BaseHandle
from .._engine.values import camel_case
from .._wlrn.bundle import Bundle, Source, read_bundle
from .._wlrn.files import FilePath, write_atomically
from ..errors import CancelledError, DisposedError, NotFittedError, ValidationError
from .fit import BaseFit
from .keywords import as_keywords
from .lock import Lock
from .params import json_value

if TYPE_CHECKING:
    from typing_extensions import Self


FitT = TypeVar("FitT", bound=BaseFit[BaseHandle])


class Lifecycle(ABC, Generic[FitT]):
    """Keeps the constructor's keywords as attributes, and the fit in one immutable object.

    A method reads that object once and a refit replaces it whole, so readers need no lock.
    Pickling and copying need no code here either: the fit pickles itself.
    """

    class_id: ClassVar[str]
    type_id: ClassVar[str]
    _type_ids: ClassVar[tuple[str, ...]]
    _fit_class: ClassVar[type[Any]]
    _defaults: ClassVar[dict[str, Any]]
    _takes_others: ClassVar[bool] = True
    _not_fitted_error: ClassVar[type[NotFittedError]] = NotFittedError

    _fit: FitT | None = None
    _disposed = False

    @classmethod
    def create(cls, params: Mapping[str, Any] | None = None) -> Self:
        """Make a model from one mapping of parameters, as wlearn's ensembles and AutoML do."""
        return cls(**as_keywords(params))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters as they were given, as JSON values. ``deep`` is for scikit-learn."""
        return {name: copy.deepcopy(getattr(self, name)) for name in self._defaults}

    def set_params(self, params: Mapping[str, Any] | None = None, /, **changes: Any) -> Self:
        """Change parameters, given as a mapping or as keywords.

        A change to anything but ``n_jobs`` discards the fit. A refused call changes nothing.
        """
        self._check_alive()
        with self._changing():
            old = self.get_params()
            new = self._accepted({**old, **as_keywords(params), **changes})
            if any(new[name] != old[name] for name in new if name != "n_jobs"):
                self._fit = None
            vars(self).update(new)
        return self

    @property
    def is_fitted(self) -> bool:
        """Whether the model is ready to use."""
        return self._fit is not None

    def save(self, path: FilePath | None = None) -> bytes:
        """Return the model as a WLRN bundle, and write it to ``path`` if one is given.

        If the write fails, a file that was already at ``path`` stays as it was.
        """
        data = self._fitted().to_bytes()
        if path is not None:
            write_atomically(path, data)
        return data

    @classmethod
    def load(cls, source: Source) -> Self:
        """Open a model of this class from WLRN bytes or a path."""
        return cls._load_parts(*read_bundle(source))

    def dispose(self) -> None:
        """Release the fit for good. Calls that are already running finish with it first."""
        self._disposed = True
        self._fit = None

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self._defaults and name in vars(self):
            self.set_params({name: value})
        else:
            super().__setattr__(name, value)

    def __repr__(self) -> str:
        changed = (
            f"{name}={value!r}"
            for name, value in self.get_params().items()
            if value != self._defaults[name]
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_is_fitted__(self) -> bool:
        return self.is_fitted

    def __sklearn_clone__(self) -> Self:
        twin = copy.copy(self)
        twin._fit, twin._disposed = None, False
        return copy.deepcopy(twin)

    @classmethod
    @abstractmethod
    def _check_params(cls, params: Mapping[str, Any]) -> None:
        """Raise ValidationError unless the engine accepts these parameters."""

    @classmethod
    def _from_bundle(cls, bundle: Bundle) -> Self:
        """The fitted model in a bundle that has one of this class's type ids."""
        fit = cls._fit_class.from_bundle(bundle)
        return cls.create(fit.given_params())._adopt(fit)

    @classmethod
    def _register(cls) -> None:
        for type_id in cls._type_ids:
            wlearn.register(type_id, cls._load_parts)

    @classmethod
    def _load_parts(
        cls, manifest: dict[str, Any], toc: list[dict[str, Any]], blobs: memoryview
    ) -> Self:
        if manifest["typeId"] not in cls._type_ids:
            raise ValidationError(
                f"{cls.__name__} cannot load a {manifest['typeId']}; wlearn.load opens any model"
            )
        return cls._from_bundle(Bundle(manifest, toc, blobs))

    def _construct(self, keywords: Mapping[str, Any]) -> None:
        vars(self).update(self._accepted(keywords))

    def _accepted(self, params: Mapping[str, Any]) -> dict[str, Any]:
        """Those of these parameters that the model keeps, checked, as JSON values."""
        self._check_params(params)
        # The engine also answers to JavaScript's spellings, which would be lost here.
        for name in self._defaults:
            if camel_case(name) != name and camel_case(name) in params:
                raise ValidationError(f"unknown parameter {camel_case(name)!r}; use {name!r}")
        return {
            name: json_value(name, value)
            for name, value in params.items()
            if name in self._defaults
        }

    def _check_alive(self) -> None:
        if self._disposed:
            raise DisposedError(f"this {type(self).__name__} has been disposed")

    def _fitted(self) -> FitT:
        fit = self._fit
        if fit is None:
            self._check_alive()
            raise self._not_fitted_error(
                f"this {type(self).__name__} is not fitted; call fit first"
            )
        return fit

    def _changing(self) -> AbstractContextManager[object]:
        """Writers take turns, so that one who builds on the present fit overwrites no other."""
        # Made on first use, since scikit-learn allows a constructor to set only parameters.
        lock: Lock = vars(self).setdefault("_lock", Lock())
        return lock.held

    def _fit_params(self) -> dict[str, Any]:
        """The parameters on which a fit depends."""
        params = self.get_params(deep=False)
        return {
            name: json_value(name, value)
            for name, value in params.items()
            if camel_case(name) != "nJobs"
        }

    def _adopt(self, fit: FitT, started_with: dict[str, Any] | None = None) -> Self:
        """Take a fit, unless the parameters are no longer the `_fit_params` that it started with.

        Another thread or a progress callback can change them, since a fit holds no lock.
        """
        with self._changing():
            if started_with is not None and started_with != self._fit_params():
                raise CancelledError("the parameters were changed during the fit")
            self._fit = fit
        # Another thread may have disposed of the model while this one was fitting it.
        if self._disposed:
            self._fit = None
            self._check_alive()
        return self
