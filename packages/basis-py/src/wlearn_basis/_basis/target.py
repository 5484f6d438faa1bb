"""What a column asks for as a target."""

from typing import Any

from numpy.typing import ArrayLike

from .._engine.calls import read_json
from .._engine.table import view
from .._inputs.tables import read_columns
from .._native import lib


def inspect_target(y: ArrayLike) -> dict[str, Any]:
    """How to fit a column as a file holds it, when nobody has said. The result is plain data.

    ``task`` is "regression" or "classification". ``gaps`` lists the rows that have no target, which
    ``fit`` refuses. If text names the classes, ``labels`` has each other row's label, without outer
    spaces, and as a number if all are numbers; otherwise it is None.
    """
    with view(read_columns(y, "y")) as column:
        found: dict[str, Any] = read_json(lib.basis_inspect_target, column)
    return found
