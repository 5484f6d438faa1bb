"""wlearn's errors, each joined to the built-in class that other libraries look for."""

# mypy: allow-subclassing-any

from wlearn import errors
from wlearn.errors import BackendError, BundleError, CancelledError, ResourceLimitError

__all__ = [
    "BackendError",
    "BundleError",
    "CancelledError",
    "ConvergenceWarning",
    "DisposedError",
    "LeakWarning",
    "NotFittedError",
    "ResourceLimitError",
    "ValidationError",
]


class ValidationError(errors.ValidationError, ValueError):
    """A parameter, an input or a model file is not acceptable."""


class NotFittedError(errors.NotFittedError, AttributeError):
    """The model has no fit. As an AttributeError, it makes ``hasattr`` false."""


class DisposedError(errors.DisposedError, AttributeError):
    """The model was used after ``dispose()``."""


class ConvergenceWarning(UserWarning):
    """An iterative fit stopped before reaching ``tol``."""


class LeakWarning(UserWarning):
    """One column alone predicts y almost perfectly, so it may be y in another form."""
