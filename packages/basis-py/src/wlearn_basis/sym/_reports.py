"""What ``frontier`` and ``constants`` return."""

from collections.abc import Iterable
from typing import Any, NamedTuple


class Constant(NamedTuple):
    """The error is infinite if the rows do not determine it, and NaN if a file did not keep it."""

    value: float
    standard_error: float


class Frontier(list[dict[str, Any]]):
    """A list of formulas that prints as a table, with a star before those in use."""

    def __init__(self, entries: Iterable[dict[str, Any]] = (), table: str = "") -> None:
        super().__init__(entries)
        self._entries, self._table = list(self), table

    def __repr__(self) -> str:
        # A caller may since have sorted or cut the list.
        return self._table if self._table and self == self._entries else super().__repr__()
