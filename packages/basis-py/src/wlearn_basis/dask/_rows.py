"""Picking and joining the rows of blocks and typed columns, to make one sample of many parts."""

from collections.abc import Sequence

import numpy as np

from .._engine.calls import Array
from .._engine.table import CATEGORIES, NUMBERS, TIMES, Column, Matrix, Table
from .._inputs.cells import Source
from .._inputs.columns import read_vector
from ..errors import ValidationError


def take(matrix: Matrix, rows: Array) -> Matrix:
    """A copy of the rows at these positions, with only the texts that they use."""
    if not isinstance(matrix, Table):
        return matrix[rows]
    return Table(len(rows), [_take_cells(column, rows) for column in matrix.columns], matrix.names)


def join(parts: Sequence[Matrix], name: str) -> Matrix:
    blocks = [part for part in parts if not isinstance(part, Table)]
    tables = list(map(_as_table, parts))
    headers = list(dict.fromkeys(tuple(part.names or range(part.shape[1])) for part in tables))
    if len(headers) > 1:
        raise ValidationError(
            f"the partitions of {name} differ in their columns: "
            f"{list(headers[0])} and {list(headers[1])}"
        )
    if len(blocks) == len(parts):
        return np.concatenate(blocks)
    keys: Sequence[str | int] = tables[0].names or range(tables[0].shape[1])
    lengths = list(map(len, parts))
    columns = [
        _join_cells([table.columns[at] for table in tables], lengths, Source(name, key))
        for at, key in enumerate(keys)
    ]
    return Table(sum(lengths), columns, tables[0].names)


def bytes_of(matrix: Matrix) -> int:
    return sum(
        sum(array.nbytes for array in (numbers, codes) if array is not None) + sum(map(len, texts))
        for _, numbers, codes, texts in _as_table(matrix).columns
    )


def _as_table(matrix: Matrix) -> Table:
    if isinstance(matrix, Table):
        return matrix
    return Table(len(matrix), [read_vector(vector, Source("X")) for vector in matrix.T])


def _take_cells(column: Column, rows: Array) -> Column:
    numbers = None if column.numbers is None else column.numbers[rows]
    if column.codes is None:
        return Column(column.type, numbers)
    codes = column.codes[rows]
    used, codes[codes >= 0] = np.unique(codes[codes >= 0], return_inverse=True)
    return Column(column.type, numbers, codes, [column.texts[code] for code in used])


def _join_cells(parts: Sequence[Column], lengths: Sequence[int], source: Source) -> Column:
    # A part without numbers cannot say what the column's numbers are.
    numeric = [part for part in parts if not (part.numbers is None or np.isnan(part.numbers).all())]
    types = {part.type for part in numeric} or {part.type for part in parts}
    if TIMES in types and len(types) > 1:
        raise ValidationError(
            f"the partitions of {source.name} mix dates and numbers in column {source.column!r}"
        )
    texts: dict[str, int] = {}
    numbers, codes = [], []
    for part, length in zip(parts, lengths, strict=True):
        numbers.append(np.full(length, np.nan) if part.numbers is None else part.numbers)
        # The last entry serves the code -1.
        new = np.array([*(texts.setdefault(text, len(texts)) for text in part.texts), -1], np.int32)
        codes.append(new[np.full(length, -1) if part.codes is None else part.codes])
    return Column(
        types.pop() if len(types) == 1 else CATEGORIES if CATEGORIES in types else NUMBERS,
        np.concatenate(numbers) if numeric else None,
        np.concatenate(codes) if texts else None,
        list(texts),
    )
