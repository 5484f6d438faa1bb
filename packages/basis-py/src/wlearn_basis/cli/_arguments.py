"""The command line."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from importlib.metadata import version
from typing import NoReturn

from ._terminal import printable

FORMATS = ("csv", "tsv", "parquet", "jsonl", "xlsx")


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {printable(message)} (see --help)\n")


def parse(argv: Sequence[str] | None) -> Namespace:
    parser = _Parser(
        prog="wlearn-basis",
        description="Fit a model to a table, with no tuning, and predict with it.",
        epilog="In place of a file's name, - is standard input or output.",
    )
    parser.add_argument("--version", action="version", version=version("wlearn-basis"))
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, purpose: str) -> ArgumentParser:
        return commands.add_parser(name, help=purpose, description=purpose)

    fit = command("fit", "fit a model to a table, and print its report")
    _add_training(fit)
    fit.add_argument("-o", "--output", metavar="MODEL", help="where to save the model")
    fit.add_argument(
        "--groups", metavar="COLUMN", help="hold out rows that are equal in it together"
    )
    _add_table(fit)

    predict = command("predict", "copy a table, with a column of predictions added")
    predict.add_argument("model", metavar="MODEL")
    _add_results(predict)
    _add_table(predict)

    report = command("report", "print what a model read, tried and noticed")
    report.add_argument("model", metavar="MODEL")
    form = report.add_mutually_exclusive_group()
    form.add_argument(
        "--html", nargs="?", const="-", metavar="FILE", help="write one page, with charts"
    )
    form.add_argument("--json", action="store_true", help="print the report as JSON")

    formula = command("formula", "search a table of numbers for a formula")
    _add_training(formula)
    formula.add_argument("-o", "--output", metavar="MODEL", help="where to save it as a model")
    formula.set_defaults(groups=None)
    _add_table(formula)
    return parser.parse_args(argv)


def _add_table(command: ArgumentParser) -> None:
    command.add_argument("file", metavar="FILE", help="a table with a header")
    add = command.add_argument_group("reading FILE").add_argument
    add("--format", choices=FORMATS, help="by default, what its name ends in, or else csv")
    add("--encoding", default="utf-8", type=_encoding, help="such as cp1252; by default utf-8")
    add("--sheet", metavar="NAME", help="of a workbook; by default the first")


def _add_training(command: ArgumentParser) -> None:
    add = command.add_argument
    add("-t", "--target", required=True, metavar="COLUMN", help="the column to predict")
    add("--task", choices=("regression", "classification"), help="by default, the target decides")
    add("--ignore", action="append", default=[], metavar="COLUMN", help="leave it out; repeatable")
    add("--weight", metavar="COLUMN", help="each row's weight")
    add(
        "--set",
        action="append",
        default=[],
        type=_setting,
        metavar="NAME=VALUE",
        help="any parameter, such as effort=fast, with a value in JSON or as text; repeatable",
    )


def _add_results(command: ArgumentParser) -> None:
    add = command.add_argument
    add("-o", "--output", default="-", metavar="FILE", help="by default, standard output")
    add("--output-format", choices=FORMATS, help="by default, what its name ends in, or else csv")
    add("--name", default="prediction", help="of the new column, and the start of other new ones")
    add(
        "--interval",
        nargs="?",
        const=0.9,
        type=float,
        metavar="COVERAGE",
        help="add bounds that hold this share of targets, by default 0.9",
    )
    add("--probabilities", action="store_true", help="add each class's probability")
    add(
        "--reasons",
        nargs="?",
        const=3,
        type=_count,
        metavar="COUNT",
        help="add the columns that moved each prediction most, by default 3",
    )


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"expected NAME=VALUE; got {text!r}")
    return name.strip().replace("-", "_"), value


def _encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise ArgumentTypeError(f"{name!r} is unknown") from None
    return name


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"expected a whole number from 1 on; got {text!r}")
    return int(text)
