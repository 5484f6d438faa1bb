"""The instruments. Nothing here asserts how fast anything is."""

import sys
import time

import numpy as np
import pytest

import environment
from memory import PeakMemory
from timing import spread, timed, wait_until_idle


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_peak_memory_counts_freed_arrays_but_not_earlier_ones():
    np.ones(200_000_000, np.uint8)
    memory = PeakMemory()
    np.ones(50_000_000, np.uint8)
    assert memory.extra_bytes() == pytest.approx(50e6, rel=0.1)


def test_timed_divides_by_the_calls(monkeypatch):
    calls = []
    monkeypatch.setattr(time, "perf_counter", lambda: 3.0 * len(calls))
    assert timed(lambda: calls.append(None) or len(calls), calls=4) == (3.0, 4)


def test_spread_is_the_median_over_the_best():
    assert spread([9.0, 2.0, 2.5]) == 0.25


def test_waiting_ends_only_when_cpu_time_stands_still(monkeypatch):
    readings = iter([0.0, 1.0, 1.0, 2.0, 2.0, 2.0, "unread"])
    monkeypatch.setattr(time, "process_time", lambda: next(readings))
    wait_until_idle(limit=60)
    assert list(readings) == ["unread"]


def test_waiting_gives_up_on_threads_that_never_rest(monkeypatch):
    monkeypatch.setattr(time, "process_time", time.perf_counter)
    with pytest.raises(TimeoutError):
        wait_until_idle(limit=0.05)


def test_inherited_handicaps_are_dropped(monkeypatch):
    monkeypatch.setenv("OPENBLAS_CORETYPE", "Nehalem")
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert not {"OPENBLAS_CORETYPE", "OMP_NUM_THREADS"} & environment.variables().keys()
    assert environment.variables("avx2")["OPENBLAS_CORETYPE"] == "Haswell"
