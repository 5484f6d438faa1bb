"""Files as the command line names them, where "-" is standard input or output."""

import gzip
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, cast

import wlearn
from wlearn.errors import WlearnError

from .._basis.estimator import BasisEstimator
from .._wlrn.files import replacing
from ..errors import ValidationError
from ..sym._estimator import SymbolicEstimator
from ._arguments import FORMATS

_FORMAT_OF_SUFFIX = {
    **{f".{name}": name for name in FORMATS},
    ".tab": "tsv",
    ".pq": "parquet",
    ".ndjson": "jsonl",
    ".json": "jsonl",
}


def format_of(path: str) -> str:
    return _FORMAT_OF_SUFFIX.get(Path(path.lower().removesuffix(".gz")).suffix, "csv")


def shown(path: str) -> str:
    return "standard input" if path == "-" else path


@contextmanager
def opened(path: str, seekable: bool = False) -> Iterator[IO[bytes]]:
    with _opened(path) as file:
        if file.seekable() or not seekable:
            yield file
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(file, copy)
            copy.seek(0)
            yield copy


@contextmanager
def _opened(path: str) -> Iterator[IO[bytes]]:
    if path == "-":
        yield sys.stdin.buffer
    else:
        with gzip.open(path) if _is_gzip(path) else Path(path).open("rb") as file:
            yield cast(IO[bytes], file)


@contextmanager
def created(path: str) -> Iterator[IO[bytes]]:
    """The file appears only if the block ends without an error."""
    with ExitStack() as stack:
        file: Any = sys.stdout.buffer if path == "-" else stack.enter_context(replacing(path))
        if _is_gzip(path):
            file = stack.enter_context(gzip.GzipFile("", "wb", fileobj=file))
        yield file


def check_output(output: str | None, *inputs: str) -> None:
    """Done before any work, so that a slip costs neither a long fit nor the data."""
    if output in (None, "-"):
        return
    path = Path(output)
    if path.is_dir() or not path.parent.is_dir():
        raise ValidationError(f"cannot write {output}: give a file's name in a folder that exists")
    if path.is_file() and any(each != "-" and path.samefile(each) for each in inputs):
        raise ValidationError(f"the output would overwrite the input {output}; give another name")


def load_model(path: str) -> Any:
    with opened(path) as file:
        data = file.read()
    try:
        model = wlearn.load(data)
    except WlearnError as error:
        raise ValidationError(f"{shown(path)} does not open as a model: {error}") from None
    if not isinstance(model, BasisEstimator | SymbolicEstimator):
        raise ValidationError(
            f"{shown(path)} holds a {type(model).__name__}, and not a regressor or a classifier"
        )
    return model


def _is_gzip(path: str) -> bool:
    return path.lower().endswith(".gz")
