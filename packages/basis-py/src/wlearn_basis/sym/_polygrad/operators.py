"""The operators of the formats, on tensors. docs/symbolic-formats.md defines them."""

import math
from collections.abc import Callable

from .device import Tensor

FAMILY_GUARD, FAMILY_EXP_LIMIT = 1e-6, 6.0
TREE_GUARD, TREE_EXP_LIMIT, TREE_LIMIT = 1e-12, 40.0, 1e12
MARGIN_LIMIT = 60.0
_FAR_TANGENT = 1e5  # beyond it, atan(z) is ±π/2 − 1/z in float64
_ERF_LIMIT, _ERF_TERMS = 6.0, 96  # erf is ±1 in float64 beyond the first, where it needs the second


def limit(value: Tensor, size: float) -> Tensor:
    return (value > size).where(size, (value < -size).where(-size, value))


def _guarded(divisor: Tensor, least: float) -> Tensor:
    floor = divisor.const_like(least)
    return (divisor.abs() >= least).where(divisor, (divisor < 0).where(-floor, floor))


def _cos(z: Tensor) -> Tensor:
    # Polygrad's own is sin(π/2 − z), which rounds a large phase.
    return 1 - 2 * (z * 0.5).sin().square()


# In the order of their ids.
ARITHMETIC: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "add": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
    "mul": lambda a, b: a * b,
    "div": lambda a, b: a / _guarded(b, FAMILY_GUARD),
}
CURVES: dict[str, Callable[[Tensor], Tensor]] = {
    "sin": lambda z: z.sin(),
    "cos": _cos,
    "tanh": lambda z: z.tanh(),
    "logabs": lambda z: (z.abs() + FAMILY_GUARD).log(),
    "sqrtabs": lambda z: z.abs().sqrt(),
    "expclamp": lambda z: limit(z, FAMILY_EXP_LIMIT).exp(),
}
FAMILY_IDS = {name: at for at, name in enumerate([*ARITHMETIC, *CURVES])}

NODES: dict[str, Callable[..., Tensor]] = {
    **ARITHMETIC,
    **CURVES,
    "div": lambda a, b: a / _guarded(b, TREE_GUARD),
    "neg": lambda a: -a,
    "abs": lambda a: a.abs(),
    "sqrt": CURVES["sqrtabs"],
    "log": lambda a: (a.abs() + TREE_GUARD).log(),
    "exp": lambda a: limit(a, TREE_EXP_LIMIT).exp(),
    "min": lambda a, b: (a < b).where(a, b),
    "max": lambda a, b: (a > b).where(a, b),
}


def _power(a: Tensor, b: Tensor) -> Tensor:
    """A negative base has only whole powers, and the odd ones keep its sign."""
    zero = a == 0
    size = (b * zero.where(1.0, a.abs()).log()).exp()
    at_zero = (b > 0).where(a, (b < 0).where(a.const_like(math.inf), 1.0))
    half = b * 0.5
    below = (b.floor() == b).where((half.floor() == half).where(size, -size), math.nan)
    return zero.where(at_zero, (a < 0).where(below, size))


def _atan(z: Tensor) -> Tensor:
    """Polygrad's own has seven digits. The tangent of what it misses is as good as that angle."""
    rough = z.atan()
    sine, cosine = rough.sin(), _cos(rough)
    far = z.abs() > _FAR_TANGENT
    near = far.where(0.0, z)
    mended = rough + (near * cosine - sine) / (cosine + near * sine)
    return far.where(z.sign() * (math.pi / 2) - 1 / far.where(z, 1.0), mended)


def _erf(z: Tensor) -> Tensor:
    """Polygrad's own has seven digits. This is 2/√π·exp(−z²)·Σ z·(2z²)ⁿ/(2n + 1)!!."""
    z = limit(z, _ERF_LIMIT)
    square = z.square()
    total = z.const_like(1.0)
    for n in range(_ERF_TERMS, 0, -1):
        total = 1 + total * square * (2 / (2 * n + 1))
    return z * total * (-square).exp() * (2 / math.sqrt(math.pi))


UNGUARDED_NODES: dict[str, Callable[..., Tensor]] = {
    **NODES,
    "div": lambda a, b: a / b,
    "sqrt": lambda a: a.sqrt(),
    "log": lambda a: a.log(),
    "exp": lambda a: a.exp(),
    "min": lambda a, b: a.isnan().where(a, NODES["min"](a, b)),
    "max": lambda a, b: a.isnan().where(a, NODES["max"](a, b)),
    "pow": _power,
    "tan": lambda a: a.sin() / _cos(a),
    "atan": _atan,
    "erf": _erf,
    "log10": lambda a: a.log() / math.log(10),
}
