"""Time a call, and sum up repeated timings."""

import statistics
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

Result = TypeVar("Result")


def timed(work: Callable[[], Result], calls: int = 1) -> tuple[float, Result]:
    """Seconds per call, and the last call's result."""
    start = time.perf_counter()
    for _ in range(calls):
        result = work()
    return (time.perf_counter() - start) / calls, result


def wait_until_idle(limit: float = 2.0) -> None:
    """Return once this process uses no CPU.

    OpenBLAS's threads spin for a while after each call, which would slow whoever is timed next.
    """
    pause = 0.02
    deadline = time.perf_counter() + limit
    while time.perf_counter() < deadline:
        before = time.process_time()
        time.sleep(pause)
        if time.process_time() - before < pause / 10:
            return
    raise TimeoutError(f"threads were still busy {limit} s after the work ended")


def spread(seconds: Sequence[float]) -> float:
    """How far the median lies above the best, as a fraction of the best."""
    return statistics.median(seconds) / min(seconds) - 1
