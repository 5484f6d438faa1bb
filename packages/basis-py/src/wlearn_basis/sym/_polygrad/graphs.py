"""What the device computes for a batch of candidates and a tile of rows.

For each candidate, modified Gram-Schmidt gives the triangle R of
√w·[1, A − a₀, y − y₀], where A holds the terms and a₀, y₀ are row 0: a constant term is then
exactly zero. The tiles' triangles are merged by one more QR. R's first row gives the means, and the
rest is the centred factor from which the engine solves the readout. A second pass takes the losses.

Operators, sources, constants and data are all inputs, so a graph depends only on shapes.
"""

import math

import numpy as np

from ..._engine.calls import Floats
from .device import Device, Tensor
from .operators import ARITHMETIC, CURVES, FAMILY_IDS


class Graphs:
    """The three graphs for a fixed number of candidates. Shorter batches repeat themselves."""

    def __init__(self, device: Device, width: int, terms: int, hierarchical: bool) -> None:
        self._device, self._width = device, width
        self._structure = device.empty(3, width, terms, dtype="int32")
        self._constants = device.empty(2, width, terms)
        self._readouts = device.empty(width, terms + 1)
        self._terms = device.graph(_layered_terms if hierarchical else _flat_terms)
        self._triangle = device.graph(_triangle)
        self._losses = device.graph(_losses)

    def load(self, candidates: Floats) -> None:
        fields = self._padded(candidates).transpose(2, 0, 1)
        self._device.write(self._structure, fields[:3], "int32")
        self._device.write(self._constants, fields[3:])

    def load_readouts(self, readouts: Floats) -> None:
        self._device.write(self._readouts, self._padded(readouts))

    def evaluate(self, x: Tensor) -> None:
        self._values, self._phases = self._terms(x, self._structure, self._constants)

    def factor(self, y: Tensor, roots: Tensor) -> tuple[Floats, Floats]:
        """Row 0 of [terms, target], and the tile's triangle."""
        origin, products = map(_read, self._triangle(self._values, y, roots))
        triangle, least = np.zeros_like(products), _least_square(y)
        for j in range(products.shape[1]):
            row = products[:, j, : products.shape[1] - j]
            triangle[:, j, j:] = np.where(row[:, :1] <= least, 0, row / np.sqrt(row[:, :1]))
        return origin, triangle

    def measure(self, y: Tensor, roots: Tensor) -> tuple[Floats, Floats]:
        """The tile's share of the two losses, and each candidate's largest cosine phase."""
        return _read(self._losses(self._values, self._readouts, y, roots)), _read(self._phases)

    def _padded(self, array: Floats) -> Floats:
        return np.resize(array, (self._width, *array.shape[1:]))


def _read(tensor: Tensor) -> Floats:
    return np.array(tensor.numpy(), np.float64)


def _apply(a: Tensor, b: Tensor, op: Tensor, constants: Tensor) -> tuple[Tensor, Tensor]:
    """Each term's own operator, and the size of its phase if that is cos."""
    op, scaled = op.unsqueeze(-1), a * constants[0].unsqueeze(-1)
    z = scaled + constants[1].unsqueeze(-1)
    cosine = op == FAMILY_IDS["cos"]
    # A sine is slow to compile and to run, so one serves both.
    value = cosine.where(z + math.pi / 2, z).sin()
    for name, code in FAMILY_IDS.items():
        if name not in ("sin", "cos"):
            own = ARITHMETIC[name](a, b) if name in ARITHMETIC else CURVES[name](z)
            value = (op == code).where(own, value)
    return value.contiguous(), cosine.where(z.abs().maximum(scaled.abs()), 0).max(-1).contiguous()


def _flat_terms(x: Tensor, structure: Tensor, constants: Tensor) -> tuple[Tensor, Tensor]:
    """Values of shape (candidates, terms, rows), from x of shape (features, rows)."""
    sources = x[structure[:2]].contiguous()
    values, phases = _apply(sources[0], sources[1], structure[2], constants)
    return values, phases.max(-1)


def _layered_terms(x: Tensor, structure: Tensor, constants: Tensor) -> tuple[Tensor, Tensor]:
    """The same for terms that may read earlier ones, and so are computed in turn."""
    features = x.shape[0]
    inputs = x[structure[:2].minimum(features - 1)].contiguous()
    values: list[Tensor] = []
    phases: list[Tensor] = []
    for t in range(structure.shape[2]):
        sources = inputs[:, :, t]
        for earlier, value in enumerate(values):
            sources = (structure[:2, :, t : t + 1] == features + earlier).where(value, sources)
        # Copies give every term the same costly kernel, which is then compiled once.
        own = sources, structure[2, :, t], constants[:, :, t]
        sources, op, pair = (part.clone().realize() for part in own)
        value, phase = _apply(sources[0], sources[1], op, pair)
        values.append(value)
        phases.append(phase)
    return _stack(values, 1), _stack(phases, 1).max(-1)


def _stack(tensors: list[Tensor], axis: int) -> Tensor:
    first, *rest = (tensor.unsqueeze(axis) for tensor in tensors)
    return first.cat(*rest, dim=axis)


def _triangle(values: Tensor, y: Tensor, roots: Tensor) -> tuple[Tensor, Tensor]:
    """Row j of the result holds the products of pivot j with itself and the columns after it.

    Each step moves the columns up by one, so that all steps share two kernels. ``Tensor.qr``
    compiles several for every column.
    """
    width, _, rows = values.shape
    columns = values.cat(y.reshape(1, 1, rows).expand(width, 1, rows), dim=1)
    origin = columns[:, :, :1].contiguous()
    ones = roots[0].reshape(1, 1, rows).expand(width, 1, rows)
    rest = ones.cat((columns - origin) * roots[0], dim=1).contiguous()
    steps = []
    for _ in range(rest.shape[1]):
        pivot = rest[:, :1]
        products = (rest * pivot).sum(-1, keepdim=True).contiguous()
        square = products[:, :1]
        shares = (square > _least_square(values)).where(products / square, 0)
        rest = (rest - shares * pivot)[:, 1:].pad(((0, 0), (0, 1), (0, 0))).contiguous()
        steps.append(products[:, :, 0])
    return origin[:, :, 0].clone(), _stack(steps, 1)


def _least_square(values: Tensor) -> float:
    """The reciprocal of less would overflow."""
    return float(np.finfo(f"f{values.element_size()}").tiny)


def _losses(values: Tensor, readouts: Tensor, y: Tensor, roots: Tensor) -> Tensor:
    errors = ((values * readouts[:, :-1].unsqueeze(-1)).sum(1) + readouts[:, -1:] - y).contiguous()
    return (errors.unsqueeze(1) * roots).square().sum(-1)
