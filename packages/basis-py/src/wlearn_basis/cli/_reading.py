"""Tables from files. A cell of a text file stays text, and the engine decides what it means."""

import csv
import io
import json
import sys
import zlib
from argparse import Namespace
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from gzip import BadGzipFile
from itertools import chain, islice
from typing import IO, Any, TypeAlias

from ..errors import ValidationError
from ._files import format_of, opened, shown
from ._rows import Rows, folded, is_empty

Row: TypeAlias = Sequence[Any]
# Each row after its number, as a spreadsheet counts.
Sheet: TypeAlias = Iterator[tuple[int, Row]]

# A title and its notes take a few lines. The page looks as far for a header.
_HEADER_ROWS = 50
_SEPARATORS = ",;\t|"
# Far more than any text in a table. A quotation mark that is never closed is refused here.
_CELL_CHARACTERS = 1 << 24


@contextmanager
def read(options: Namespace, wanted: Sequence[str], cells: int = 0) -> Iterator[Iterator[Rows]]:
    """The file's rows, in parts of about that many cells, or in one part.

    It must have the ``wanted`` columns. A table with no rows is one empty part.
    """
    kind, name = options.format or format_of(options.file), shown(options.file)
    with opened(options.file, seekable=kind not in ("csv", "tsv")) as file:
        if kind == "parquet":
            parts = _parquet(file, name, cells)
        else:
            parts = _below_header(_sheet(file, kind, options, wanted), name, wanted, cells)
        parts = (replace(part, wanted=wanted) for part in parts)
        first = next(parts)
        repeated = [each for each, count in Counter(first.names).items() if each and count > 1]
        if repeated:
            raise ValidationError(f"{name} has two columns named {repeated[0]!r}; rename one")
        first.require_wanted(name)
        yield chain([first], parts)


def _sheet(file: IO[bytes], kind: str, options: Namespace, wanted: Sequence[str]) -> Sheet:
    name = shown(options.file)
    try:
        if kind == "xlsx":
            yield from _workbook(file, name, options.sheet)
            return
        text = io.TextIOWrapper(file, options.encoding)
        if kind == "jsonl":
            yield from _json_lines(text, name)
        else:
            yield from _separated(_lines(text), name, wanted)
    except UnicodeError:
        raise ValidationError(
            f"{name} is not text in {options.encoding}; give its --encoding, such as cp1252 or "
            "utf-16, or its --format"
        ) from None
    except (BadGzipFile, EOFError, zlib.error) as error:
        raise ValidationError(f"{name} does not unpack: {error}") from None


def _lines(text: IO[str]) -> Iterator[str]:
    for line in text:
        if "\0" in line:
            raise UnicodeError
        yield line.removeprefix("\ufeff")


def _separated(lines: Iterator[str], name: str, wanted: Sequence[str]) -> Sheet:
    """The separator is the one that gives the best header.

    Sniffers go by the number of cells in each line instead. That splits a table of decimals such as
    1,5;2,5 at its commas, and takes a file with one short line for a single column.
    """
    csv.field_size_limit(_CELL_CHARACTERS)
    top = list(islice(lines, _HEADER_ROWS))

    def merit(separator: str) -> tuple[bool, int, int]:
        rows = list(csv.reader(top, delimiter=separator, skipinitialspace=True)) or [[]]
        names = _texts(rows[_header_position(rows, wanted)])
        return _has_any(names, wanted), sum(each[:1].isalpha() for each in names), len(names)

    separator, number = max(_SEPARATORS, key=merit), 0
    reader = csv.reader(chain(top, lines), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for number, row in enumerate(reader, 1):
            yield number, row
    except csv.Error:
        raise ValidationError(
            f"{name} has a quotation mark in row {number + 1} that is not closed at the end of "
            "its cell"
        ) from None


def _workbook(file: IO[bytes], name: str, sheet: str | None) -> Sheet:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(file)
        chosen = sheet or book.sheet_names[0]
        if chosen not in book.sheet_names:
            raise ValidationError(f"{name} has no sheet {chosen!r}; it has {book.sheet_names}")
        rows = book.get_sheet_by_name(chosen).to_python(skip_empty_area=False)
    except CalamineError as error:
        raise ValidationError(f"{name} does not read as a workbook: {error}") from None
    return enumerate((list(map(_workbook_cell, row)) for row in rows), 1)


def _workbook_cell(cell: Any) -> Any:
    """A workbook keeps every number as a float, and an empty cell reads as empty text."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return int(cell)
    return None if cell == "" else cell


def _json_lines(text: IO[str], name: str) -> Sheet:
    def records() -> Iterator[dict[str, Any]]:
        text.seek(0)
        for number, line in enumerate(_lines(text), 1):
            try:
                record = json.loads(line.strip() or "{}")
            except (ValueError, RecursionError):
                record = None
            if not isinstance(record, dict):
                raise ValidationError(f"{name}, line {number}: expected one JSON object")
            yield record

    # Any record may be the first to have a key.
    keys = list(dict.fromkeys(chain.from_iterable(records())))
    return enumerate(chain([keys], (list(map(record.get, keys)) for record in records())))


def _parquet(file: IO[bytes], name: str, cells: int) -> Iterator[Rows]:
    import pyarrow
    from pyarrow import parquet

    try:
        table, done = parquet.ParquetFile(file), 0
        names, in_parts = table.schema_arrow.names, cells and table.metadata.num_rows
        for part in table.iter_batches(_rows_in(cells, names)) if in_parts else [table.read()]:
            yield Rows(names, part.columns, range(done + 1, done + len(part) + 1))
            done += len(part)
    except (pyarrow.ArrowException, OSError) as error:
        raise ValidationError(f"{name} does not read as Parquet: {error}") from None


def _rows_in(cells: int, names: Sequence[str]) -> int:
    return 1 + cells // max(len(names), 1) if cells else sys.maxsize


def _below_header(sheet: Sheet, name: str, wanted: Sequence[str], cells: int) -> Iterator[Rows]:
    filled = (each for each in sheet if not all(map(is_empty, each[1])))
    top = list(islice(filled, _HEADER_ROWS))
    if not top:
        raise ValidationError(f"{name} is empty")
    start = _header_position([row for _, row in top], wanted)
    header = top[start][1]
    names = _texts(header)
    while not names[-1]:
        names.pop()
    # Files that were joined end to end repeat their header.
    body = (each for each in chain(top[start:], filled) if each[1] != header)
    size = _rows_in(cells, names)
    yield _by_column(list(islice(body, size)), names, name)
    while part := list(islice(body, size)):
        yield _by_column(part, names, name)


def _by_column(part: list[tuple[int, Row]], names: list[str], name: str) -> Rows:
    for number, row in part:
        if len(row) > len(names) and not all(map(is_empty, row[len(names) :])):
            raise ValidationError(
                f"{name} has a cell beyond the header's {len(names)} columns in row {number}; name "
                "its column, or put quotation marks around a cell that holds the separator"
            )
    columns = [[row[at] if at < len(row) else None for _, row in part] for at in range(len(names))]
    return Rows(names, columns, [number for number, _ in part])


def _header_position(top: Iterable[Row], wanted: Sequence[str]) -> int:
    """The first row that names a wanted column and, unlike a title, spans most of the table."""
    rows = [list(filter(None, _texts(row))) for row in top]
    widest = max(map(len, rows))
    merits = [(_has_any(row, wanted), 2 * len(row) > widest) for row in rows]
    return merits.index(max(merits))


def _has_any(names: list[str], wanted: Sequence[str]) -> bool:
    return not set(map(folded, names)).isdisjoint(map(folded, wanted))


def _texts(row: Row) -> list[str]:
    return ["" if cell is None else str(cell).strip() for cell in row]
