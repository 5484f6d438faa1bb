"""Tables into files, a part at a time. Text never becomes a spreadsheet's formula."""

import csv
import datetime
import io
import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import IO, Any

from ..errors import ValidationError
from ._rows import Rows, as_list

# A sign before a number, an amount or nothing at all cannot start a formula that does anything.
# examples/table/src/csv.js has the same rule.
_FORMULA = re.compile(r"\s*(?:[=@]|[+-](?![\d\s.,'%$€£¥:]*(?:[eE][+-]?\d+)?\Z))")
_TIMES = (datetime.date, datetime.time)
_EXCEL_DIGITS = 15


def write(parts: Iterator[Rows], kind: str, file: IO[bytes]) -> None:
    first = next(parts)
    _WRITERS[kind](first.names, chain([first], parts), file)


def _rows_of(part: Rows) -> Iterator[Sequence[Any]]:
    return zip(*map(as_list, part.columns), strict=True)


def _is_gap(cell: object) -> bool:
    return cell is None or (isinstance(cell, float) and math.isnan(cell))


def _text(cell: Any) -> str:
    if _is_gap(cell):
        return ""
    if isinstance(cell, dict | list):
        return json.dumps(cell, ensure_ascii=False, default=_text)
    return cell.isoformat() if isinstance(cell, _TIMES) else str(cell)


def _encoded(text: str) -> bytes:
    """JSON can spell a lone surrogate, which UTF-8 cannot."""
    return text.encode(errors="backslashreplace")


def _separated(separator: str, names: list[str], parts: Iterable[Rows], file: IO[bytes]) -> None:
    def guarded(cell: object) -> str:
        text = cell if isinstance(cell, str) else _text(cell)
        if "\r" in text:  # some versions of Python leave it unquoted, where it starts a new row
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        return f"'{text}" if _FORMULA.match(text) else text

    for rows in chain([[names]], map(_rows_of, parts)):
        lines = io.StringIO()
        writer = csv.writer(lines, delimiter=separator, lineterminator="\n")
        writer.writerows(map(guarded, row) for row in rows)
        file.write(_encoded(lines.getvalue()))


def _keys(names: list[str]) -> list[str]:
    return [name or f"column {at}" for at, name in enumerate(names, 1)]


def _json_lines(names: list[str], parts: Iterable[Rows], file: IO[bytes]) -> None:
    keys = _keys(names)
    for row in chain.from_iterable(map(_rows_of, parts)):
        cells = (
            _text(cell) or None if isinstance(cell, float) and not math.isfinite(cell) else cell
            for cell in row
        )
        record = dict(zip(keys, cells, strict=True))
        file.write(_encoded(json.dumps(record, ensure_ascii=False, default=_text) + "\n"))


def _parquet(names: list[str], parts: Iterable[Rows], file: IO[bytes]) -> None:
    import pyarrow
    from pyarrow import parquet

    def typed(cells: Any) -> Any:
        # The cells of a list may differ in type, and one part cannot speak for the next.
        if not isinstance(cells, list):
            return cells
        texts = [None if _is_gap(cell) else _encoded(_text(cell)) for cell in cells]
        return pyarrow.array(texts, pyarrow.string())

    tables = (pyarrow.table(list(map(typed, part.columns)), _keys(names)) for part in parts)
    first = next(tables)
    with parquet.ParquetWriter(file, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)


def _workbook(names: list[str], parts: Iterable[Rows], file: IO[bytes]) -> None:
    from xlsxwriter import Workbook

    with Workbook(file, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        patterns = {
            datetime.date: "yyyy-mm-dd",
            datetime.datetime: "yyyy-mm-dd hh:mm:ss",
            datetime.time: "hh:mm:ss",
            datetime.timedelta: "[h]:mm:ss",
        }
        styles = {kind: book.add_format({"num_format": each}) for kind, each in patterns.items()}

        def put(row: int, column: int, cell: Any) -> Any:
            if type(cell) in styles and _is_excel_time(cell):
                return sheet.write_datetime(row, column, cell, styles[type(cell)])
            if _is_excel_number(cell):
                return sheet.write(row, column, cell)
            return sheet.write_string(row, column, _encoded(_text(cell)).decode())

        for row, cells in enumerate(chain([names], chain.from_iterable(map(_rows_of, parts)))):
            if any(put(row, at, cell) for at, cell in enumerate(cells) if not _is_gap(cell)):
                raise ValidationError(
                    f"row {row + 1} does not fit in a workbook, which holds 1,048,576 rows, "
                    "16,384 columns and 32,767 characters in a cell; write CSV or Parquet"
                )


def _is_excel_time(cell: Any) -> bool:
    return getattr(cell, "tzinfo", None) is None and getattr(cell, "year", 1900) >= 1900


def _is_excel_number(cell: object) -> bool:
    if isinstance(cell, int):
        return bool(abs(cell) < 10**_EXCEL_DIGITS)
    return isinstance(cell, float) and math.isfinite(cell)


_WRITERS: dict[str, Any] = {
    "csv": partial(_separated, ","),
    "tsv": partial(_separated, "\t"),
    "jsonl": _json_lines,
    "parquet": _parquet,
    "xlsx": _workbook,
}
