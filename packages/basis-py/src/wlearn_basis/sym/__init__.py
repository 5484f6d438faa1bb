"""Symbolic models: a search for the formula that explains the data."""

from ._classifier import SymbolicClassifier
from ._regressor import SymbolicRegressor
from ._transformer import FormulaTransformer
from ._verifier import FormulaVerifier

__all__ = [
    "FormulaTransformer",
    "FormulaVerifier",
    "SymbolicClassifier",
    "SymbolicRegressor",
    "registerSymLoaders",
    "register_sym_loaders",
]


def register_sym_loaders() -> None:
    """Make ``wlearn.load`` open symbolic files with these classes, as importing them does.

    Call it if another package has since claimed the same type ids.
    """
    SymbolicClassifier._register()
    SymbolicRegressor._register()
    FormulaTransformer._register()


registerSymLoaders = register_sym_loaders

register_sym_loaders()
