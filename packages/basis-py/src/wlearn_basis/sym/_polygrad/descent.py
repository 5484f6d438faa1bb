"""Gradient descent on a formula's constants, whatever their scales.

With J the derivatives of the rows' values by the constants, the device returns the loss L, its
gradient g, and the Gauss-Newton matrix H = J·diag(w·curvature)·Jᵀ. The optimiser works in the
coordinates u of θ = P·u, where P = D·(D·H·D + λ)^(-1/2) and D = diag(H)^(-1/2). There the loss is
nearly round, and a step of `rate` goes that share of the way to its minimum.

A step that does not lower L is taken back, which halves the rate and raises λ. One that does
doubles the rate, up to 1, and lowers λ.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..._engine.calls import Array, Floats
from .._stepping import Refinement
from .device import Device, Tensor, Tiling
from .formula import Formula
from .operators import MARGIN_LIMIT, limit

OPTIMIZERS = ("adam", "adamw", "sgd")

# In these coordinates the usual momentum of 0.9 only overshoots.
_MOMENTUM, _MEMORY, _WEIGHT_DECAY = 0.3, 0.999, 0.01
_FIRST_DAMPING, _LEAST_DAMPING, _MOST_DAMPING = 1e-3, 1e-10, 1e3
# A smaller gain is rounding, and would only spoil the digits of constants that are right.
_LEAST_GAIN = 1e-12


class Point(NamedTuple):
    constants: Floats
    loss: float
    gradient: Floats
    curvature: Floats


class Landscape:
    """The training loss of a formula as a function of its constants. It sees no held-out row."""

    def __init__(self, device: Device, formula: Formula, refinement: Refinement) -> None:
        self._device, self._formula, self._facts = device, formula, refinement.facts
        rows, count = refinement.facts["train_rows"], len(formula.constants)
        tiling = Tiling(rows, max(count, formula.size))
        tiles = (
            tiling.values(refinement.inputs()[:, :rows]),
            tiling.values(refinement.targets()[:rows]),
            tiling.weights(refinement.weights()[:rows]),
        )
        self._tiles = [tuple(map(device.upload, tile)) for tile in zip(*tiles, strict=True)]
        self._constants, self._width = device.empty(count, 1), device.empty(1)
        self._graph = device.graph(self._sums)
        self._least = refinement.before.loss

    def at(self, constants: Floats) -> Point:
        self._device.write(self._constants, constants[:, None])
        # Errors below this count as equal to it in the curvature of the absolute loss.
        self._device.write(self._width, np.array([max(self._least / 100, 1e-150)]))
        totals = [np.zeros(())] * 3
        for tile in self._tiles:
            sums = self._graph(self._constants, self._width, *tile)
            totals = [total + part.numpy() for total, part in zip(totals, sums, strict=True)]
        self._least = min(self._least, float(totals[0]))
        return Point(constants, float(totals[0]), totals[1], totals[2])

    def _sums(
        self, constants: Tensor, width: Tensor, x: Tensor, y: Tensor, weights: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        # With a copy of the constants for each row, one backward pass gives all of J.
        copies = constants.expand(constants.shape[0], x.shape[1]).contiguous()
        values = self._formula(x, copies)
        (slopes,) = values.sum().gradient(copies)
        # A root has no slope at 0.
        slopes = slopes.contiguous()
        slopes = slopes.isfinite().where(slopes, 0).contiguous()
        loss, pull, bend = self._row_loss(values.contiguous(), y, width)
        curvature = (slopes * (weights * bend)).contiguous().unsqueeze(1) * slopes
        return (weights * loss).sum(), (slopes * (weights * pull)).sum(-1), curvature.sum(-1)

    def _row_loss(self, value: Tensor, y: Tensor, width: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The loss, its slope, and the curvature of a parabola that stands in for it."""
        error, delta = value - y, self._facts["huber_delta"]
        size = error.abs()
        if self._facts["loss"] == "mse":
            return error.square(), 2 * error, 2
        if self._facts["loss"] == "mae":
            bend = size.maximum(width).reciprocal()
            return size, error * bend, bend
        if self._facts["loss"] == "huber":
            loss = (size <= delta).where(error.square() / 2, delta * (size - delta / 2))
            return loss, limit(error, delta), delta / size.maximum(delta)
        margin = limit(value, MARGIN_LIMIT)
        tail, share = (-margin.abs()).exp(), margin.sigmoid()
        loss = (1 + tail).log() + margin.relu() - margin * y
        return loss, share - y, tail / (1 + tail).square()


class Bounds(NamedTuple):
    low: Floats
    high: Floats
    float32: Array

    def nearest(self, constants: Floats) -> Floats:
        inside = np.clip(constants, self.low, self.high)
        return np.where(self.float32, inside.astype(np.float32), inside)

    def free(self, point: Point) -> Array:
        """The constants that matter to the loss, and are not pressed against a bound."""
        blocked = np.where(point.gradient > 0, self.low, self.high) == point.constants
        free: Array = ~blocked & (point.curvature.diagonal() > 0)
        return free


class Schedule(NamedTuple):
    epochs: int
    lr: float
    optimizer: str


def descend(
    landscape: Landscape,
    start: Floats,
    bounds: Bounds,
    schedule: Schedule,
    on_epoch: Callable[[int], object],
) -> tuple[Floats, list[float]]:
    """The best constants met, and the least loss so far after each epoch."""
    best, history = landscape.at(start), []
    rate, damping, moments = min(schedule.lr, 1), _FIRST_DAMPING, _Moments()
    with np.errstate(all="ignore"):  # a step may overflow, and is then taken back
        for epoch in range(schedule.epochs):
            on_epoch(epoch)
            whitening = _whitening(best, bounds.free(best), damping)
            slope = whitening.T @ best.gradient
            size = np.sqrt(np.mean(slope**2))
            if size > 0 and schedule.optimizer != "sgd":
                slope = size * moments.direction(slope / size)
            step = whitening @ slope
            if schedule.optimizer == "adamw":
                step += _WEIGHT_DECAY * (best.constants - start)
            constants = bounds.nearest(best.constants - rate * step)
            if np.array_equal(constants, best.constants):  # too short a step to survive rounding
                rate, damping = min(2 * rate, 1), max(damping / 4, _LEAST_DAMPING)
            elif (trial := landscape.at(constants)).loss < best.loss * (1 - _LEAST_GAIN):
                best, rate, damping = trial, min(2 * rate, 1), max(damping / 4, _LEAST_DAMPING)
            else:
                rate, damping, moments = rate / 2, min(8 * damping, _MOST_DAMPING), _Moments()
            history.append(best.loss)
    return best.constants, history


def _whitening(point: Point, free: Array, damping: float) -> Floats:
    """P, with rows and columns of 0 for the constants that stay."""
    block = np.ix_(free, free)
    scales = point.curvature.diagonal()[free] ** -0.5
    correlation = scales[:, None] * point.curvature[block] * scales
    whitening = np.zeros_like(point.curvature)
    if np.isfinite(correlation).all():
        values, vectors = np.linalg.eigh(correlation)
        root = vectors / np.sqrt(np.maximum(values, 0) + damping) @ vectors.T
        whitening[block] = scales[:, None] * root
    return whitening


class _Moments:
    """Adam's running means."""

    def __init__(self) -> None:
        self._steps = 0
        self._mean: Floats = np.zeros(())
        self._square: Floats = np.zeros(())

    def direction(self, slope: Floats) -> Floats:
        self._steps += 1
        self._mean = _MOMENTUM * self._mean + (1 - _MOMENTUM) * slope
        self._square = _MEMORY * self._square + (1 - _MEMORY) * slope**2
        mean = self._mean / (1 - _MOMENTUM**self._steps)
        direction: Floats = mean / (np.sqrt(self._square / (1 - _MEMORY**self._steps)) + 1e-8)
        return direction
