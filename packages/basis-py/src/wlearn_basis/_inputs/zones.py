"""A time zone as the list of its clocks' changes, since the engine has no database of zones."""

import datetime
import re
import zoneinfo
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from .._engine.calls import Floats

_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.timezone.utc)
# The years 1900 to 2099, in steps shorter than the time between any two changes.
_PROBES = range(-2_208_988_800, 4_102_444_800, 6 * 86400)
_NAMED = re.compile(r"\d.*?\[!?([\w/+-]+)\]")
_OFFSET = re.compile(r"[+-]\d\d:?\d\d")


def zone_key(zone: datetime.tzinfo) -> object:
    """Equal for equal zones. pytz has an object per offset, and dateutil's have no hash."""
    name = getattr(zone, "key", None) or getattr(zone, "zone", None)
    fixed = None if name else zone.utcoffset(None)
    return name or (repr(zone) if fixed is None else fixed)


def zone_changes(zone: datetime.tzinfo | str) -> Floats:
    """As basis_column's ``zone``. Arrow and Polars give only a name, or an offset as text."""
    if isinstance(zone, str) and _OFFSET.fullmatch(zone):
        return np.array([_offset(datetime.datetime.strptime(zone, "%z").tzinfo, 0)], float)
    key = zone if isinstance(zone, str) else zone_key(zone)
    if isinstance(key, datetime.timedelta):
        return np.array([key.total_seconds() // 1])
    # By name where possible, since pytz knows no change after 2037.
    named = _changes_by_name(key)
    if named is not None:
        return named
    return np.zeros(1) if isinstance(zone, str) else _probe(zone)


def zone_of_texts(texts: Sequence[str]) -> Floats | None:
    """The zone that texts such as 2024-03-01T10:00+01:00[Europe/Paris] name, if they name one."""
    if len(texts) == 1 and "[" not in texts[0]:
        return None
    names = set()
    for text in texts:
        if match := _NAMED.match(text.lstrip()):
            names.add(match[1])
        elif any(map(str.isdigit, text)) or len(text) > 16:  # and so is no gap
            return None
    return _changes_by_name(names.pop()) if len(names) == 1 else None


@lru_cache(64)
def _changes_by_name(name: str) -> Floats | None:
    if name == "UTC":
        return np.zeros(1)
    try:
        return _probe(zoneinfo.ZoneInfo(name))
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        return None


def _offset(zone: datetime.tzinfo | None, instant: int) -> int:
    offset = (_EPOCH + datetime.timedelta(0, instant)).astimezone(zone).utcoffset()
    return int(offset.total_seconds()) if offset else 0


def _probe(zone: datetime.tzinfo) -> Floats:
    """A tzinfo does not list its changes, so each is found by bisection."""
    values = [_offset(zone, _PROBES.start)]
    for probe in _PROBES:
        if _offset(zone, probe) == values[-1]:
            continue
        before, after = probe - _PROBES.step, probe
        while after - before > 1:
            middle = (before + after) // 2
            if _offset(zone, middle) == values[-1]:
                before = middle
            else:
                after = middle
        values += [after, _offset(zone, probe)]
    return np.array(values, float)
