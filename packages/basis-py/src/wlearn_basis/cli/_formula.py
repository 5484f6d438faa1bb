"""``wlearn-basis formula``."""

from argparse import Namespace

from ..sym import SymbolicClassifier, SymbolicRegressor
from ._report import report_lines
from ._training import print_result, train


def run(options: Namespace) -> None:
    classes = {"regression": SymbolicRegressor, "classification": SymbolicClassifier}
    model, title = train(options, classes)
    print_result(options, [title, *report_lines(model, options.target)])
