"""What is timed. Each contender takes (data, settings), prepares, and returns a Task.

Settings are the keyword arguments of a basis model, which each peer translates.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from problems import Data

Settings = dict[str, Any]


class Task(NamedTuple):
    run: Callable[[], Any]  # the timed work
    answers: Callable[[Any], Any]  # from its result, the numbers on which contenders must agree


def first_rows(data: Data, settings: Settings) -> Data:
    """Enough rows to train a model that is wanted only for timing its predictions."""
    count = 2 * settings["n_components"]
    return data._replace(X=data.X[:count], y=data.y[:count])
