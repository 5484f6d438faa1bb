"""A column of Python objects, each of which becomes a text, a number or a gap."""

import datetime
import decimal
import numbers
import reprlib
import uuid
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from .._engine.calls import Array, Floats
from .._engine.table import BOOLEANS, DURATIONS, INTEGERS, LOCAL_TIMES, NUMBERS, TIMES, Column
from ..errors import ValidationError
from .zones import zone_changes, zone_key, zone_of_texts

_EPOCH = datetime.datetime(1970, 1, 1)
_FINER_THAN_SECONDS = ("ms", "us", "ns", "ps", "fs")
# By name, so that pandas need not be imported.
_GAPS = ("NoneType", "NAType", "NaTType", "MaskedConstant")
_PLAIN_NUMBERS = (float, int, np.float64, np.int64)


class Source(NamedTuple):
    """The argument that a column comes from."""

    name: str
    column: str | int | None = None
    # Labels come back from a model, so they must be values that it can give back exactly.
    labels: bool = False

    def place(self, row: int) -> str:
        return f"row {row}" if self.column is None else f"row {row}, column {self.column!r}"

    def refusal(self, cell: object, row: int) -> ValidationError:
        allowed = "a cell must be a finite number, a boolean, text, a date or a duration"
        if self.labels:
            allowed = "labels must be text, booleans or whole numbers"
        return ValidationError(f"{self.name} has {_describe(cell)} at {self.place(row)}; {allowed}")


class _Reader(NamedTuple):
    """How to read the cells of one type."""

    name: str
    read: Callable[[Any], Any]
    column_type: int = NUMBERS


def read_cells(cells: Sequence[Any], source: Source) -> Column:
    types = dict.fromkeys(map(type, cells))
    if len(types) == 1 and (plain := _read_plain(cells, source)):
        return plain
    codes, values = np.full(len(cells), -1, np.int32), np.full(len(cells), np.nan)
    texts: dict[str, int] = {}
    # The first row of each kind of number in the column: booleans, durations, times or plain.
    firsts: dict[_Reader, int] = {}
    for cell_type, rows, alike in _by_type(cells, list(types)):
        reader = _reader_of(cell_type)
        if reader is None or (source.labels and not _can_be_label(cell_type)):
            raise source.refusal(alike[0], rows[0])
        if reader.name == "tags":
            tags = [_joined(cell, row, source) for row, cell in zip(rows, alike, strict=True)]
            codes[rows] = _code_texts(tags, texts)
        elif reader.name == "text":
            codes[rows] = _code_texts(alike if cell_type is str else map(reader.read, alike), texts)
        elif reader.name != "gap":
            try:
                values[rows] = read = np.fromiter(map(reader.read, alike), np.float64, len(alike))
            except OverflowError:
                largest = max(rows, key=lambda row: abs(cells[row]))
                raise source.refusal(cells[largest], largest) from None
            if not np.isnan(read).all():
                firsts.setdefault(reader, rows[np.isnan(read).argmin()])
    listed = list(texts)
    if not firsts:
        zone = None if source.labels else zone_of_texts(listed)
        return Column(NUMBERS, None, codes, listed, zone) if texts else Column()
    column_type = _common_type(firsts, cells, source)
    column = Column(column_type, values, codes, listed) if texts else Column(column_type, values)
    if column_type == TIMES:
        return _with_zone(column, cells, source)
    return _with_digits(column, cells, source) if column_type == NUMBERS else column


def _joined(cell: Any, row: int, source: Source) -> str:
    """Tags as one text, which does not depend on their order."""
    tags = [tag for tag in cell if tag is not None] if getattr(cell, "ndim", 1) == 1 else [cell]
    if source.name != "X" or not all(isinstance(tag, str) for tag in tags):
        raise source.refusal(cell, row)
    return ", ".join(sorted(tags))


def _read_plain(cells: Sequence[Any], source: Source) -> Column | None:
    """A shortcut for the commonest columns whose cells have one type. One record has no others."""
    first = cells[0]
    if type(first) is str:
        texts: dict[str, int] = {}
        codes = np.array(_code_texts(cells, texts), np.int32)
        listed = list(texts)
        return Column(
            NUMBERS, None, codes, listed, None if source.labels else zone_of_texts(listed)
        )
    if first is None:
        return Column()
    if len(cells) == 1 and type(first) in _PLAIN_NUMBERS and -(2**53) < first < 2**53:
        return Column(NUMBERS, np.array(cells, np.float64))
    return None


def _code_texts(cells: Iterable[str], texts: dict[str, int]) -> list[int]:
    return [texts.setdefault(cell, len(texts)) for cell in cells]


def _with_zone(column: Column, cells: Sequence[Any], source: Source) -> Column:
    """A column has one zone or none. Among times of several, each goes as text with its offset."""
    assert column.numbers is not None
    rows = np.flatnonzero(~np.isnan(column.numbers)).tolist()
    distinct = {id(zone): zone for zone in (getattr(cells[row], "tzinfo", None) for row in rows)}
    zones = {zone and zone_key(zone): zone for zone in distinct.values()}
    if len(zones) > 1:
        texts = list(cells)
        for row in rows:
            texts[row] = str(getattr(cells[row], "start_time", cells[row]))
        return read_cells(texts, source)
    (zone,) = zones.values()
    if zone is None:
        return column._replace(type=LOCAL_TIMES)
    return column._replace(zone=zone_changes(zone))


def may_be_rounded(numbers: Array) -> Array:
    """Which of these floats could stand for more than one whole number."""
    rounded: Array = np.isfinite(numbers) & (np.abs(numbers) >= 2**53)
    return rounded


def seconds(times: Array) -> Floats:
    """NumPy's dates or durations in seconds. One instant gives one result, whatever its unit."""
    whole = times.astype(f"{times.dtype.kind}8[s]")
    result: Floats = np.where(np.isnat(times), np.nan, whole.astype(np.int64))
    if np.datetime_data(times.dtype)[0] in _FINER_THAN_SECONDS:
        result += (times - whole) / np.timedelta64(1, "s")
    return result


def _common_type(firsts: dict[_Reader, int], cells: Sequence[Any], source: Source) -> int:
    """A column has one type for all its numbers. Outside labels, booleans may be among them."""
    names = {reader.name: row for reader, row in firsts.items()}
    if names.keys() == {"boolean", "number"} and not source.labels:
        return NUMBERS
    if len(names) > 1:
        one, *_, other = sorted(names.values())
        raise ValidationError(
            f"{source.name} mixes types: {_describe(cells[one])} at {source.place(one)} "
            f"and {_describe(cells[other])} at row {other}"
        )
    return next(iter(firsts)).column_type


def _by_type(cells: Sequence[Any], types: list[type]) -> list[tuple[type, Array, Sequence[Any]]]:
    """Each type, with its rows and its cells."""
    if len(types) == 1:
        return [(types[0], np.arange(len(cells)), cells)]
    position = {cell_type: at for at, cell_type in enumerate(types)}
    found = np.fromiter(map(position.__getitem__, map(type, cells)), np.int32, len(cells))
    masks = [found == at for at in range(len(types))]
    return [
        (cell_type, np.flatnonzero(mask), list(compress(cells, mask.tolist())))
        for cell_type, mask in zip(types, masks, strict=True)
    ]


@lru_cache(256)
def _reader_of(cell_type: type) -> _Reader | None:
    if cell_type.__name__ in _GAPS:
        return _Reader("gap", repr)
    if cell_type.__name__ == "Period":
        return _Reader("time", lambda period: _instant(period.start_time), TIMES)
    # Order matters: a boolean and a NumPy duration count as integers, and a datetime as a date.
    readers: list[tuple[Any, _Reader]] = [
        (str, _Reader("text", str.__str__)),
        (bytes, _Reader("text", lambda cell: cell.decode(errors="surrogateescape"))),
        (uuid.UUID, _Reader("text", str)),
        (list | tuple | set | frozenset | np.ndarray, _Reader("tags", list)),
        (bool | np.bool_, _Reader("boolean", float, BOOLEANS)),
        (np.timedelta64, _Reader("duration", _numpy_seconds, DURATIONS)),
        (datetime.timedelta, _Reader("duration", _duration, DURATIONS)),
        (np.datetime64, _Reader("time", _numpy_seconds, TIMES)),
        (datetime.datetime, _Reader("time", _instant, TIMES)),
        (datetime.date, _Reader("time", _midnight, TIMES)),
        (datetime.time, _Reader("time", _time_of_day, TIMES)),
        (numbers.Real | decimal.Decimal, _Reader("number", float)),
    ]
    return next((reader for base, reader in readers if issubclass(cell_type, base)), None)


def _can_be_label(cell_type: type) -> bool:
    plain = issubclass(cell_type, str | int | float | np.bool_ | np.integer | np.floating)
    return cell_type.__name__ in _GAPS or (plain and cell_type is not np.timedelta64)


def _numpy_seconds(cell: Any) -> float:
    return float(seconds(np.array([cell]))[0])


def _duration(span: datetime.timedelta) -> float:
    nanoseconds = 1000 * span.microseconds + getattr(span, "nanoseconds", 0)
    return 86400 * span.days + span.seconds + nanoseconds / 1e9


def _instant(moment: datetime.datetime) -> float:
    # datetime.timestamp would read a time without a zone in the machine's own.
    zone = None if moment.utcoffset() is None else datetime.timezone.utc
    return _duration(moment - _EPOCH.replace(tzinfo=zone))


def _midnight(day: datetime.date) -> float:
    return 86400.0 * (day.toordinal() - _EPOCH.toordinal())


def _time_of_day(time: datetime.time) -> float:
    return _instant(datetime.datetime.combine(_EPOCH, time))


def _with_digits(column: Column, cells: Sequence[Any], source: Source) -> Column:
    """Adds the digits of whole numbers that float64 may round, and so confuse as ids or labels."""
    assert column.numbers is not None
    large = np.flatnonzero(may_be_rounded(column.numbers)).tolist()
    exact = all(isinstance(cells[row], float | np.floating) for row in large)
    # The engine refuses labels that mix text and numbers.
    if exact or (source.labels and column.texts):
        return column
    # Beside other text the column can only be levels, and there digits are text like any other.
    worded = any(map(str.strip, column.texts))
    texts = {text: code for code, text in enumerate(column.texts) if worded}
    codes = column.codes if worded else np.full(len(cells), -1, np.int32)
    assert codes is not None
    codes[large] = [texts.setdefault(str(int(cells[row])), len(texts)) for row in large]
    return Column(NUMBERS if worded else INTEGERS, column.numbers, codes, list(texts))


def _describe(cell: object) -> str:
    if isinstance(cell, datetime.date | datetime.time | np.datetime64):
        return f"a date or time ({cell})"
    if isinstance(cell, datetime.timedelta | np.timedelta64):
        return f"a duration ({cell})"
    if isinstance(cell, np.generic):
        cell = cell.item()
    if isinstance(cell, complex):
        return f"a complex number {cell}"
    return f"the value {reprlib.repr(cell)}"
