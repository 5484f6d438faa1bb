"""Tests that need a process of their own, because they cap or measure it. Linux only."""

import functools
import os
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from samples import run_python

MIB = 1 << 20


def in_own_process(test):
    """Run a test in a fresh interpreter, which is killed after a minute of processor time."""

    @pytest.mark.skipif(sys.platform != "linux", reason="uses /proc and resource limits")
    @functools.wraps(test)
    def launch():
        program = f"""
            import resource, {test.__module__} as module
            resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
            module.{test.__name__}.__wrapped__()
            print("done")
        """
        assert run_python(program).endswith("done")

    return launch


def memory():
    """The bytes of address space, and those that are resident."""
    pages = Path("/proc/self/statm").read_text().split()[:2]
    return [int(count) * os.sysconf("SC_PAGE_SIZE") for count in pages]


@contextmanager
def headroom(size):
    """The address space may grow by only so many bytes."""
    import resource

    limits = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (memory()[0] + size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, limits)
