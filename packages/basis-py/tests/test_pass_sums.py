"""One pass over kept rows, against the products of a dense design matrix."""

import struct

import numpy as np
import pytest

from wlearn_basis._engine.calls import read_bytes
from wlearn_basis._native import ffi, lib
from wlearn_basis.errors import ValidationError

ROWS, OUTPUTS, SLOTS = 1024, 2, 7
SQUARED_LOSS = struct.pack("<I3d", 2, 0, 0, 0)
LEVELS, SLOPES, CURVE, LINE = range(4)
SHAPE = struct.pack("<10I", OUTPUTS, 4, LEVELS, SLOTS, SLOPES, SLOTS, CURVE, SLOTS, LINE, 1)


def summed(coefficients, runs, offset=0):
    tile = np.concatenate([np.ravel(run) for run in runs]).astype("<f4")
    kept = memoryview(bytes(offset) + SQUARED_LOSS + SHAPE + tile.tobytes())[offset:]
    request = coefficients.tobytes()
    arguments = request, len(request), ffi.from_buffer("uint8_t[]", kept), len(kept), ffi.NULL
    return np.frombuffer(read_bytes(lib.basis_pass_sum, *arguments))


@pytest.mark.parametrize("offset", range(4))
def test_the_sums_are_those_of_the_design_wherever_the_bytes_lie(offset):
    rng = np.random.default_rng(offset)
    weights, factors, line = rng.integers(1, 64, (3, ROWS)) / 16
    scores, targets = rng.integers(-64, 64, (2, ROWS, OUTPUTS)) / 16
    levels, sloped = rng.integers(SLOTS, size=(2, ROWS))
    # A quarter of these lie on a knot, and some on the last.
    places = rng.integers(4 * (SLOTS - 1) + 1, size=ROWS) / 4
    hats = np.maximum(1 - np.abs(places[:, None] - np.arange(SLOTS)), 0)
    slopes = np.eye(SLOTS)[sloped] * factors[:, None]
    design = np.column_stack([np.ones(ROWS), np.eye(SLOTS)[levels], slopes, hats, line])
    coefficients = rng.normal(size=(design.shape[1], OUTPUTS))

    runs = weights, scores, targets, levels, sloped, factors, places, line
    sums = summed(coefficients, runs, offset)

    residuals, curvatures = sums[: 2 * coefficients.size].reshape(2, -1, OUTPUTS)
    errors = targets - scores - design @ coefficients
    np.testing.assert_allclose(residuals, design.T @ (weights[:, None] * errors), atol=1e-8)
    own = np.column_stack([np.ones(ROWS), np.eye(SLOTS)[levels], slopes**2, hats, line**2])
    np.testing.assert_allclose(curvatures.T, [weights @ own] * OUTPUTS)


@pytest.mark.parametrize("place", [-1, SLOTS - 0.5, np.nan])
def test_a_place_outside_its_term_is_refused(place):
    runs = np.zeros((1 + 2 * OUTPUTS + 5, ROWS))
    coefficients = np.zeros((3 * SLOTS + 2, OUTPUTS))
    assert not summed(coefficients, runs).any()
    runs[-2, -1] = place
    with pytest.raises(ValidationError, match="kept rows"):
        summed(coefficients, runs)
