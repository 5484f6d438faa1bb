"""Basis-function models of raw tables, for wlearn and scikit-learn.

Importing the package lets ``wlearn.load`` open its files, symbolic ones included.
"""

from importlib.metadata import version

from . import sym
from ._basis.classifier import BasisClassifier
from ._basis.explanation import Effect, Explanation, JointEffect
from ._basis.regressor import BasisRegressor
from ._basis.target import inspect_target
from ._basis.transformer import BasisTransformer
from .errors import ConvergenceWarning, LeakWarning

__all__ = [
    "BasisClassifier",
    "BasisRegressor",
    "BasisTransformer",
    "ConvergenceWarning",
    "Effect",
    "Explanation",
    "JointEffect",
    "LeakWarning",
    "__version__",
    "inspect_target",
    "sym",
]
__version__ = version("wlearn-basis")

BasisClassifier._register()
BasisRegressor._register()
BasisTransformer._register()
