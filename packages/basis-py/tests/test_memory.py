"""A process that fits for a long time, and one that runs out of memory."""

import ctypes
import gc
import platform
import sys

import numpy as np
import pytest
import sym_samples
import wlearn
from processes import MIB, headroom, in_own_process, memory
from samples import make, table

from wlearn_basis.errors import ResourceLimitError


class Mallinfo(ctypes.Structure):
    _fields_ = (("counts", ctypes.c_int * 10),)


def heap_in_use():
    """The resident size alone would hide a leak until it had filled the heap's holes."""
    mallinfo = ctypes.pythonapi.mallinfo
    mallinfo.restype = Mallinfo
    return mallinfo().counts[7]  # uordblks


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="asks glibc about its heap")
@in_own_process
@pytest.mark.slow
def test_ten_thousand_fits_do_not_grow_the_process():
    X, y = table(rows=8, columns=2)
    words = np.array(["no", "yes"] * 4)
    small = {"n_components": 2, "n_jobs": 1}
    brief = {"population": 8, "generations": 1, "frontier_size": 1, "n_jobs": 1}
    basis = [
        (make("regressor", "rff", **small), y),
        (make("classifier", "nystrom-matern32", readout="logistic", **small), words),
        (make("transformer", "elm-swim", **small), y),
        (make("regressor", "rvfl-relu", **small), X),
    ]
    jobs = [
        *basis * 2,
        (sym_samples.make("regressor", "tree", max_nodes=3, **brief), y),
        (sym_samples.make("classifier", "family", terms=1, **brief), words),
    ]

    def usage_after(fits):
        for turn in range(fits // len(jobs)):
            for model, target in jobs:
                model.fit(X, target)
                if turn % 5 == 0:  # a file takes longer than these fits
                    wlearn.load(model.save())
        gc.collect()
        return memory()[1], heap_in_use(), sys.getallocatedblocks()

    # A leak shows in every stretch, and a table that Python enlarges only in one.
    growth = np.diff([usage_after(1000) for _ in range(10)], axis=0)
    # Python's own caches take a few blocks as they fill.
    assert all(np.median(growth, axis=0) < [8192, 1024, 100]), growth


@in_own_process
def test_a_refit_that_runs_out_of_memory_keeps_the_old_model():
    X, y = table("classifier", rows=40)
    many = np.resize(X, (500_000, 3)), np.resize(y, 500_000)
    models = [
        make("regressor", "nystrom", n_components=4000),
        make("transformer", "nystrom", n_components=4000),
        make("classifier", "rff", n_components=64, readout="logistic"),
        sym_samples.make("regressor", "tree"),
        sym_samples.make("classifier", "family"),
    ]
    for model in models:
        before = model.fit(X, y).save()
        for size in (MIB, 4 * MIB):
            with headroom(size), pytest.raises(ResourceLimitError, match="memory"):
                model.fit(*many)
            assert model.save() == before
        assert model.fit(X, y).save() == before
