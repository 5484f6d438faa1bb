"""A formula as a SymPy expression and as LaTeX.

Both are built from the formula's nodes and nothing is parsed, so a column's name is only a name.

SymPy simplifies as it builds, and the time that this takes is exponential in the nesting and the
size of a function's argument. So only a modest formula is simplified; another stays as written.
"""

import operator
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, TypeAlias

from ..errors import ValidationError
from ._extent import ARITHMETIC, Extent, earlier_term, extent_of

try:
    import sympy
except ImportError as error:
    raise ImportError('the formats "sympy" and "latex" need SymPy: pip install sympy') from error

Expression: TypeAlias = Any
Operators: TypeAlias = dict[str, Callable[..., Expression]]

_SIDES = ("left", "right")
# The engine has the same limit on a tree's size. SymPy recurses several times for each level.
_LARGEST = Extent(size=10_000, depth=64)
_MODEST = Extent(size=255, depth=64, nested_functions=3, largest_argument=16, collected_size=255)
_LARGEST_EXPONENT = 750  # beyond it, exp is 0 or infinite in float64
_LARGEST_WHOLE_POWER = 32
_LATEX_DIGITS = 6
_LATEX_ESCAPES = {
    **{ord(char): f"\\{char}" for char in "#$%&_{}"},
    **dict.fromkeys([*range(32), 127], " "),
    ord("\\"): r"\textbackslash{}",
    ord("^"): r"\textasciicircum{}",
    ord("~"): r"\textasciitilde{}",
}


def to_sympy(formula: Mapping[str, Any], names: Sequence[str] | None) -> Expression:
    """The expression of a formula's JSON, over plain symbols named after the columns."""
    if not _is_modest(formula):
        with sympy.evaluate(False):
            return _Builder(names, simplified=False).build(formula)
    expression = _Builder(names, simplified=True).build(formula)
    # Real symbols have removed each needless Abs, but would not equal a caller's Symbol(name).
    return expression.xreplace({each: sympy.Symbol(each.name) for each in expression.free_symbols})


def to_latex(formula: Mapping[str, Any], names: Sequence[str] | None) -> str:
    if _is_modest(formula):
        return _print(to_sympy(formula, names), order=None)
    with sympy.evaluate(False):
        # The printer would ask for the sign of the argument of SymPy's own exp.
        builder = _Builder(names, simplified=False, exp=sympy.Function("exp"))
        return _print(builder.build(formula), order="none")


def _is_modest(formula: Mapping[str, Any]) -> bool:
    extent = extent_of(formula)
    if extent.size > _LARGEST.size or extent.depth > _LARGEST.depth:
        raise ValidationError(
            f"the formula has {extent.size} nodes in {extent.depth} levels when written out; the "
            f"limit for SymPy and LaTeX is {_LARGEST.size} in {_LARGEST.depth}. "
            "Use format='text' or 'json'"
        )
    return all(map(operator.le, extent, _MODEST))


def _print(expression: Expression, order: str | None) -> str:
    numbers = {each: sympy.Float(each, _LATEX_DIGITS) for each in expression.atoms(sympy.Float)}
    spellings = {each: _latex_name(each.name) for each in expression.atoms(sympy.Symbol)}
    rounded = expression.xreplace(numbers)
    return str(sympy.latex(rounded, symbol_names=spellings, mul_symbol="dot", order=order))


def _latex_name(name: str) -> str:
    if match := re.fullmatch("([A-Za-z])([0-9]*)", name):
        return f"{match[1]}_{{{match[2]}}}" if match[2] else name
    return rf"\text{{{name.translate(_LATEX_ESCAPES)}}}"


def _number(value: float) -> Expression:
    # SymPy cancels and collects integers, but keeps 1.0*x as it is.
    whole = float(value).is_integer() and abs(value) < 1e6
    return sympy.Integer(int(value)) if whole else sympy.Float(value, 17)


def _clamp(value: Expression, limit: int) -> Expression:
    return sympy.Min(sympy.Max(value, -limit), limit)


def _power(base: Expression, exponent: Expression) -> Expression:
    """SymPy would work out an exact power of a whole number, however long."""
    if exponent.is_number:
        exponent = _clamp(exponent, _LARGEST_EXPONENT**2)
        if exponent.is_Integer and abs(int(exponent)) > _LARGEST_WHOLE_POWER:
            exponent = sympy.Float(exponent)
    return base**exponent


def _scaled(factor: float, value: Expression) -> Expression:
    return value if factor == 1 else _number(factor) * value


class _Builder:
    def __init__(self, names: Sequence[str] | None, simplified: bool, exp: Any = sympy.exp) -> None:
        self._names, self._simplified = names, simplified
        shared: Operators = {
            "add": operator.add,
            "sub": operator.sub,
            "mul": operator.mul,
            "sin": sympy.sin,
            "cos": sympy.cos,
            "tanh": sympy.tanh,
        }
        self._nodes: Operators = shared | {
            "div": lambda a, b: a / self._nonzero(b, 1e-12),
            "neg": operator.neg,
            "abs": sympy.Abs,
            "sqrt": lambda a: sympy.sqrt(sympy.Abs(a)),
            "log": lambda a: sympy.log(self._nonzero(sympy.Abs(a), 1e-12)),
            "exp": lambda a: exp(_clamp(a, 40) if a.is_number else a),
            "min": sympy.Min,
            "max": sympy.Max,
        }
        self._unguarded: Operators = self._nodes | {
            "div": operator.truediv,
            "sqrt": sympy.sqrt,
            "log": sympy.log,
            "exp": lambda a: exp(_clamp(a, _LARGEST_EXPONENT) if a.is_number else a),
            "pow": _power,
            "tan": sympy.tan,
            "atan": sympy.atan,
            "erf": sympy.erf,
            "log10": lambda a: sympy.log(a) / sympy.log(10),
        }
        self._terms: Operators = shared | {
            "div": lambda a, b: a / self._nonzero(b, 1e-6),
            "logabs": lambda z: sympy.log(sympy.Abs(z) + 1e-6),
            "sqrtabs": self._nodes["sqrt"],
            "expclamp": lambda z: exp(_clamp(z, 6)),
        }

    def build(self, formula: Mapping[str, Any]) -> Expression:
        if "nodes" not in formula:
            return self._family(formula)
        return self._tree(formula["nodes"], self._unguarded if "kind" in formula else self._nodes)

    def _tree(self, nodes: Sequence[Mapping[str, Any]], operators: Operators) -> Expression:
        @cache
        def value(index: int) -> Expression:
            node = nodes[index]
            if node["op"] == "const":
                return _number(node["value"])
            if node["op"] == "var":
                return self._column(node["feature"])
            if node["op"] == "level":
                return sympy.Symbol(f"{node['name']}[{value(node['left']).name}]")
            operands = [value(node[side]) for side in _SIDES if node[side] >= 0]
            result = operators[node["op"]](*operands)
            if self._simplified and result.has(sympy.zoo, sympy.nan, sympy.I):
                raise ValidationError(f"the formula is undefined on every row, at node {index}")
            return result

        return value(len(nodes) - 1)

    def _family(self, formula: Mapping[str, Any]) -> Expression:
        values: list[Expression] = []

        def source(index: int) -> Expression:
            at = earlier_term(formula, index)
            return self._column(index) if at is None else values[at]

        for term in formula["terms"]:
            a, apply = source(term["featureA"]), self._terms[term["op"]]
            if term["op"] in ARITHMETIC:
                values.append(apply(a, source(term["featureB"])))
            else:
                z = _scaled(term["p0"], a)
                values.append(apply(z + _number(term["p1"]) if term["p1"] else z))
        pairs = zip((term["coefficient"] for term in formula["terms"]), values, strict=True)
        weighted = (_scaled(coefficient, value) for coefficient, value in pairs if coefficient)
        bias = [_number(formula["bias"])] if formula["bias"] else []
        return sympy.Add(*bias, *weighted)

    def _column(self, index: int) -> Expression:
        name = f"x{index}" if self._names is None else self._names[index]
        return sympy.Symbol(name, real=True) if self._simplified else sympy.Symbol(name)

    def _nonzero(self, value: Expression, guard: float) -> Expression:
        """Only an operand that is always 0 shows its guard, since SymPy would make it infinite."""
        zero = value.is_zero if self._simplified else value == 0
        return sympy.Float(guard) if zero else value
