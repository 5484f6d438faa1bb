"""The models under scikit-learn's contract, where it differs from wlearn's.

These subclasses check their parameters in ``fit``, take ``random_state`` for ``seed``, keep their
fit through ``set_params``, and raise and warn with scikit-learn's classes. They save the same
files as the plain classes.
"""

from ._basis.strict import BasisClassifier, BasisRegressor, BasisTransformer
from ._model.strict import ConvergenceWarning, NotFittedError
from .sym._strict import FormulaTransformer, SymbolicClassifier, SymbolicRegressor

__all__ = [
    "BasisClassifier",
    "BasisRegressor",
    "BasisTransformer",
    "ConvergenceWarning",
    "FormulaTransformer",
    "NotFittedError",
    "SymbolicClassifier",
    "SymbolicRegressor",
]
