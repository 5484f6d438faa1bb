"""The operators of the formats, on tensors. docs/symbolic-formats.md defines them."""

import math
from collections.abc import Callable

from .device import Tensor

FAMILY_GUARD, FAMILY_EXP_LIMIT = 1e-6, 6.0
TREE_GUARD, TREE_EXP_LIMIT, TREE_LIMIT = 1e-12, 40.0, 1e12
MARGIN_LIMIT = 60.0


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


UNGUARDED_NODES: dict[str, Callable[..., Tensor]] = {
    **NODES,
    "div": lambda a, b: a / b,
    "sqrt": lambda a: a.sqrt(),
    "log": lambda a: a.log(),
    "exp": lambda a: a.exp(),
    "min": lambda a, b: a.isnan().where(a, NODES["min"](a, b)),
    "max": lambda a, b: a.isnan().where(a, NODES["max"](a, b)),
    "pow": _power,
}
