"""Some rows of a file, held by column."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

from ..errors import ValidationError

_LISTED_NAMES = 12
# The engine's messages count the rows that it was given from 0.
_ROW = re.compile(r"(?<= at )row (\d+)\b")


@dataclass(frozen=True)
class Rows:
    names: list[str]  # "" for a column whose header is empty
    columns: list[Any]  # lists of cells, or Arrow's arrays
    numbers: Sequence[int]  # each row's, as a spreadsheet counts
    wanted: Sequence[str] = ()

    def named(self) -> dict[str, Any]:
        """The columns that have names. One that is spelt otherwise than wanted gets that name."""
        lacking = {folded(each): each for each in self.wanted if each not in self.names}
        spellings = Counter(map(folded, self.names))
        return {
            lacking.get(folded(name), name) if spellings[folded(name)] == 1 else name: cells
            for name, cells in zip(self.names, self.columns, strict=True)
            if name
        }

    def without(self, positions: Collection[int]) -> "Rows":
        kept = sorted(set(range(len(self.numbers))).difference(positions))

        def take(cells: Any) -> Any:
            return cells.take(kept) if hasattr(cells, "take") else [cells[at] for at in kept]

        return replace(self, columns=list(map(take, self.columns)), numbers=take(self.numbers))

    def require_wanted(self, file: str) -> None:
        present = list(self.named())
        for name in self.wanted:
            if name not in present:
                raise ValidationError(f"{file} has no column {name!r}; {_hint(name, present)}")

    @contextmanager
    def placing_errors(self) -> Iterator[None]:
        """Has the engine's messages count rows as a reader of the file would."""
        try:
            yield
        except ValidationError as error:
            message = _ROW.sub(lambda row: f"row {self.numbers[int(row[1])]}", str(error))
            raise ValidationError(message) from None


def folded(name: str) -> str:
    return name.strip().casefold()


def as_list(cells: Any) -> list[Any]:
    if isinstance(cells, list):
        return cells
    return list(cells.to_pylist() if hasattr(cells, "to_pylist") else cells.tolist())


def is_empty(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def _hint(name: str, present: list[str]) -> str:
    if len(present) == 1 and name in present[0].split():
        return "separate its columns with commas, semicolons, tabs or vertical bars"
    by_folded = {folded(each): each for each in present}
    if close := get_close_matches(folded(name), by_folded, n=1, cutoff=0.8):
        return f"did you mean {by_folded[close[0]]!r}?"
    more = len(present) - _LISTED_NAMES
    listed = ", ".join(repr(each[:40]) for each in present[:_LISTED_NAMES])
    return f"its header has {listed}" + (f" and {more} more" if more > 0 else "")
