"""``wlearn-basis fit``."""

from argparse import Namespace

from .._basis.classifier import BasisClassifier
from .._basis.regressor import BasisRegressor
from ._report import report_lines
from ._training import print_result, train


def run(options: Namespace) -> None:
    model, title = train(options, {"regression": BasisRegressor, "classification": BasisClassifier})
    print_result(options, [title, *report_lines(model)])
